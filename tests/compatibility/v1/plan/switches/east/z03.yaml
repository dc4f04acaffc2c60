format: tpuplan/switch/v1
pod: east
switch: z03
cross_connects:
  - {north: 1, south: 2, slice: best}
  - {north: 2, south: 3, slice: best}
  - {north: 3, south: 1, slice: best}
  - {north: 4, south: 5, slice: adopted}
  - {north: 5, south: 4, slice: adopted}
