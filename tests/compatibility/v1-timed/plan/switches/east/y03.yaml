format: tpuplan/switch/v1
pod: east
switch: y03
cross_connects: []
