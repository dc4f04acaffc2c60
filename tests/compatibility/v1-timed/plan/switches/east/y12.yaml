format: tpuplan/switch/v1
pod: east
switch: y12
cross_connects: []
