format: tpuplan/changes/v1
from: "sha256:6d87549fe7c55b13dfb8ff78da21d3c5"
to: "sha256:020fa9c42acdd1cc52c6d17ea6a04152"
seal: "sha256:c3ebd5880d9de6f72fac6a2f41f6ba1b"
stopped: [train]
switches: []
