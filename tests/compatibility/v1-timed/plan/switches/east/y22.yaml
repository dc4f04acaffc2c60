format: tpuplan/switch/v1
pod: east
switch: y22
cross_connects: []
