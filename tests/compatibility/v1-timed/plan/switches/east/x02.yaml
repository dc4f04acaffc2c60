format: tpuplan/switch/v1
pod: east
switch: x02
cross_connects: []
