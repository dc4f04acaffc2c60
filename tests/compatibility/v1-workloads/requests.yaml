format: tpuplan/requests/v1
slices:
- {name: filed, shape: 4x4x4, duration: 100y}
