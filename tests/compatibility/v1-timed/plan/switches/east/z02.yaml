format: tpuplan/switch/v1
pod: east
switch: z02
cross_connects: []
