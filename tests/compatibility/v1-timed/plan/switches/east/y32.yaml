format: tpuplan/switch/v1
pod: east
switch: y32
cross_connects: []
