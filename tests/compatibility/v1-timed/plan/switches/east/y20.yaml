format: tpuplan/switch/v1
pod: east
switch: y20
cross_connects: []
