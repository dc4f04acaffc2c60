format: tpuplan/switch/v1
pod: east
switch: y01
cross_connects: []
