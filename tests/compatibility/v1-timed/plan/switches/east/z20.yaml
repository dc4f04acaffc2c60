format: tpuplan/switch/v1
pod: east
switch: z20
cross_connects: []
