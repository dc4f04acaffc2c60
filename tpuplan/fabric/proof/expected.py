"""The links that a slice must have, worked out from what the plan records and nothing else."""

from tpuplan.fabric.proof.lattice import far_ends
from tpuplan.model.plan import Slice


def expected_ends(placed: Slice, switch: str) -> tuple[int, ...]:
    """For each of a slice's cubes, the place of the cube that its + fibre must reach."""
    return far_ends(placed.shape, placed.twist, switch)
