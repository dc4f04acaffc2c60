format: tpuplan/plan/v1
digest: "sha256:020fa9c42acdd1cc52c6d17ea6a04152"
seal: "sha256:63e8535c265b14b6619926b574c0fdd9"
slices:
  - name: old
    pod: block-a
    shape: 4x4x4
    wiring: regular
    twist: {xy: 0, xz: 0, yz: 0}
    cubes: [k4]
    resource_name: old
    state: ok
    request: {priority: 0, pods: [block-a], cubes: [k4], resource_name: old}
  - name: small
    pod: block-b
    shape: 2x2x2
    wiring: mesh
    cubes: [m1]
    partition: m1-2h0
    state: ok
    request: {priority: 0}
  - name: train
    pod: block-a
    shape: 4x4x8
    wiring: regular
    twist: {xy: 0, xz: 0, yz: 0}
    cubes: [k3, k2]
    state: ok
    request: {priority: 0}
unplaced:
  - name: theirs
    reason: "the cluster has a Slice named theirs that is not ours; choose another name, or take it
      in with `tpuplan adopt`"
    shape: 2x2x1
    wiring: mesh
    request: {priority: 0}
pods:
  - {name: block-a, generation: tpu7x, link_gb_per_s: 100.0, managed: gke, digest: "sha256:0228cfa12cf6f20d7af816852ef12a9c"}
  - {name: block-b, generation: tpu7x, link_gb_per_s: 100.0, managed: gke, digest: "sha256:0228cfa12cf6f20d7af816852ef12a9c"}
solver: {status: optimal}
