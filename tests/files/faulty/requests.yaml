format: tpuplan/requests/v1
slices:
  - {name: a, shape: 4x4x5}  # ! bad-shape
  - {name: A, shape: 8x8x8, wiring: twisted}  # ! duplicate-name bad-twist
  - {name: b, shape: v4-256, generation: v5p}  # ! conflict
  - {name: c, shape: 4x4x8_T, wiring: regular}  # ! conflict
  - {name: d, shape: 4x4x8, wiring: mesh}  # ! bad-wiring
  - {name: e, shape: 4x4x8, cubes: [c1]}  # ! bad-pin
  - {name: f, shape: 4x4x8, cubes: [c1, C1]}  # ! bad-pin
  - {name: g, shape: 2x2x2, cubes: [c1], origin: [1, 0, 0]}  # ! bad-origin
  - {name: h, shape: 4x4x4, count: 1000000}  # ! limit
  - {name: i, shape: 4x4x4, priority: high, resilient: maybe}  # ! bad-type bad-type
  - {shape: [4, 4, 4]}  # ! missing-key bad-type
