format: tpuplan/requests/v1
slices:
  - {name: moe, shape: 4x4x8, wiring: synthesized, priority: 2, protected: true, owner: ml}
  - {name: gives, shape: 4x4x8, priority: 1, zone: north}
  - {name: rl, shape: 4x4x4, count: 4, min_count: 2, reservation: r1}
  - {name: waits, shape: 8x8x8, priority: -1}
