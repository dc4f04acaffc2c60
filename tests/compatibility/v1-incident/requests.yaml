format: tpuplan/requests/v1
slices:
  - {name: best, shape: 4x4x12, wiring: best, priority: 5, pods: [east]}
  - {name: gang, shape: 4x4x4, count: 2, priority: 3, generation: v4}
  - {name: loses a cube, shape: 4x4x8_T, priority: 1, pods: [east]}
  - {name: strict, shape: 4x4x8, resilient: false, pods: [east]}
  - {name: Train A, shape: 4x4x8, pods: [block]}
  - {name: waits, shape: 4x8x8, priority: -1, pods: [east]}
