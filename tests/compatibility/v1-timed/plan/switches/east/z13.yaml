format: tpuplan/switch/v1
pod: east
switch: z13
cross_connects: []
