"""Which of a running slice's cubes have to go, and why."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from math import inf

from tpuplan.model.fleet import Cube, Pod, State
from tpuplan.model.holding import failed_as, is_alive, others_chips
from tpuplan.model.plan import Slice, SliceState
from tpuplan.model.tolerance import tolerance_of
from tpuplan.placement.inventory.assess import assessed, is_connected, left_out
from tpuplan.placement.inventory.free_cubes import is_held


@dataclass(frozen=True)
class Diagnosis:
    """Causes by cube. A slice cannot run on a lost cube; it can on one that it should leave."""

    lost: dict[str, str]
    leaving: dict[str, str]
    at_risk: dict[str, str]  # it would be lost, but its manager says that the slice is alive


def diagnose(pod: Pod, ours: Collection[str], placed: Slice, *, heal: bool = False) -> Diagnosis:
    """`ours` are the names by which a cube's `held_by` means a slice of this plan."""
    # Parts in maintenance may look failed, so a paused slice is judged when it resumes.
    if placed.paused_for or pod.untroubled.issuperset(placed.held):
        return Diagnosis({}, {}, {})
    tolerated = _links_tolerated(pod, placed)
    diagnosis, keeps_its_cubes = Diagnosis({}, {}, {}), is_alive(pod, placed)
    for cube in filter(None, map(pod.cube, placed.held)):
        address = f"{pod.name}/{cube.name}"
        if cause := _loss(pod, ours, placed, cube, tolerated):
            (diagnosis.at_risk if keeps_its_cubes else diagnosis.lost)[cube.name] = cause
        if cube.name in diagnosis.lost:
            continue
        if pod.state_of(cube) is State.DRAINING:
            diagnosis.leaving[cube.name] = f"{address} is draining"
        elif heal and placed.shape.is_whole_cubes and pod.bad_links(cube):
            diagnosis.leaving[cube.name] = f"{address} is degraded"
    return diagnosis


def reasons_to_leave(pod: Pod, ours: Collection[str], placed: Slice, heal: bool) -> list[str]:
    down = pod.switches_down if heal and placed.shape.is_whole_cubes else ()
    causes = diagnose(pod, ours, placed, heal=heal).leaving.values()
    return [*causes, *(f"switch {pod.name}/{switch} is down" for switch in down)]


def _loss(
    pod: Pod, ours: Collection[str], placed: Slice, cube: Cube, tolerated: float
) -> str | None:
    address = f"{pod.name}/{cube.name}"
    failures = pod.failures_of(cube.name)
    if fatal := [failure for failure in failures if failure.chips & placed.mask]:
        return f"{fatal[0].part} {fatal[0].address} failed"
    if pod.state_of(cube) is State.INSTALLING:
        return f"{address} is out of service"
    if is_held(cube, ours):
        return f"{address} is held by {cube.held_by}"
    for name, mask, holder in others_chips(pod, ours):
        if name == cube.name and mask & placed.mask:
            return f"{address} is held by {holder}"
    if pod.bad_links(cube) > tolerated:
        links = [f"{failure.part} {failure.address} failed" for failure in failures]
        return links[0] if links else f"{address} is degraded"
    return None


def _links_tolerated(pod: Pod, placed: Slice) -> float:
    """How many bad links one cube may have before it is swapped."""
    tolerance = tolerance_of(placed.request)
    if not tolerance.runs_degraded:
        return tolerance.links
    if None in placed.cubes or is_connected(placed, left_out(placed, pod)):
        return inf
    # Swapping cubes helps only if it is their links, and not the switches, that cut the slice.
    switches_only = replace(pod, failures=tuple(f for f in pod.failures if f.switch))
    return tolerance.links if is_connected(placed, left_out(placed, switches_only)) else inf


def is_down(pod: Pod, ours: Collection[str], placed: Slice) -> bool:
    """Whether the job has already stopped: by an earlier plan, or by a new failure."""
    if placed.paused_for:
        return True
    if is_alive(pod, placed):
        return False
    if (
        placed.state is SliceState.BROKEN
        or failed_as(pod, placed)
        or diagnose(pod, ours, placed).lost
    ):
        return True
    return assessed(placed, pod).state is SliceState.BROKEN


def causes_of_loss(pod: Pod, ours: Collection[str], placed: Slice) -> list[str]:
    """What is still wrong with the cubes that a broken slice lost."""
    causes = (
        _loss(pod, ours, replace(placed, origin=origin), cube, tolerance_of(placed.request).links)
        for _, name, origin in placed.lost
        if (cube := pod.cube(name))
    )
    return list(filter(None, causes))
