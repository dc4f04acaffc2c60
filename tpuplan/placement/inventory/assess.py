"""What a pod's failed links and switches do to a placed slice."""

from collections import defaultdict
from dataclasses import replace

from tpuplan.model.fleet import Fibre, Pod
from tpuplan.model.holding import is_alive
from tpuplan.model.plan import Slice, SliceState
from tpuplan.model.tolerance import tolerance_of


def left_out(placed: Slice, pod: Pod) -> tuple[Fibre, ...]:
    """The + fibre of each circuit that cannot be made."""
    harmed = {*pod.switches_down, *(fibre.switch for fibre in pod.bad_fibres)}
    return tuple(
        Fibre(cube, switch, "+")
        for switch in sorted(harmed)
        for cube, other in placed.joints(switch)
        if switch in pod.switches_down
        or Fibre(cube, switch, "+") in pod.bad_fibres
        or Fibre(other, switch, "-") in pod.bad_fibres
    )


def is_connected(placed: Slice, missing: tuple[Fibre, ...]) -> bool:
    """Whether a slice that has all its cubes is in one piece. The inside of a cube always is."""
    if not missing:
        return True
    gone, neighbours = set(missing), defaultdict(list)
    for switches in placed.topology.switch_groups:
        for cube, other in placed.joints(switches[0]):
            if any((cube, switch, "+") not in gone for switch in switches):
                neighbours[cube].append(other)
                neighbours[other].append(cube)
    reached = frontier = set(placed.held[:1])
    while frontier := {other for cube in frontier for other in neighbours[cube]} - reached:
        reached = reached | frontier
    return len(reached) == len(placed.held)


def assessed(placed: Slice, pod: Pod) -> Slice:
    """The slice, with the state and the missing circuits that the pod's failures give it."""
    if placed.paused_for:
        return replace(placed, state=SliceState.PAUSED, left_out=())
    missing = left_out(placed, pod)
    harmed = placed.shape.is_whole_cubes and (bool(missing) or pod.has_bad_link(placed.held))
    if None in placed.cubes:
        state = SliceState.BROKEN
    elif not harmed:
        state = SliceState.OK
    elif is_alive(pod, placed) or (
        tolerance_of(placed.request).runs_degraded and is_connected(placed, missing)
    ):
        state = SliceState.DEGRADED
    else:
        state = SliceState.BROKEN
    is_same = state is placed.state and missing == placed.left_out
    return placed if is_same else replace(placed, state=state, left_out=missing)


def faults_of(placed: Slice, pod: Pod) -> list[str]:
    """The dead switches and bad links that a slice of whole cubes has to live with."""
    faults = [f"switch {pod.name}/{switch} is down" for switch in pod.switches_down]
    for cube in filter(None, map(pod.cube, placed.held)):
        faults += [f"{f.part} {f.address} failed" for f in pod.failures_of(cube.name) if f.fibre]
        faults += [f"{pod.name}/{cube.name} is degraded"] * pod.has_unknown_link(cube)
    return faults
