format: tpuplan/switch/v1
pod: east
switch: z03
cross_connects: []
