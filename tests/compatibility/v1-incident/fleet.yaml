format: tpuplan/fleet/v1
pods:
  - name: east
    generation: v4
    cubes:
      - {name: c1, port: 7, hosts: "tpu-a-[01-16]"}
      - {name: c2, port: 3}
      - {name: c3, port: 12}
      - {name: c4, port: 1}
      - {name: c5, port: 9}
      - {name: c6, port: 4}
      - {name: c7, port: 20}
      - {name: c8, port: 6}
      - {name: c9, port: 15}
      - {name: c10, port: 2}
      - {name: c11, port: 30}
    patches:
      - {link: c2/y01-, port: 130}
  - name: block
    generation: tpu7x
    managed: gke
    cubes: [{name: p1}, {name: p2}, {name: p3, held_by: old}, {name: p4, held_by: theirs}]
failures:
  - {cube: east/c2}
  - {host: tpu-a-07}
  - {link: east/c9/x30-}
  - {switch: east/z21}
