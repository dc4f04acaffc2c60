"""The chips of a plan: each exists, works, and is given once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tpuplan.model.fleet import Fleet, Pod, State
from tpuplan.model.holding import is_alive, others_chips
from tpuplan.model.plan import Plan, Slice, by_request, is_whole_gang
from tpuplan.model.problem import Problem
from tpuplan.text.names import fold
from tpuplan.text.words import listed

REPAIR = "run `tpuplan allocate` to repair it"


def check_chips(pod: Pod, slices: Sequence[Slice], ours: set[str]) -> Iterator[Problem]:
    tenants: defaultdict[str, list[Slice]] = defaultdict(list)
    for placed in slices:
        for code, fault in _faults(pod, placed, ours, tenants):
            if placed.paused_for and fault.endswith(REPAIR):  # parts in maintenance look failed
                continue
            problem = Problem(code, f"slice {placed.name} {fault}", pod=pod.name, slice=placed.name)
            yield _as_risk(problem) if fault.endswith(REPAIR) and is_alive(pod, placed) else problem


def _as_risk(problem: Problem) -> Problem:
    message = (
        f"{problem.message.removesuffix('; ' + REPAIR)}, but it is alive, and so is only at risk"
    )
    return replace(problem, code="at-risk", message=message, severity="warning")


def _faults(
    pod: Pod, placed: Slice, ours: set[str], tenants: defaultdict[str, list[Slice]]
) -> Iterator[tuple[str, str]]:
    if placed.request.generation not in (None, pod.generation.name):
        yield "wrong-pod", f"needs {placed.request.generation}; {pod.name} is {pod.generation.name}"
    if pod.manager and not pod.manager.can_build(placed.shape, placed.wiring, pod.generation.name):
        yield "wrong-pod", f"is {placed.wiring}, which the managed pod {pod.name} cannot build"
    if placed.held and not placed.shape.is_whole_cubes and (pod.manager or placed.partition):
        _, mask = pod.partition(placed.partition or "") or ("", 0)
        if mask != placed.mask or placed.origin is None:
            yield (
                "unknown-part",
                f"is on no {placed.shape} partition of {pod.name}/{placed.held[0]}",
            )
            return
    for name, held, holder in others_chips(pod, ours):
        if name in placed.cubes and held & placed.mask:
            yield "chip-twice", f"uses chips of {pod.name}/{name} that {holder} holds; {REPAIR}"
    mask = placed.mask
    for name in placed.held:
        cube, address = pod.cube(name), f"{pod.name}/{name}"
        if cube is None:
            yield "unknown-part", f"uses cube {address}, which the fleet lacks; put it back"
            continue
        others = tenants[name]
        if others and (sharers := [other.name for other in others if other.mask & mask]):
            yield "chip-twice", f"has chips of {address} that {listed(sharers)} also has"
        others.append(placed)
        for failure in pod.failures_of(name):
            if failure.chips & mask:
                yield "failed-part", f"uses the failed {failure.part} {failure.address}; {REPAIR}"
        if pod.state_of(cube) is State.INSTALLING:
            yield "failed-part", f"uses {address}, which is still being installed; {REPAIR}"
        if cube.held_by and fold(cube.held_by) not in ours:
            yield "chip-twice", f"uses {address}, which {cube.held_by} holds; {REPAIR}"


def check_servicing(plan: Plan) -> Iterator[Problem]:
    """Somebody may have their hands in a cube that the plan calls ready."""
    ready = {(fold(pod), fold(cube)) for (pod, cube), _ in plan.servicing}
    for placed in (placed for placed in plan.slices if ready and not placed.paused_for):
        for cube in (cube for cube in placed.held if (fold(placed.pod), fold(cube)) in ready):
            message = f"slice {placed.name} uses {placed.pod}/{cube}, which is ready for service"
            yield Problem("failed-part", message, pod=placed.pod, slice=placed.name)


def check_gangs(fleet: Fleet, slices: Sequence[Slice]) -> Iterator[Problem]:
    for members in by_request(slices).values():
        first = members[0]
        generations = {pod.generation.name for s in members if (pod := fleet.pod(s.pod))}
        if not is_whole_gang(members):
            message = f"gang {first.request.name} does not have its {first.request.least} members"
            yield Problem("bad-gang", message, slice=first.name)
        if len(generations) > 1:
            message = f"gang {first.request.name} mixes {listed(sorted(generations))}"
            yield Problem("bad-gang", message, slice=first.name)
