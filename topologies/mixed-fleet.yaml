# Three generations in one fleet.
format: tpuplan/fleet/v1
pods:
  - {name: east, generation: v4, cubes: 64, spares: 2}
  - {name: west, generation: v5p, cubes: 140, spares: 4}
  - {name: north, generation: tpu7x, cubes: 144, spares: 4}
failures:
  - {host: east/c3/h5}
  - {host: west/c90/h1}
  - {link: north/c17/z33-}
