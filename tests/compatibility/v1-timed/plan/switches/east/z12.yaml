format: tpuplan/switch/v1
pod: east
switch: z12
cross_connects: []
