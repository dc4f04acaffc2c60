format: tpuplan/plan/v1
digest: "sha256:3957a3e8b8f15b49d5196c5b123b35be"
seal: "sha256:62174cc183afa444e18b40a3807532d7"
slices:
  - name: gives
    pod: east
    shape: 4x4x8
    wiring: regular
    twist: {xy: 0, xz: 0, yz: 0}
    cubes: [null, null]
    state: broken
    lost:
      - {place: 0, cube: c3}
      - {place: 1, cube: c4}
    request: {priority: 1, zone: north}
  - name: moe
    pod: east
    shape: 4x4x8
    wiring: synthesized
    shifts: {x00: 1, x01: 0, x02: 1, x03: 1, x10: 0, x11: 1, x12: 1, x13: 0, x20: 1, x21: 0, x22: 1, x23: 1, x30: 0, x31: 1, x32: 0, x33: 1, y00: 1, y01: 1, y02: 0, y03: 1, y10: 1, y11: 0, y12: 1, y13: 1, y20: 0, y21: 1, y22: 1, y23: 0, y30: 1, y31: 1, y32: 0, y33: 1, z00: 0, z01: 1, z02: 0, z03: 1, z10: 1, z11: 0, z12: 1, z13: 0, z20: 0, z21: 1, z22: 0, z23: 1, z30: 1, z31: 0, z32: 1, z33: 1}
    cubes: [c4, c2]
    state: ok
    request: {priority: 2, protected: true, owner: ml}
  - name: rl/1
    pod: east
    shape: 4x4x4
    wiring: regular
    twist: {xy: 0, xz: 0, yz: 0}
    cubes: [c5]
    state: ok
    request: {priority: 0, count: 4, min_count: 2, reservation: r1}
  - name: rl/2
    pod: east
    shape: 4x4x4
    wiring: regular
    twist: {xy: 0, xz: 0, yz: 0}
    cubes: [c6]
    state: ok
    request: {priority: 0, count: 4, min_count: 2, reservation: r1}
  - name: rl/3
    pod: east
    shape: 4x4x4
    wiring: regular
    twist: {xy: 0, xz: 0, yz: 0}
    cubes: [c7]
    state: ok
    request: {priority: 0, count: 4, min_count: 2, reservation: r1}
unplaced: []
still_unplaced:
  - name: waits
    reason: "needs 8 healthy cubes in one pod; it can never fit, as the largest pod, east, has 7;
      ask for a smaller shape, or for a gang with `count`"
    shape: 8x8x8
    wiring: regular
    request: {priority: -1}
pods:
  - name: east
    generation: v4
    link_gb_per_s: 50.0
    digest: "sha256:d7b4459a588a784658b219335e2fec64"
    ports:
      - {cube: c2, port: 2}
      - {cube: c4, port: 4}
      - {cube: c5, port: 5}
      - {cube: c6, port: 6}
      - {cube: c7, port: 7}
solver: {status: optimal}
