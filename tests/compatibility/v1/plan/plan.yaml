format: tpuplan/plan/v1
digest: "sha256:88923cb1e5655f52d927d0e93f90d08f"
slices:
  - name: adopted
    pod: east
    shape: 4x4x8
    wiring: twisted
    twist: {xy: 0, xz: 4, yz: 4}
    cubes: [c5, c4]
    state: degraded
    left_out: [c5/z00+]
    request: {priority: 0, pods: [east], cubes: [c5, c4]}
  - name: best
    pod: east
    shape: 4x4x12
    wiring: best
    twist: {xy: 0, xz: 4, yz: 4}
    cubes: [c1, c2, c3]
    state: ok
    request: {priority: 2, resilient: false, generation: v4}
  - name: extra
    pod: east
    shape: 1x1x1
    wiring: mesh
    cubes: [c6]
    origin: [3, 2, 3]
    state: ok
    request: {priority: 0, ad_hoc: true}
  - name: gang/1
    pod: east
    shape: 2x2x1
    wiring: mesh
    cubes: [c6]
    origin: [0, 0, 1]
    state: ok
    request: {priority: 0, count: 2, generation: v4}
  - name: gang/2
    pod: east
    shape: 2x2x1
    wiring: mesh
    cubes: [c6]
    origin: [2, 2, 2]
    state: ok
    request: {priority: 0, count: 2, generation: v4}
  - name: "no"
    pod: block
    shape: 4x4x4
    wiring: regular
    twist: {xy: 0, xz: 0, yz: 0}
    cubes: ["010"]
    state: ok
    request: {priority: 0, generation: tpu7x}
  - name: pinned
    pod: east
    shape: 2x2x2
    wiring: mesh
    cubes: [c6]
    origin: [0, 2, 0]
    state: ok
    request: {priority: 0, cubes: [east/c6], origin: [0, 2, 0]}
unplaced: []
still_unplaced:
  - {name: huge, reason: "needs 8 healthy cubes in one pod; block has 0 (of its 2 cubes: 1 used at equal priority, 1 held by another system); no repair alone would let it in"}
pods:
  - {name: block, generation: tpu7x, link_gb_per_s: 100.0, managed: gke, digest: "sha256:0228cfa12cf6f20d7af816852ef12a9c"}
  - name: east
    generation: v4
    link_gb_per_s: 45.0
    digest: "sha256:622e7acb408c422805be956cfc424298"
    ports:
      - {cube: c1, port: 1}
      - {cube: c2, port: 2}
      - {cube: c3, port: 3}
      - {cube: c4, port: 4}
      - {cube: c5, port: 5}
      - {cube: c6, port: 6}
    patches:
      - {link: c1/x12+, port: 19}
solver: {status: optimal}
