format: tpuplan/switch/v1
pod: east
switch: x22
cross_connects: []
