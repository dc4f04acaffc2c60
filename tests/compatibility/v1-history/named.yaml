format: tpuplan/fleet/v1
pods:
  - name: west
    generation: v4
    cubes:
      - {name: a, port: 1, hosts: "n[1-16]"}
