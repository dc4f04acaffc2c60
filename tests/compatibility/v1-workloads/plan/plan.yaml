format: tpuplan/plan/v1
digest: "sha256:29eac2961202bc6ba96f6b5bc8182150"
seal: "sha256:0846a74d944473d7c383381d7e1bd145"
slices:
  - name: team0.job.over
    pod: block-a
    shape: 2x2x2
    wiring: mesh
    cubes: [k2]
    partition: k2-2h1
    state: ok
    request: {priority: 0, owner: team0, ad_hoc: true, workload: {context: jobs, namespace: team0, owners: [Job/over], preempts: true}}
  - name: team0.job.train
    pod: block-a
    shape: 2x2x2
    wiring: mesh
    cubes: [k2]
    partition: k2-2h0
    state: ok
    request: {priority: 0, owner: team0, ad_hoc: true, workload: {context: jobs, namespace: team0, owners: [Job/train], preempts: true}}
unplaced: []
lingering: [filed]
pods:
  - {name: block-a, generation: tpu7x, link_gb_per_s: 100.0, managed: gke, digest: "sha256:0228cfa12cf6f20d7af816852ef12a9c"}
solver: {status: optimal}
