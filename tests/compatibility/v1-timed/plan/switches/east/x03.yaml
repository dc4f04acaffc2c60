format: tpuplan/switch/v1
pod: east
switch: x03
cross_connects: []
