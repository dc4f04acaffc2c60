format: tpuplan/switch/v1
pod: east
switch: y02
cross_connects: []
