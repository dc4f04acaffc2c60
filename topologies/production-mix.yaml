# Shapes from the production mix of the TPU v4 paper (Table 2), sized for one damaged pod.
format: tpuplan/requests/v1
slices:
  - {name: llm, shape: 8x8x16, wiring: twisted, priority: 10}
  - {name: pretrain, shape: 8x8x8, count: 2, priority: 5}
  - {name: speech, shape: 4x8x16, priority: 5}
  - {name: ranker, shape: 4x8x8, wiring: twisted, priority: 5}
  - {name: ads, shape: 4x4x8, wiring: twisted, count: 2}
  - {name: vision, shape: 4x4x12}
  - {name: distill, shape: 4x4x4}
  - {name: eval, shape: 2x4x4}
  - {name: tuning, shape: 2x2x4}
  - {name: notebook, shape: 2x2x1}
