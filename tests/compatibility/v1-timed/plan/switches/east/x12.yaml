format: tpuplan/switch/v1
pod: east
switch: x12
cross_connects: []
