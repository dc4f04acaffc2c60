# A full 4,096-chip pod on a bad day, with a failure of every kind.
format: tpuplan/fleet/v1
pods:
  - name: east
    generation: v4
    cubes: 64
    spares: 1
    patches:
      - {link: c12/y03-, port: 129, note: moved off a dead port}
failures:
  - {host: east/c3/h5, note: DIMM replacement}
  - {host: east/c41/h16}
  - {chip: east/c4/1.2.3}
  - {cube: east/c7, note: coolant leak}
  - {link: east/c9/x12+}
  - {port: east/z00/N22}
  - {port: east/y03/S12, note: the port that c12 was patched away from}
  # With a switch down every torus here runs degraded, and strict ones are refused.
  - {switch: east/y21}
