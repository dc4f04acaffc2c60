"""Which of a running slice's cubes have to go, and why."""

from dataclasses import dataclass, replace

from tpuplan.model.condition import is_connected, left_out
from tpuplan.model.fleet import Cube, State
from tpuplan.model.plan import Slice
from tpuplan.placement.occupancy import Occupancy
from tpuplan.placement.space import is_held


@dataclass(frozen=True)
class Damage:
    """Causes by cube. A slice cannot run on a lost cube; it can on one that it should leave."""

    lost: dict[str, str]
    leaving: dict[str, str]


def needs_every_link(placed: Slice) -> bool:
    return placed.shape.is_torus and not placed.request.resilient


def damage_to(site: Occupancy, placed: Slice, *, heal: bool = False) -> Damage:
    pod = site.spaces[placed.pod].pod
    tolerated = _links_tolerated(site, placed)
    damage = Damage({}, {})
    for cube in filter(None, map(pod.cube, placed.held)):
        address = f"{pod.name}/{cube.name}"
        if cause := _loss(site, placed, cube, tolerated):
            damage.lost[cube.name] = cause
        elif pod.state_of(cube) is State.DRAINING:
            damage.leaving[cube.name] = f"{address} is draining"
        elif heal and placed.shape.is_torus and pod.bad_links(cube):
            damage.leaving[cube.name] = f"{address} is degraded"
    return damage


def _loss(site: Occupancy, placed: Slice, cube: Cube, tolerated: float) -> str | None:
    pod = site.spaces[placed.pod].pod
    address = f"{pod.name}/{cube.name}"
    failures = pod.failures_of(cube.name)
    if fatal := [failure for failure in failures if failure.chips & placed.mask]:
        return f"{fatal[0].part} {fatal[0].address} failed"
    if pod.state_of(cube) is State.INSTALLING:
        return f"{address} is out of service"
    if is_held(cube, site.ours):
        return f"{address} is held by {cube.held_by}"
    if pod.bad_links(cube) > tolerated:
        links = [f"{failure.part} {failure.address} failed" for failure in failures]
        return links[0] if links else f"{address} is degraded"
    return None


def _links_tolerated(site: Occupancy, placed: Slice) -> float:
    """How many bad links one cube may have before it is swapped."""
    pod = site.spaces[placed.pod].pod
    if needs_every_link(placed):
        return 0
    if None in placed.cubes or is_connected(placed, left_out(placed, pod)):
        return float("inf")
    # Swapping cubes helps only if it is their links, and not the switches, that cut the slice.
    switches_only = replace(pod, failures=tuple(f for f in pod.failures if f.switch))
    return 1 if is_connected(placed, left_out(placed, switches_only)) else float("inf")
