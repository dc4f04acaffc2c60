format: tpuplan/switch/v1
pod: east
switch: x01
cross_connects: []
