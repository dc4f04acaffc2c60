format: tpuplan/switch/v1
pod: east
switch: y30
cross_connects: []
