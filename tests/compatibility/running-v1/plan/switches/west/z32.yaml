format: tpuplan/switch/v1
pod: west
switch: z32
cross_connects:
  - {north: 1, south: 2, slice: stays}
  - {north: 2, south: 1, slice: stays}
