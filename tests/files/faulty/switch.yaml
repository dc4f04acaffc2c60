format: tpuplan/switch/v1
pod: east
switch: w00  # ! unknown-part
cross_connects:
  - {north: 1, south: 2, slice: a}
  - {north: 1, south: 3, slice: a}  # ! port-twice
  - {north: 0, south: 4}  # ! bad-value missing-key
