"""The synthesized wiring that some cubes' circuits belong to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import gcd

from tpuplan.topology.catalogue import entry_for
from tpuplan.topology.cube import AXES, CUBE_CHIPS, SWITCHES
from tpuplan.topology.shape import shapes_of
from tpuplan.topology.synthesized import CUBES, Shifts, Synthesized

NextCubes = Mapping[str, str]  # the cube that each cube's + fibre meets


def recognise_shifts(
    cubes: Sequence[str], following: Mapping[str, NextCubes]
) -> tuple[Synthesized, tuple[str, ...]] | None:
    """Circuits may be missing. The catalogue's order of the cubes is taken, if they have it."""
    count = len(cubes)
    steps = {s: {c: step[c] for c in cubes if c in step} for s, step in following.items()}
    whole = [step for step in steps.values() if len(set(step.values())) == count]
    if count not in CUBES or len(ring := _longest_ring(cubes, whole)) < count:
        return None
    place = {cube: index for index, cube in enumerate(ring)}
    found = {
        (s, (place[b] - place[a]) % count) for s, step in steps.items() for a, b in step.items()
    }
    shifts = dict(found)
    if len(shifts) < len(found):
        return None
    shape, known = shapes_of(CUBE_CHIPS * count)[0], entry_for(count).shifts
    wanted = known._asdict()
    for unit in (unit for unit in range(1, count) if gcd(unit, count) == 1):
        if all(wanted[switch] * unit % count == shift for switch, shift in shifts.items()):
            return Synthesized(shape, known), tuple(ring[i * unit % count] for i in range(count))
    if _is_a_miswired_torus(shifts):
        return None
    return Synthesized(shape, Shifts(shifts.get(switch, 0) for switch in SWITCHES)), tuple(ring)


def _longest_ring(cubes: Sequence[str], steps: Sequence[NextCubes]) -> list[str]:
    """Among shifts, some power of each next step lengthens the ring as far as that step can."""
    best: NextCubes = {cube: cube for cube in cubes}
    for step in steps:
        trials = [best]
        for _ in range(len(cubes) if len(_ring(cubes[0], best)) < len(cubes) else 0):
            trials.append({cube: step[trials[-1][cube]] for cube in cubes})
        best = max(trials, key=lambda trial: len(_ring(cubes[0], trial)))
    return _ring(cubes[0], best)


def _ring(first: str, step: NextCubes) -> list[str]:
    ring = [first]
    while step[ring[-1]] != first:
        ring.append(step[ring[-1]])
    return ring


def _is_a_miswired_torus(shifts: Mapping[str, int]) -> bool:
    counts = (Counter(v for s, v in shifts.items() if s[0] == axis) for axis in AXES)
    return all(4 * max(count.values(), default=0) >= 3 * count.total() for count in counts)
