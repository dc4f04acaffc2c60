format: tpuplan/switch/v1
pod: east
switch: x32
cross_connects: []
