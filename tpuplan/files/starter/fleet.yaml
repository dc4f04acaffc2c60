# The inventory: what you have, and what is down. Check it with `tpuplan validate`.
format: tpuplan/fleet/v1
# history: false          # keep no plan/history.jsonl, and so do without `log` and `rollback`

pods:
  - name: east
    generation: v4        # v4, v5p or tpu7x
    cubes: 64             # c1 to c64, with cube cN on port N of all 48 switches
    spares: 2             # whole cubes that only a repair may take

  # To name cubes and hosts, or to describe your own cabling, list the cubes:
  # - name: west
  #   generation: v5p
  #   cubes:
  #     - {name: rack-a1, port: 1, hosts: "tpu-a1-[01-16]"}
  #     - {name: rack-a2, port: 2, state: installing}   # or cordoned, draining, degraded
  #   patches:
  #     - {link: rack-a1/x12+, port: 141}               # a fibre moved to a spare port

failures:
  - {host: east/c3/h5, note: DIMM replacement}
  # - {chip: east/c4/1.2.3}
  # - {cube: east/c7}
  # - {link: east/c9/x12+}
  # - {port: east/z00/N4}
  # - {switch: east/y21}
