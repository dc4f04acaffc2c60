format: tpuplan/switch/v1
pod: east
switch: y33
cross_connects: []
