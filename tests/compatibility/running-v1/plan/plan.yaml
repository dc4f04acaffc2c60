format: tpuplan/plan/v1
digest: "sha256:84653af83e3328bdbce0e9e921b8b02c"
seal: "sha256:6030d858c86edfbeacdd647dcea85c88"
slices:
  - name: big
    pod: east
    shape: 4x4x8
    wiring: twisted
    twist: {xy: 0, xz: 4, yz: 4}
    cubes: [c2, c3]
    state: ok
    request: {priority: 0, pods: [east], protected: true, owner: speech}
  - name: small
    pod: east
    shape: 2x2x1
    wiring: mesh
    cubes: [c1]
    origin: [0, 0, 0]
    state: ok
    request: {priority: 0, pods: [east]}
  - name: stays
    pod: west
    shape: 4x4x8
    wiring: regular
    twist: {xy: 0, xz: 0, yz: 0}
    cubes: [c1, c2]
    state: ok
    request: {priority: 0, pods: [west]}
  - name: tiny
    pod: east
    shape: 2x2x1
    wiring: mesh
    cubes: [c1]
    origin: [0, 0, 1]
    state: ok
    request: {priority: 0, ad_hoc: true}
unplaced: []
pods:
  - name: east
    generation: v4
    link_gb_per_s: 50.0
    digest: "sha256:0b9fc423b0160aa96587e85fc6002dea"
    ports:
      - {cube: c1, port: 1}
      - {cube: c2, port: 2}
      - {cube: c3, port: 3}
  - name: west
    generation: v4
    link_gb_per_s: 50.0
    digest: "sha256:8f0c6635bba44f9859c31d363dd0796f"
    ports:
      - {cube: c1, port: 1}
      - {cube: c2, port: 2}
solver: {status: optimal}
