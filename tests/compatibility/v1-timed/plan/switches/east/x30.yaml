format: tpuplan/switch/v1
pod: east
switch: x30
cross_connects: []
