format: tpuplan/switch/v1
pod: east
switch: z23
cross_connects: []
