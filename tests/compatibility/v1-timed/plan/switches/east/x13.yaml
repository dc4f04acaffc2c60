format: tpuplan/switch/v1
pod: east
switch: x13
cross_connects: []
