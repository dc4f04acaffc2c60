format: tpuplan/plan/v1
digest: "sha256:c996536862b30847b23ee15f03de3ec5"
slices:
  - name: best
    pod: east
    shape: 4x4x12
    wiring: best
    twist: {xy: 0, xz: 4, yz: 4}
    cubes: [c10, c11, c6]
    state: degraded
    left_out: [c10/z21+, c11/z21+, c6/z21+]
    request: {priority: 5, pods: [east]}
  - name: gang/1
    pod: east
    shape: 4x4x4
    wiring: regular
    twist: {xy: 0, xz: 0, yz: 0}
    cubes: [c9]
    state: degraded
    left_out: [c9/x30+, c9/z21+]
    request: {priority: 3, count: 2, generation: v4}
  - name: gang/2
    pod: east
    shape: 4x4x4
    wiring: regular
    twist: {xy: 0, xz: 0, yz: 0}
    cubes: [c7]
    state: degraded
    left_out: [c7/z21+]
    request: {priority: 3, count: 2, generation: v4}
  - name: "loses a cube"
    pod: east
    shape: 4x4x8
    wiring: twisted
    twist: {xy: 0, xz: 4, yz: 4}
    cubes: [c8, null]
    state: broken
    request: {priority: 1, pods: [east]}
  - name: scratch
    pod: east
    shape: 2x2x1
    wiring: mesh
    cubes: [c4]
    origin: [0, 0, 0]
    state: ok
    request: {priority: 0, generation: v4, ad_hoc: true}
  - name: strict
    pod: east
    shape: 4x4x8
    wiring: regular
    twist: {xy: 0, xz: 0, yz: 0}
    cubes: [c5, c3]
    state: broken
    left_out: [c5/z21+, c3/z21+]
    request: {priority: 0, resilient: false, pods: [east]}
  - name: "Train A"
    pod: block
    shape: 4x4x8
    wiring: regular
    twist: {xy: 0, xz: 0, yz: 0}
    cubes: [p1, p2]
    state: ok
    request: {priority: 0, pods: [block]}
unplaced: []
still_unplaced:
  - {name: waits, reason: "needs 4 healthy cubes in one pod; east has 1 (of its 11 cubes: 10 used at higher priority); no repair alone would let it in"}
lingering: [old]
pods:
  - {name: block, generation: tpu7x, link_gb_per_s: 100.0, managed: gke, digest: "sha256:0228cfa12cf6f20d7af816852ef12a9c"}
  - name: east
    generation: v4
    link_gb_per_s: 50.0
    digest: "sha256:0e2da91851dc21898496a529336132ae"
    ports:
      - {cube: c4, port: 1}
      - {cube: c10, port: 2}
      - {cube: c6, port: 4}
      - {cube: c8, port: 6}
      - {cube: c5, port: 9}
      - {cube: c3, port: 12}
      - {cube: c9, port: 15}
      - {cube: c7, port: 20}
      - {cube: c11, port: 30}
solver: {status: optimal}
