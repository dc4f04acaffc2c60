# Slices that were found running. Rename them, and give them priorities and owners.
format: tpuplan/requests/v1
slices:
  - name: old
    shape: 4x4x4
    wiring: regular
    pods: [block-a]
    cubes: [k4]
    resource_name: old
