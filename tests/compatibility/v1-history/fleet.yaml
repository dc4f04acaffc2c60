format: tpuplan/fleet/v1
history: true
pods:
  - {name: east, generation: v4, cubes: [
      {name: c1, port: 1},
      {name: c2, port: 2},
      {name: c3, port: 3},
      {name: c4, port: 4},
      {name: c5, port: 5},
      {name: c6, port: 6},
      {name: c7, port: 7, state: draining}
    ], zone: north, reservation: r1}
failures:
  - {host: east/c1/h1, note: power}
  - {cube: east/c3, note: power}
