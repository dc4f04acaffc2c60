format: tpuplan/requests/v1
slices:
  - {name: paused, shape: 4x4x8, duration: 1d, cubes: [c1, c2]}
  - {name: done, shape: 2x2x1, duration: 1h}
  - {name: runs, shape: 2x2x2, duration: 12h}
  - {name: waits, shape: 4x4x8, hold: false}
