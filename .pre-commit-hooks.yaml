# The whole tree is checked, not the changed files: an edit to the fleet alone can break the plan.
- id: tpuplan-validate
  name: tpuplan validate
  description: Check the fleet and requests, and prove the plan against the fleet.
  entry: tpuplan validate
  args: [--fleet, fleet.yaml, .]
  language: python
  pass_filenames: false
  always_run: true
