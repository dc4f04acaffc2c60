format: tpuplan/switch/v1
pod: east
switch: y21
cross_connects: []
