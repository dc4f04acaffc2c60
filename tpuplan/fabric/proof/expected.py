"""The links that a slice must have, worked out from what the plan records and nothing else."""

from tpuplan.fabric.proof.lattice import far_ends
from tpuplan.model.plan import Slice
from tpuplan.topology.wiring import Wiring


def expected_ends(placed: Slice, switch: str) -> tuple[int, ...]:
    """For each of a slice's cubes, the place of the cube that its + fibre must reach."""
    if placed.wiring is Wiring.SYNTHESIZED:
        shift, cubes = placed.topology.recorded["shifts"][switch], len(placed.cubes)
        return tuple((place + shift) % cubes for place in range(cubes))
    return far_ends(placed.shape, placed.twist, switch)
