format: tpuplan/switch/v1
pod: east
switch: x31
cross_connects: []
