format: tpuplan/switch/v1
pod: east
switch: x23
cross_connects: []
