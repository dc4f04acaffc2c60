format: tpuplan/switch/v1
pod: east
switch: y10
cross_connects: []
