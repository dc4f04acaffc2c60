format: tpuplan/changes/v1
from: "sha256:3fe34fc2de7f933abd62c9f0fcd14683"
to: "sha256:29eac2961202bc6ba96f6b5bc8182150"
seal: "sha256:767f955641b9c425e2d86da631d927c3"
stopped: [filed]
switches: []
