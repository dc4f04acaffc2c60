format: tpuplan/switch/v1
pod: east
switch: x00
cross_connects: []
