format: tpuplan/switch/v1
pod: east
switch: z01
cross_connects: []
