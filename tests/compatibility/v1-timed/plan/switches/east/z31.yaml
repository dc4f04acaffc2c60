format: tpuplan/switch/v1
pod: east
switch: z31
cross_connects: []
