format: tpuplan/switch/v1
pod: east
switch: y31
cross_connects: []
