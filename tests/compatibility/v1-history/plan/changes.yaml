format: tpuplan/changes/v1
from: "sha256:139a1b979d4ecf374e6c16bb22b5c1b3"
to: "sha256:3957a3e8b8f15b49d5196c5b123b35be"
seal: "sha256:37bdb65e4c912704cd4fda1d339bacf7"
stopped: [gives, moe]
switches:
  - pod: east
    switch: x00
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: x01
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: x02
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: x03
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: x10
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: x11
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: x12
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: x13
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: x20
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: x21
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: x22
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: x23
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: x30
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: x31
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: x32
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: x33
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: y00
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: y01
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: y02
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: y03
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: y10
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: y11
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: y12
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: y13
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: y20
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: y21
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: y22
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: y23
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: y30
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: y31
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: y32
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: y33
    remove:
      - {north: 4, south: 4, slice: gives}
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: z00
    remove: []
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: z01
    remove: []
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: z02
    remove: []
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: z03
    remove: []
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: z10
    remove: []
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: z11
    remove: []
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: z12
    remove: []
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: z13
    remove: []
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: z20
    remove: []
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: z21
    remove: []
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: z22
    remove: []
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: z23
    remove: []
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: z30
    remove: []
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: z31
    remove: []
    add:
      - {north: 4, south: 4, slice: moe}
  - pod: east
    switch: z32
    remove: []
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
  - pod: east
    switch: z33
    remove: []
    add:
      - {north: 2, south: 4, slice: moe}
      - {north: 4, south: 2, slice: moe}
