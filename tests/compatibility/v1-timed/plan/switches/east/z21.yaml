format: tpuplan/switch/v1
pod: east
switch: z21
cross_connects: []
