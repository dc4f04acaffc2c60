format: tpuplan/fleet/v1
pods:
  - name: block-a
    generation: tpu7x
    managed: gke
    control: {driver: gke, context: jobs, owner: tpuplan, workloads: true}
    cubes:
      - {name: k1, partitions: {2x4x4: "k1-8h0 k1-8h1", 2x2x4: "k1-4h0 k1-4h1 k1-4h2 k1-4h3", 2x2x2: "k1-2h0 k1-2h1 k1-2h2 k1-2h3 k1-2h4 k1-2h5 k1-2h6 k1-2h7", 2x2x1: "k1-1h0 k1-1h1 k1-1h2 k1-1h3 k1-1h4 k1-1h5 k1-1h6 k1-1h7 k1-1h8 k1-1h9 k1-1h10 k1-1h11 k1-1h12 k1-1h13 k1-1h14 k1-1h15", nodes: "k1-n0 k1-n7 k1-n14 k1-n5 k1-n12 k1-n3 k1-n10 k1-n1 k1-n8 k1-n15 k1-n6 k1-n13 k1-n4 k1-n11 k1-n2 k1-n9"}, held_by: filed, sources: {held_by: kubernetes}}
      - {name: k2, partitions: {2x4x4: "k2-8h0 k2-8h1", 2x2x4: "k2-4h0 k2-4h1 k2-4h2 k2-4h3", 2x2x2: "k2-2h0 k2-2h1 k2-2h2 k2-2h3 k2-2h4 k2-2h5 k2-2h6 k2-2h7", 2x2x1: "k2-1h0 k2-1h1 k2-1h2 k2-1h3 k2-1h4 k2-1h5 k2-1h6 k2-1h7 k2-1h8 k2-1h9 k2-1h10 k2-1h11 k2-1h12 k2-1h13 k2-1h14 k2-1h15", nodes: "k2-n0 k2-n7 k2-n14 k2-n5 k2-n12 k2-n3 k2-n10 k2-n1 k2-n8 k2-n15 k2-n6 k2-n13 k2-n4 k2-n11 k2-n2 k2-n9"}}
      - {name: k3, partitions: {2x4x4: "k3-8h0 k3-8h1", 2x2x4: "k3-4h0 k3-4h1 k3-4h2 k3-4h3", 2x2x2: "k3-2h0 k3-2h1 k3-2h2 k3-2h3 k3-2h4 k3-2h5 k3-2h6 k3-2h7", 2x2x1: "k3-1h0 k3-1h1 k3-1h2 k3-1h3 k3-1h4 k3-1h5 k3-1h6 k3-1h7 k3-1h8 k3-1h9 k3-1h10 k3-1h11 k3-1h12 k3-1h13 k3-1h14 k3-1h15", nodes: "k3-n0 k3-n7 k3-n14 k3-n5 k3-n12 k3-n3 k3-n10 k3-n1 k3-n8 k3-n15 k3-n6 k3-n13 k3-n4 k3-n11 k3-n2 k3-n9"}}
    slices:
      - {name: filed, state: ACTIVE, shape: 4x4x4, owner: tpuplan, slice: filed, uid: b26d7069-110b-457f-b363-c09dda53d0a3, partitions: [k1]}
      - {name: team0-job-over-bdb8be6d, state: ACTIVE, shape: 2x2x2, owner: tpuplan, slice: team0.job.over, uid: "7a37ce43-b471-4e34-b645-8a523e8c76f4", partitions: [k2-2h1]}
      - {name: team0-job-train-e2f497ee, state: ACTIVE, shape: 2x2x2, owner: tpuplan, slice: team0.job.train, uid: "0ac117bf-8b00-447d-9b7a-f6645fc42c60", partitions: [k2-2h0]}
reliability:
  host: {mtbf: 900d, mttr: 2d}
  checkpoint_time: 2m
