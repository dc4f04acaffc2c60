format: tpuplan/changes/v1
from: "sha256:af5454dac21ce0a930d165295c9ff4a8"
to: "sha256:84653af83e3328bdbce0e9e921b8b02c"
seal: "sha256:cf55936c2d6af938a174206dd9088fcf"
stopped: [old]
switches:
  - pod: west
    switch: x00
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x01
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x02
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x03
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x10
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x11
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x12
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x13
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x20
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x21
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x22
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x23
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x30
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x31
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x32
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: x33
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y00
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y01
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y02
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y03
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y10
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y11
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y12
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y13
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y20
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y21
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y22
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y23
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y30
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y31
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y32
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: y33
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z00
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z01
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z02
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z03
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z10
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z11
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z12
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z13
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z20
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z21
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z22
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z23
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z30
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z31
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z32
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
  - pod: west
    switch: z33
    remove:
      - {north: 3, south: 3, slice: old}
    add: []
