format: tpuplan/switch/v1
pod: east
switch: x33
cross_connects: []
