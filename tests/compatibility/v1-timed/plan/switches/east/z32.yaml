format: tpuplan/switch/v1
pod: east
switch: z32
cross_connects: []
