format: tpuplan/switch/v1
pod: east
switch: z33
cross_connects:
  - {north: 2, south: 4, slice: moe}
  - {north: 4, south: 2, slice: moe}
  - {north: 5, south: 5, slice: rl/1}
  - {north: 6, south: 6, slice: rl/2}
  - {north: 7, south: 7, slice: rl/3}
