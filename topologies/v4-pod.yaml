# A full 4,096-chip pod with some damage. `make demo` plans this one.
format: tpuplan/fleet/v1
pods:
  - {name: east, generation: v4, cubes: 64, spares: 2}
failures:
  - {host: east/c3/h5, note: DIMM replacement}
  - {host: east/c41/h16}
  - {chip: east/c4/1.2.3}
  - {cube: east/c7, note: coolant leak}
  - {link: east/c9/x12+}
