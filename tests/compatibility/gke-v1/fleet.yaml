format: tpuplan/fleet/v1
pods:
  - name: block-a
    generation: tpu7x
    managed: gke
    zone: us-central1-c
    reservation: r1
    control: {driver: gke, context: sync, owner: tpuplan}
    cubes:
      - {name: k1, partitions: {2x4x4: "k1-8h0 k1-8h1", 2x2x4: "k1-4h0 k1-4h1 k1-4h2 k1-4h3", 2x2x2: "k1-2h0 k1-2h1 k1-2h2 k1-2h3 k1-2h4 k1-2h5 k1-2h6 k1-2h7", 2x2x1: "k1-1h0 k1-1h1 k1-1h2 k1-1h3 k1-1h4 k1-1h5 k1-1h6 k1-1h7 k1-1h8 k1-1h9 k1-1h10 k1-1h11 k1-1h12 k1-1h13 k1-1h14 k1-1h15", nodes: "k1-n0 k1-n7 k1-n14 k1-n5 k1-n12 k1-n3 k1-n10 k1-n1 k1-n8 k1-n15 k1-n6 k1-n13 k1-n4 k1-n11 k1-n2 k1-n9"}}
      - {name: k2, partitions: {2x4x4: "k2-8h0 k2-8h1", 2x2x4: "k2-4h0 k2-4h1 k2-4h2 k2-4h3", 2x2x2: "k2-2h0 k2-2h1 k2-2h2 k2-2h3 k2-2h4 k2-2h5 k2-2h6 k2-2h7", 2x2x1: "k2-1h0 k2-1h1 k2-1h2 k2-1h3 k2-1h4 k2-1h5 k2-1h6 k2-1h7 k2-1h8 k2-1h9 k2-1h10 k2-1h11 k2-1h12 k2-1h13 k2-1h14 k2-1h15", nodes: "k2-n0 k2-n7 k2-n14 k2-n5 k2-n12 k2-n3 k2-n10 k2-n1 k2-n8 k2-n15 k2-n6 k2-n13 k2-n4 k2-n11 k2-n2 k2-n9"}, held_by: train, sources: {held_by: kubernetes}}
      - {name: k3, partitions: {2x4x4: "k3-8h0 k3-8h1", 2x2x4: "k3-4h0 k3-4h1 k3-4h2 k3-4h3", 2x2x2: "k3-2h0 k3-2h1 k3-2h2 k3-2h3 k3-2h4 k3-2h5 k3-2h6 k3-2h7", 2x2x1: "k3-1h0 k3-1h1 k3-1h2 k3-1h3 k3-1h4 k3-1h5 k3-1h6 k3-1h7 k3-1h8 k3-1h9 k3-1h10 k3-1h11 k3-1h12 k3-1h13 k3-1h14 k3-1h15", nodes: "k3-n0 k3-n7 k3-n14 k3-n5 k3-n12 k3-n3 k3-n10 k3-n1 k3-n8 k3-n15 k3-n6 k3-n13 k3-n4 k3-n11 k3-n2 k3-n9"}, held_by: train, sources: {held_by: kubernetes}}
      - {name: k4, partitions: {2x4x4: "k4-8h0 k4-8h1", 2x2x4: "k4-4h0 k4-4h1 k4-4h2 k4-4h3", 2x2x2: "k4-2h0 k4-2h1 k4-2h2 k4-2h3 k4-2h4 k4-2h5 k4-2h6 k4-2h7", 2x2x1: "k4-1h0 k4-1h1 k4-1h2 k4-1h3 k4-1h4 k4-1h5 k4-1h6 k4-1h7 k4-1h8 k4-1h9 k4-1h10 k4-1h11 k4-1h12 k4-1h13 k4-1h14 k4-1h15", nodes: "k4-n0 k4-n7 k4-n14 k4-n5 k4-n12 k4-n3 k4-n10 k4-n1 k4-n8 k4-n15 k4-n6 k4-n13 k4-n4 k4-n11 k4-n2 k4-n9"}, held_by: old, sources: {held_by: kubernetes}}
    slices:
      - {name: old, state: ACTIVE, shape: 4x4x4, owner: tpuplan, slice: old, uid: "5093ac20-8249-4663-9d4b-eaf91322a9b6", partitions: [k4]}
      - {name: train, state: ACTIVE, shape: 4x4x8, owner: tpuplan, slice: train, uid: "95157b69-324c-4a07-951e-d5286b715967", partitions: [k3, k2]}
  - name: block-b
    generation: tpu7x
    managed: gke
    zone: us-central1-c
    reservation: r1
    control: {driver: gke, context: sync, owner: tpuplan}
    cubes:
      - {name: m1, partitions: {2x4x4: "m1-8h0 m1-8h1", 2x2x4: "m1-4h0 m1-4h1 m1-4h2 m1-4h3", 2x2x2: "m1-2h0 m1-2h1 m1-2h2 m1-2h3 m1-2h4 m1-2h5 m1-2h6 m1-2h7", 2x2x1: "m1-1h0 m1-1h1 m1-1h2 m1-1h3 m1-1h4 m1-1h5 m1-1h6 m1-1h7 m1-1h8 m1-1h9 m1-1h10 m1-1h11 m1-1h12 m1-1h13 m1-1h14 m1-1h15", nodes: "m1-n0 m1-n7 m1-n14 m1-n5 m1-n12 m1-n3 m1-n10 m1-n1 m1-n8 m1-n15 m1-n6 m1-n13 m1-n4 m1-n11 m1-n2 m1-n9"}, state: cordoned}
      - {name: m2, partitions: {2x4x4: "m2-8h0 m2-8h1", 2x2x4: "m2-4h0 m2-4h1 m2-4h2 m2-4h3", 2x2x2: "m2-2h0 m2-2h1 m2-2h2 m2-2h3 m2-2h4 m2-2h5 m2-2h6 m2-2h7", 2x2x1: "m2-1h0 m2-1h1 m2-1h2 m2-1h3 m2-1h4 m2-1h5 m2-1h6 m2-1h7 m2-1h8 m2-1h9 m2-1h10 m2-1h11 m2-1h12 m2-1h13 m2-1h14 m2-1h15", nodes: "m2-n0 m2-n7 m2-n14 m2-n5 m2-n12 m2-n3 m2-n10 m2-n1 m2-n8 m2-n15 m2-n6 m2-n13 m2-n4 m2-n11 m2-n2 m2-n9"}}
    slices:
      - {name: small, state: ACTIVE, shape: 2x2x2, owner: tpuplan, slice: small, uid: "1808c183-51bf-44b4-99ff-f1152abdc3c1", partitions: [m1-2h0]}
      - {name: theirs, state: ACTIVE, shape: 2x2x2, owner: other, uid: bf2618d2-6af3-4e32-8044-b4725feb06a9, partitions: [m1-2h1]}
failures:
  - {partition: block-a/k1/k1-1h5}
  - {partition: block-a/k1/k1-1h14, note: "k1-n2 is not ready", source: kubernetes}
