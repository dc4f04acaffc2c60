format: tpuplan/changes/v1
from: "sha256:400c1bc201ffa1e15e91ca7725c62c90"
to: "sha256:5c68fcf88d33b8dc948f3ae81c392afd"
seal: "sha256:622b8eb7e337371f13273e77a563dc7f"
stopped: [done, paused]
switches:
  - pod: east
    switch: x00
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x01
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x02
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x03
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x10
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x11
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x12
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x13
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x20
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x21
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x22
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x23
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x30
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x31
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x32
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: x33
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y00
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y01
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y02
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y03
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y10
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y11
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y12
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y13
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y20
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y21
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y22
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y23
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y30
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y31
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y32
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: y33
    remove:
      - {north: 1, south: 1, slice: paused}
      - {north: 2, south: 2, slice: paused}
    add: []
  - pod: east
    switch: z00
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z01
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z02
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z03
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z10
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z11
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z12
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z13
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z20
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z21
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z22
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z23
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z30
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z31
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z32
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
  - pod: east
    switch: z33
    remove:
      - {north: 1, south: 2, slice: paused}
      - {north: 2, south: 1, slice: paused}
    add: []
