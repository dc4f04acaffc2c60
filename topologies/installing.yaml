# A pod that is still being installed: cubes enter service one at a time.
format: tpuplan/fleet/v1
pods:
  - name: west
    generation: v5p
    cubes:
      - {name: rack-a1, port: 1, hosts: "tpu-a1-[01-16]"}
      - {name: rack-a2, port: 2, hosts: "tpu-a2-[01-16]"}
      - {name: rack-a3, port: 3, hosts: "tpu-a3-[01-16]"}
      - {name: rack-a4, port: 4, hosts: "tpu-a4-[01-16]", state: degraded}
      - {name: rack-b1, port: 9, hosts: "tpu-b1-[01-16]"}
      - {name: rack-b2, port: 10, hosts: "tpu-b2-[01-16]", held_by: burn-in}
      - {name: rack-b3, port: 11, state: installing}
      - {name: rack-b4, port: 12, state: installing}
    patches:
      - {link: rack-a1/x12+, port: 141}
failures:
  - {host: tpu-a3-07, note: failed burn-in}
