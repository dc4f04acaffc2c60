format: tpuplan/switch/v1
pod: east
switch: z22
cross_connects: []
