format: tpuplan/fleet/v1
pods:
  - {name: east, generation: v4, cubes: 65}  # ! too-many-cubes
  - {name: EAST, generation: v4, cubes: 4}  # ! duplicate-name
  - {name: flat, generation: v5e, cubes: 4}  # ! no-ocs
  - {name: a/b, generation: v4, cubes: many}  # ! bad-name bad-type
  - {name: thin, generatoin: v4, cubes: 2, spares: 3}  # ! unknown-key too-many-spares
  - just text  # ! bad-type
  - name: west
    generation: v5p
    spares: -1  # ! bad-value
    spares: 1  # ! duplicate-key
    cubes:
      - {name: a, port: 1, hosts: "h[01-16]"}
      - {name: b, port: 1}  # ! duplicate-port
      - {name: A, port: 149}  # ! duplicate-name port-range
      - {name: c}  # ! missing-key
      - {name: d, port: 4, hosts: "H[16-31]", state: redy}  # ! duplicate-host bad-value
      - {name: e, port: 5, hosts: "e[1-15]"}  # ! bad-hosts
    patches:
      - {link: a/x12+, port: 141}
      - {link: d/x12+, port: 141}  # ! duplicate-port
      - {link: d/x13+, port: 5}  # ! duplicate-port
      - {link: a/x12+, port: 142}  # ! duplicate-patch
      - {link: z/x12+, port: 143}  # ! unknown-part
      - {link: a/x12-, port: 141}
failures:
  - {host: east/c1/h1}
  - {host: East/C1/H1}  # ! repeated-failure
  - {host: east/c1/h17}  # ! unknown-part
  - {chip: east/c1/4.0.0}  # ! unknown-part
  - {cube: esat/c1}  # ! unknown-pod
  - {cube: flat/c9}  # ! unknown-part
  - {switch: east/x44}  # ! unknown-part
  - {port: east/x00/N137}  # ! port-range
  - {link: east/c1/x00}  # ! bad-address
  - {host: east/c1/h2, cube: east/c2}  # ! bad-failure
  - {note: nothing}  # ! bad-failure
  - {hots: east/c1/h2}  # ! unknown-key
