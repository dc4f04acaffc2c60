"""The model's rules for repairs, and the way from its counts back to slices."""

from collections import defaultdict
from collections.abc import Sequence

from ortools.sat.python.cp_model import CpSolver, LinearExpr

from tpuplan.model.plan import Slice, by_pod
from tpuplan.placement.solver.instance import RepairSlot
from tpuplan.placement.solver.packing import Repair
from tpuplan.placement.solver.salvage_rules import deal_out
from tpuplan.placement.solver.variables import Variables


def repair_in_place_or_whole_elsewhere(by_pods: Variables) -> None:
    for name, casualty in by_pods.instance.casualties.items():
        if name in by_pods.start.evicted and not by_pods.may_displace:
            continue
        before = by_pods.start.repairs.get(name)
        forms = (casualty.in_place, by_pods.mended), (casualty.elsewhere, by_pods.relocated)
        for slot, choices in forms:
            if slot:
                choices[name] = by_pods.choice(before is not None and before.slot is slot)
                by_pods.want(slot, choices[name], 1)


def repair_a_gang_only_if_it_then_runs(by_pods: Variables) -> None:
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


def move_no_slice_to_its_own_pod(by_pods: Variables) -> None:
    for slot, movers in _movers(by_pods).items():
        moved = LinearExpr.sum([by_pods.relocated[placed.name] for placed in movers])
        for pod, leaving in by_pod(movers).items():
            if (arriving := by_pods.pods[pod].given.get(slot)) is not None:
                by_pods.model.add(
                    arriving + sum(by_pods.relocated[s.name] for s in leaving) <= moved
                )


def repairs_in(by_pods: Variables, solver: CpSolver) -> dict[str, Repair]:
    names: defaultdict[str, defaultdict[RepairSlot, list[str]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for name, casualty in by_pods.instance.casualties.items():
        if casualty.in_place and solver.value(by_pods.mended.get(name, 0)):
            names[casualty.placed.pod][casualty.in_place].append(name)
    for slot, candidates in _movers(by_pods).items():
        movers = [placed for placed in candidates if solver.value(by_pods.relocated[placed.name])]
        counts = ((pod, terms.given.get(slot, 0)) for pod, terms in by_pods.pods.items())
        pods = [pod for pod, count in counts for _ in range(solver.value(count))]
        for placed, pod in zip(movers, _away_from_home(movers, pods), strict=True):
            names[pod][slot].append(placed.name)
    return {
        name: Repair(pod, slot, tuple(gifts[name]))
        for pod, by_slot in names.items()
        for gifts in [deal_out(by_pods.pods[pod].salvage, by_slot, solver)]
        for slot, its in by_slot.items()
        for name in its
    }


def _movers(by_pods: Variables) -> dict[RepairSlot, list[Slice]]:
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
