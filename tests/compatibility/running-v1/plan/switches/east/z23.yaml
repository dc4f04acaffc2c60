format: tpuplan/switch/v1
pod: east
switch: z23
cross_connects:
  - {north: 2, south: 3, slice: big}
  - {north: 3, south: 2, slice: big}
