"""The draining cubes that something still stands on, and why it has not left."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tpuplan.model.fleet import State
from tpuplan.model.plan import Slice, by_pod
from tpuplan.placement.inventory.free_cubes import is_held
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import is_protected
from tpuplan.results.usage import BlockedDrain
from tpuplan.text.names import natural
from tpuplan.text.words import counted


def blocked_drains(
    occupancy: Occupancy, *, may_have_room: bool = False
) -> tuple[BlockedDrain, ...]:
    """The reasons take it that repairs have been made, unless `may_have_room` is given."""
    drains: Iterable[BlockedDrain] = _blocked(occupancy)
    if may_have_room:
        drains = (replace(d, reason="it stands there until `allocate` can move it") for d in drains)
    return tuple(sorted(drains, key=lambda d: (natural(d.cube), natural(d.slice))))


def _blocked(occupancy: Occupancy) -> Iterator[BlockedDrain]:
    in_pod = by_pod(occupancy.slices.values())
    for pod in occupancy.fleet.pods:
        draining = {c.name: c for c in pod.cubes if pod.state_of(c) is State.DRAINING}
        for placed in in_pod[pod.name] if draining else ():
            cubes = [cube for cube in placed.held if cube in draining]
            for cube in cubes:
                yield BlockedDrain(
                    f"{pod.name}/{cube}", placed.name, _why(occupancy, placed, cubes)
                )
        for name, held in draining.items():
            if held.held_by and is_held(held, occupancy.ours):
                reason = "another system holds the cube, and must give it up"
                yield BlockedDrain(f"{pod.name}/{name}", held.held_by, reason)


def _why(occupancy: Occupancy, placed: Slice, cubes: list[str]) -> str:
    if is_protected(placed.request):
        return f"it is protected; `allocate --heal {shlex.quote(placed.name)} --force` moves it"
    if placed.paused_for:
        return "it is paused, and leaves when it resumes"
    if None in placed.cubes:
        return "it is broken, and keeps its cubes until it is repaired or released"
    if not placed.shape.is_whole_cubes:
        return f"no free {placed.shape} block is left for it"
    space = occupancy.spaces[placed.pod]
    free = len(space.healthy) + len(space.degraded) * placed.request.resilient
    return (
        f"it needs {counted(len(cubes), 'free cube')} in {placed.pod}, which has {free}, and no "
        "other pod can take it whole"
    )
