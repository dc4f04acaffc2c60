format: tpuplan/switch/v1
pod: east
switch: y11
cross_connects: []
