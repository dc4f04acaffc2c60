format: tpuplan/switch/v1
pod: east
switch: y00
cross_connects: []
