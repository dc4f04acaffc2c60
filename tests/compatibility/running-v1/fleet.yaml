format: tpuplan/fleet/v1
pods:
- name: east
  generation: v4
  cubes:
  - {name: c1, port: 1}
  - {name: c2, port: 2}
  - {name: c3, port: 3}
  - {name: c4, port: 4}
  - {name: c5, port: 5}
  - {name: c6, port: 6}
  control: &id001 {driver: sonic, url: 'http://localhost:1/{pod}/{switch}'}
- name: west
  generation: v4
  cubes:
  - {name: c1, port: 1}
  - {name: c2, port: 2}
  - {name: c3, port: 3}
  - {name: c4, port: 4}
  - {name: c5, port: 5}
  - {name: c6, port: 6}
  control: *id001
failures: []
