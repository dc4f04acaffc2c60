"""Which of a running slice's cubes have to go, and why."""

from dataclasses import dataclass, replace
from math import inf

from tpuplan.model.fleet import Cube, State
from tpuplan.model.plan import Slice
from tpuplan.model.tolerance import tolerance_of
from tpuplan.placement.inventory.free_cubes import is_held
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.repair.assess import is_connected, left_out


@dataclass(frozen=True)
class Diagnosis:
    """Causes by cube. A slice cannot run on a lost cube; it can on one that it should leave."""

    lost: dict[str, str]
    leaving: dict[str, str]


def diagnose(occupancy: Occupancy, placed: Slice, *, heal: bool = False) -> Diagnosis:
    pod = occupancy.spaces[placed.pod].pod
    tolerated = _links_tolerated(occupancy, placed)
    diagnosis = Diagnosis({}, {})
    for cube in filter(None, map(pod.cube, placed.held)):
        address = f"{pod.name}/{cube.name}"
        if cause := _loss(occupancy, placed, cube, tolerated):
            diagnosis.lost[cube.name] = cause
        elif pod.state_of(cube) is State.DRAINING:
            diagnosis.leaving[cube.name] = f"{address} is draining"
        elif heal and placed.shape.is_whole_cubes and pod.bad_links(cube):
            diagnosis.leaving[cube.name] = f"{address} is degraded"
    return diagnosis


def _loss(occupancy: Occupancy, placed: Slice, cube: Cube, tolerated: float) -> str | None:
    pod = occupancy.spaces[placed.pod].pod
    address = f"{pod.name}/{cube.name}"
    failures = pod.failures_of(cube.name)
    if fatal := [failure for failure in failures if failure.chips & placed.mask]:
        return f"{fatal[0].part} {fatal[0].address} failed"
    if pod.state_of(cube) is State.INSTALLING:
        return f"{address} is out of service"
    if is_held(cube, occupancy.ours):
        return f"{address} is held by {cube.held_by}"
    if pod.bad_links(cube) > tolerated:
        links = [f"{failure.part} {failure.address} failed" for failure in failures]
        return links[0] if links else f"{address} is degraded"
    return None


def _links_tolerated(occupancy: Occupancy, placed: Slice) -> float:
    """How many bad links one cube may have before it is swapped."""
    pod = occupancy.spaces[placed.pod].pod
    tolerance = tolerance_of(placed.request)
    if not tolerance.runs_degraded:
        return tolerance.links
    if None in placed.cubes or is_connected(placed, left_out(placed, pod)):
        return inf
    # Swapping cubes helps only if it is their links, and not the switches, that cut the slice.
    switches_only = replace(pod, failures=tuple(f for f in pod.failures if f.switch))
    return tolerance.links if is_connected(placed, left_out(placed, switches_only)) else inf
