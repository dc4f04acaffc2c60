format: tpuplan/switch/v1
pod: east
switch: x11
cross_connects: []
