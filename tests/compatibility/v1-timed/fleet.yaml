format: tpuplan/fleet/v1
pods:
  - {name: east, generation: v4, cubes: 4}
maintenance:
  - {parts: [east/c1, east/x12], from: 2030-01-01T06:00Z, for: 8h, note: power}
  - {parts: [east/c3, east/c4], by: 2030-03-01, for: 1h, at_once: 1, serviced: [east/c3]}
