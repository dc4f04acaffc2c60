format: tpuplan/switch/v1
pod: east
switch: x12
cross_connects:
  - {north: 2, south: 3, slice: big}
  - {north: 3, south: 2, slice: big}
