"""The model's rules for repairs and salvage, and the way from its counts back to slices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from ortools.sat.python.cp_model import CpSolver, LinearExpr

from tpuplan.model.plan import Slice, by_pod
from tpuplan.placement.policy import chips_to_salvage
from tpuplan.placement.solver.instance import Instance, RepairSlot
from tpuplan.placement.solver.packing import Repair

if TYPE_CHECKING:
    from tpuplan.placement.solver.model import Model


class Gift(NamedTuple):
    """Some of a broken slice's good cubes, for the repairs of one slot in its pod."""

    giver: str
    cubes: tuple[str, ...]  # all its healthy ones, or all its degraded ones
    slot: RepairSlot


def repair_in_place_or_whole_elsewhere(by_pods: "Model") -> None:
    for name, casualty in by_pods.instance.casualties.items():
        if name in by_pods.start.evicted and not by_pods.may_displace:
            continue
        before = by_pods.start.repairs.get(name)
        forms = (casualty.in_place, by_pods.mended), (casualty.elsewhere, by_pods.relocated)
        for slot, choices in forms:
            if slot:
                choices[name] = by_pods.choice(before is not None and before.slot is slot)
                by_pods.want(slot, choices[name], 1)


def repair_a_gang_only_if_it_then_runs(by_pods: "Model") -> None:
    """It also keeps the start's chips at the higher priorities."""
    model, start = by_pods.model, by_pods.start
    for gang in by_pods.instance.broken_gangs:
        count = LinearExpr.sum([by_pods.repaired(c.placed.name) for c in gang.casualties])
        chips = by_pods.restored.setdefault(gang.request.priority, [])
        chips.append(gang.request.shape.chips * count)
        if gang.least > 1 or gang.idle_chips:
            runs = by_pods.choice(any(c.placed.name in start.repairs for c in gang.casualties))
            model.add(count >= gang.least * runs)
            model.add(count <= len(gang.casualties) * runs)
            chips.append(gang.idle_chips * runs)
    for priority in (priority for priority in by_pods.restored if priority > by_pods.priority):
        model.add(by_pods.chips(priority) >= start.chips[priority])


def move_no_slice_to_its_own_pod(by_pods: "Model") -> None:
    for slot, movers in _movers(by_pods).items():
        moved = LinearExpr.sum([by_pods.relocated[placed.name] for placed in movers])
        for pod, leaving in by_pod(movers).items():
            if (arriving := by_pods.pods[pod].given.get(slot)) is not None:
                by_pods.model.add(
                    arriving + sum(by_pods.relocated[s.name] for s in leaving) <= moved
                )


def salvage_only_from_slices_that_stay_broken(by_pods: "Model") -> None:
    instance, model = by_pods.instance, by_pods.model
    for giver in instance.givers:
        if giver.name in by_pods.start.evicted and not by_pods.may_displace:
            continue
        terms, own = by_pods.pods[giver.pod], instance.casualties.get(giver.name)
        slots = [
            slot
            for slot in terms.given
            if isinstance(slot, RepairSlot) and not (own and slot is own.in_place)
            if chips_to_salvage(giver, slot.priority) < inf
        ]
        stays = 1 - by_pods.repaired(giver.name) - by_pods.displaced.get(giver.name, 0)
        for cubes, are_degraded in _good_cubes(instance, giver):
            takers = (slot for slot in slots if slot.need.resilient or not are_degraded)
            its = {Gift(giver.name, cubes, slot): by_pods.count(len(cubes)) for slot in takers}
            model.add(LinearExpr.sum(list(its.values())) <= len(cubes) * stays)
            terms.gifts |= its
    for terms in by_pods.pods.values():
        for slot in dict.fromkeys(gift.slot for gift in terms.gifts):
            model.add(terms.gifts_to(slot) <= (slot.need.cubes or 1) * terms.given[slot])


def salvage_for_equals_only_to_bring_back_as_many_chips(by_pods: "Model") -> None:
    model = by_pods.model
    for giver in by_pods.instance.givers:
        terms, to_equals = by_pods.pods[giver.pod], defaultdict(list)
        for gift, cubes in terms.gifts.items():
            if gift.giver == giver.name and chips_to_salvage(giver, gift.slot.priority):
                to_equals[gift.slot].append(cubes)
        price = chips_to_salvage(giver, giver.request.priority)
        if any(slot.chips < price for slot in to_equals):
            gives, most = model.new_bool_var(""), len(giver.held)
            heirs = {slot: by_pods.count(most) for slot in to_equals}  # each gets a cube or more
            for slot, amounts in to_equals.items():
                model.add(heirs[slot] <= sum(amounts))
                model.add(heirs[slot] <= terms.given[slot])
            model.add(sum(map(sum, to_equals.values())) <= most * gives)
            model.add(
                sum(slot.chips * count for slot, count in heirs.items()) >= int(price) * gives
            )


def repairs_in(by_pods: "Model", solver: CpSolver) -> dict[str, Repair]:
    casualties, names = by_pods.instance.casualties, defaultdict(list)
    for name in (name for name, choice in by_pods.mended.items() if solver.value(choice)):
        names[casualties[name].placed.pod, casualties[name].in_place].append(name)
    for slot, candidates in _movers(by_pods).items():
        movers = [placed for placed in candidates if solver.value(by_pods.relocated[placed.name])]
        counts = ((pod, terms.given.get(slot, 0)) for pod, terms in by_pods.pods.items())
        pods = [pod for pod, count in counts for _ in range(solver.value(count))]
        for placed, pod in zip(movers, _away_from_home(movers, pods), strict=True):
            names[pod, slot].append(placed.name)
    gifts, stocks = defaultdict(list), dict[tuple[str, tuple[str, ...]], Iterator[str]]()
    turns = {place: cycle(its) for place, its in names.items()}  # dealt round, to the most heirs
    for pod, terms in by_pods.pods.items():
        for (giver, cubes, slot), count in terms.gifts.items():
            stock = stocks.setdefault((giver, cubes), iter(cubes))
            for cube in islice(stock, solver.value(count)):
                gifts[next(turns[pod, slot])].append((giver, cube))
    return {
        name: Repair(pod, slot, tuple(gifts[name]))
        for (pod, slot), its in names.items()
        for name in its
        if slot
    }


def _movers(by_pods: "Model") -> dict[RepairSlot, list[Slice]]:
    """Slices that are alike once they have left their pods, and so are only counted."""
    movers = defaultdict(list)
    for name in by_pods.relocated:
        if slot := (casualty := by_pods.instance.casualties[name]).elsewhere:
            movers[slot].append(casualty.placed)
    return movers


def _away_from_home(movers: Sequence[Slice], pods: list[str]) -> list[str]:
    for at, placed in enumerate(movers):
        if pods[at] == placed.pod:
            other = next(i for i, s in enumerate(movers) if placed.pod not in (pods[i], s.pod))
            pods[at], pods[other] = pods[other], placed.pod
    return pods


def _good_cubes(instance: Instance, giver: Slice) -> Iterator[tuple[tuple[str, ...], bool]]:
    space = instance.space_without(giver.pod, [giver])
    for kind in (space.healthy, space.degraded):
        if cubes := tuple(space.in_order(kind.intersection(giver.held))):
            yield cubes, kind is space.degraded
