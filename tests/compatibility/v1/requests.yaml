format: tpuplan/requests/v1
slices:
  - {name: best, shape: 4x4x12, wiring: best, priority: 2, resilient: false, generation: v4}
  - {name: adopted, shape: 4x4x8_T, pods: [east], cubes: [c5, c4], note: was running}
  - {name: gang, shape: v4-8, count: 2}
  - {name: pinned, shape: 2x2x2, cubes: [east/c6], origin: [0, 2, 0]}
  - {name: "no", shape: tpu7x-128}
  - {name: huge, shape: 8x8x8}
