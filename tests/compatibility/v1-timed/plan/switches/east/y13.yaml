format: tpuplan/switch/v1
pod: east
switch: y13
cross_connects: []
