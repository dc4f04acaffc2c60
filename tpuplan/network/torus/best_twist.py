"""The search for the best twist of a shape."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from tpuplan.model import limits
from tpuplan.model.problem import refusal
from tpuplan.model.progress import Progress, silent
from tpuplan.network.torus.loads import distances, link_load
from tpuplan.topology.cube import EDGE
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import Torus
from tpuplan.topology.twist import NO_TWIST, Twist


def best_twist(shape: Shape, progress: Progress = silent) -> Twist:
    """The lowest all-to-all link load; then the fewest mean hops; then the first in order."""
    candidates = shape.grid[1] * shape.grid[2] ** 2
    if candidates * shape.chips > limits.TWIST_SEARCH:
        raise refusal(
            "limit",
            f"{shape} has {candidates:,} twists of {shape.chips:,} chips to try, over the limit of "
            f"{limits.TWIST_SEARCH:,} twists times chips; take a shape that is nearer a cube",
        )
    twists = list(_distinct_twists(shape))
    totals = []
    for done, twist in enumerate(twists):
        totals.append((int(distances(Torus(shape, twist)).sum()), twist))
        progress(done / len(twists))
    best, least = NO_TWIST, None
    floor = Fraction(shape.chips * shape.x, 8)  # no twist shortens the way along x
    weights = 1, 1, 1  # those that settled one twist often rule out the next
    for total, twist in sorted(totals):
        # Six links a chip carry all the hops, so no later twist can beat this bound.
        if least is not None and max(Fraction(total, 6), floor) >= least:
            break
        load, weights = link_load(Torus(shape, twist), weights, give_up_at=least)
        if least is None or load < least:
            best, least = twist, load
    return best


def _distinct_twists(shape: Shape) -> Iterator[Twist]:
    """Every twist, but of those that are mirror images only the first."""
    along_y, along_z = range(0, shape.y, EDGE), range(0, shape.z, EDGE)
    for xy, xz, yz in product(along_y, along_z, along_z):
        images = []
        for flip_y, flip_z in product((1, -1), repeat=2):
            laps, mirrored_xy = divmod(flip_y * xy, shape.y)
            mirrored_yz = flip_y * flip_z * yz
            mirrored_xz = flip_z * xz + laps * mirrored_yz
            images.append((mirrored_xy, mirrored_xz % shape.z, mirrored_yz % shape.z))
        if (xy, xz, yz) == min(images):
            yield Twist(xy, xz, yz)
