format: tpuplan/plan/v1
digest: "sha256:5c68fcf88d33b8dc948f3ae81c392afd"
seal: "sha256:2a1d13a6f7ddf0ce6b37f19c36f6995b"
time: "2030-01-01T06:00:00Z"
slices:
  - name: paused
    pod: east
    shape: 4x4x8
    wiring: regular
    twist: {xy: 0, xz: 0, yz: 0}
    cubes: [c1, c2]
    state: paused
    paused_for: window
    left: "18h"
    request: {priority: 0, cubes: [c1, c2], duration: "1d"}
  - name: runs
    pod: east
    shape: 2x2x2
    wiring: mesh
    cubes: [c3]
    origin: [0, 0, 0]
    state: ok
    ends: "2030-01-01T12:00:00Z"
    request: {priority: 0, duration: "12h"}
unplaced:
  - name: waits
    reason: "needs 2 healthy cubes in one pod; east has 0 (of its 4 cubes: 3 used at equal priority,
      1 in maintenance); no repair alone would let it in"
    shape: 4x4x8
    wiring: regular
    request: {priority: 0, hold: false}
finished:
  - name: done
    reason: "its duration of 1h is used up"
    shape: 2x2x1
    wiring: mesh
    request: {priority: 0, duration: "1h"}
servicing:
  - {pod: east, cube: c4, since: "2030-01-01T00:00:00Z"}
switches_out: [east/x12]
sources:
  - file: "../requests.yaml"
    requests: [done, paused, runs, waits]
pods:
  - name: east
    generation: v4
    link_gb_per_s: 50.0
    digest: "sha256:0228cfa12cf6f20d7af816852ef12a9c"
    ports:
      - {cube: c1, port: 1}
      - {cube: c2, port: 2}
      - {cube: c3, port: 3}
solver: {status: optimal}
