"""A fleet in which the pods that the brake holds are as the plan last saw them, and closed.

The other pods are planned, proved and applied against it, so no proof has to excuse a pod.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from tpuplan.model.fleet import Cube, Failure, Fibre, Fleet, Part, Pod, State
from tpuplan.model.holding import foreign_names, own_holders
from tpuplan.model.plan import Plan, Slice, SliceState
from tpuplan.text.names import fold

_HOLDER = "the brake"  # it reads well in "east/c1 is held by ..."


def with_pods_held(fleet: Fleet, plan: Plan, held: Collection[str]) -> Fleet:
    if not held:
        return fleet
    ours, foreign = own_holders(fleet, plan), foreign_names(fleet, plan)
    pods = (
        _as_planned(pod, _slices_in(plan, pod.name), ours, foreign) if pod.name in held else pod
        for pod in fleet.pods
    )
    return replace(fleet, pods=tuple(pods))


def is_left_alone(pod: str, before: Plan, after: Plan) -> bool:
    was, now = ([(s.spot, s.state) for s in _slices_in(plan, pod)] for plan in (before, after))
    return was == now and before.programs.get(pod) == after.programs.get(pod)


def _slices_in(plan: Plan, pod: str) -> list[Slice]:
    return [placed for placed in plan.slices if fold(placed.pod) == fold(pod)]


def _as_planned(
    pod: Pod, slices: Sequence[Slice], ours: Collection[str], foreign: Collection[str]
) -> Pod:
    used = {cube for placed in slices for cube in placed.held}
    with_unknown_link = {
        s.held[0] for s in slices if s.state is SliceState.DEGRADED and not s.left_out
    }

    def closed(cube: Cube) -> Cube:
        holder = cube.held_by if fold(cube.held_by or "") in ours else None
        return replace(
            cube,
            state=State.READY,
            degraded=cube.name in with_unknown_link,
            held_by=holder if cube.name in used else cube.held_by or _HOLDER,
        )

    alive = (r for r in pod.slices or () if r.is_alive and r.name not in foreign)
    elsewhere = (f for f in pod.failures if f.cube and f.cube not in used)
    return replace(
        pod,
        state=State.CORDONED,
        cubes=tuple(map(closed, pod.cubes)),
        failures=(*elsewhere, *_left_out(pod.name, slices)),
        slices=pod.slices and tuple(alive),
    )


def _left_out(pod: str, slices: Sequence[Slice]) -> Iterator[Failure]:
    """Failures that leave out just the circuits that the plan does."""
    gaps = {fibre for placed in slices for fibre in placed.left_out}
    for switch in sorted({fibre.switch for fibre in gaps}):
        fibres = [Fibre(cube, switch, "+") for s in slices for cube, _ in s.joints(switch)]
        if gaps.issuperset(fibres):
            yield Failure(Part.SWITCH, f"{pod}/{switch}", pod, switch=switch)
        else:
            for fibre in filter(gaps.__contains__, fibres):
                yield Failure(Part.LINK, f"{pod}/{fibre}", pod, fibre.cube, fibre=fibre)
