format: tpuplan/switch/v1
pod: east
switch: z10
cross_connects: []
