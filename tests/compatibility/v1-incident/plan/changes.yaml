format: tpuplan/changes/v1
from: "sha256:34465c120c5adec948cbba958bbef695"
to: "sha256:c996536862b30847b23ee15f03de3ec5"
stopped: [best, "loses a cube", old]
switches:
  - pod: east
    switch: x00
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x01
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x02
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x03
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x10
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x11
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x12
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x13
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x20
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x21
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x22
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x23
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x30
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
      - {north: 15, south: 15, slice: gang/1}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x31
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x32
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: x33
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y00
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y01
    remove:
      - {north: 2, south: 130, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y02
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y03
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y10
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y11
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y12
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y13
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y20
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y21
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y22
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y23
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y30
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y31
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y32
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: y33
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z00
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z01
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z02
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z03
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z10
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z11
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z12
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z13
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z20
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z21
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 4, south: 2, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
      - {north: 9, south: 12, slice: strict}
      - {north: 12, south: 9, slice: strict}
      - {north: 15, south: 15, slice: gang/1}
      - {north: 20, south: 20, slice: gang/2}
    add: []
  - pod: east
    switch: z22
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z23
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z30
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z31
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z32
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
  - pod: east
    switch: z33
    remove:
      - {north: 2, south: 3, slice: best}
      - {north: 3, south: 4, slice: best}
      - {north: 6, south: 7, slice: "loses a cube"}
      - {north: 7, south: 6, slice: "loses a cube"}
    add:
      - {north: 2, south: 30, slice: best}
      - {north: 30, south: 4, slice: best}
