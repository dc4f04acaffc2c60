# The slices that should run. Place them with `tpuplan allocate fleet.yaml requests.yaml`.
# After a change to a running slice's shape, wiring, count or cubes, add `--replace NAME`.
format: tpuplan/requests/v1

slices:
  - {name: llm, shape: 8x8x16, wiring: twisted, priority: 10}   # higher wins; the default is 0
  - {name: ranker, shape: v4-256, resilient: false}             # takes no cube with a bad link
  - {name: pretrain, shape: 8x8x8, count: 3}                    # a gang: all three or none
  - {name: notebook, shape: 2x2x1, pods: [east]}                # part of one cube

  # To keep a job from being evicted, moved or pruned, and to say whose it is:
  # - {name: prod, shape: 4x4x8, protected: true, owner: serving}

  # A gang that starts with as many as fit, if at least two do, and grows later:
  # - {name: rl, shape: 4x4x8, count: 8, min_count: 2}

  # To adopt a slice that already runs, name its cubes:
  # - {name: legacy, shape: 4x4x8, pods: [east], cubes: [c20, c21]}
