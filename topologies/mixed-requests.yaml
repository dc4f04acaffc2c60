# Requests for mixed-fleet.yaml: size names, limits, a gang and an adopted slice.
format: tpuplan/requests/v1
slices:
  - {name: frontier, shape: 16x16x32, generation: tpu7x, priority: 10}
  - {name: pretrain, shape: v5p-4096, wiring: twisted, count: 3, priority: 5}
  - {name: ranker, shape: v4-256, wiring: twisted, resilient: false}
  - {name: legacy, shape: 4x4x8, pods: [east], cubes: [c20, c21]}
  - {name: notebook, shape: 2x2x1, pods: [east]}
