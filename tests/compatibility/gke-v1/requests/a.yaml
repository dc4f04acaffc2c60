format: tpuplan/requests/v1
slices:
  - {name: train, shape: 4x4x8}
  - {name: small, shape: 2x2x2}
  - {name: theirs, shape: 2x2x1}
