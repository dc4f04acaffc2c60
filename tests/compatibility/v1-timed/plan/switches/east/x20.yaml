format: tpuplan/switch/v1
pod: east
switch: x20
cross_connects: []
