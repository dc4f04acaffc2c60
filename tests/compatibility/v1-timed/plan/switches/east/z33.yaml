format: tpuplan/switch/v1
pod: east
switch: z33
cross_connects: []
