format: tpuplan/switch/v1
pod: east
switch: z31
cross_connects:
  - {north: 2, south: 30, slice: best}
  - {north: 4, south: 2, slice: best}
  - {north: 9, south: 12, slice: strict}
  - {north: 12, south: 9, slice: strict}
  - {north: 15, south: 15, slice: gang/1}
  - {north: 20, south: 20, slice: gang/2}
  - {north: 30, south: 4, slice: best}
