format: tpuplan/switch/v1
pod: east
switch: z00
cross_connects: []
