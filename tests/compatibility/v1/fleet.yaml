format: tpuplan/fleet/v1
pods:
  - name: east
    generation: v4
    spares: 1
    note: every key of the format
    max_cubes: 16
    ports: 20
    link_gb_per_s: 45
    bf16_tflops: 270
    hbm_gib: 30
    twist_offered: true
    cubes:
      - {name: c1, port: 1, hosts: "tpu-[01-16]"}
      - {name: c2, port: 2}
      - {name: c3, port: 3}
      - {name: c4, port: 4}
      - {name: c5, port: 5, note: has a bad link}
      - {name: c6, port: 6}
      - {name: c7, port: 7, state: cordoned, degraded: true}
      - {name: c8, port: 8, state: installing}
      - {name: c9, port: 9}
    patches:
      - {link: c1/x12+, port: 19, note: moved}
  - name: block
    generation: tpu7x
    managed: gke
    cubes:
      - {name: "010"}
      - {name: b, held_by: theirs, sources: {held_by: kubernetes}}
failures:
  - {host: east/c6/h1, note: DIMM, source: csv}
  - {chip: east/c6/3.3.3}
  - {cube: east/c7}
  - {link: east/c5/z00+}
  - {port: east/x12/N1}
