format: tpuplan/switch/v1
pod: east
switch: x21
cross_connects: []
