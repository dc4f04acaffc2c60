format: tpuplan/switch/v1
pod: east
switch: z30
cross_connects: []
