format: tpuplan/switch/v1
pod: east
switch: y23
cross_connects: []
