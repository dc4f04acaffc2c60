format: tpuplan/switch/v1
pod: east
switch: z11
cross_connects: []
