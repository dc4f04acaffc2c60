format: tpuplan/switch/v1
pod: east
switch: x10
cross_connects: []
