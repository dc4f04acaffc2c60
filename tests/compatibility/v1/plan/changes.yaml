format: tpuplan/changes/v1
from: "sha256:dcbbe4cafdfd9dcabec9f292cec508b4"
to: "sha256:88923cb1e5655f52d927d0e93f90d08f"
stopped: [old]
switches:
  - pod: east
    switch: z00
    remove:
      - {north: 5, south: 4, slice: adopted}
    add: []
  - pod: east
    switch: z01
    remove: []
    add:
      - {north: 5, south: 4, slice: adopted}
