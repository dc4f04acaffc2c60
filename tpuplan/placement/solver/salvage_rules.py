"""The model's rules for taking the good cubes of broken slices, and the dealing out of those.

The cubes are only counted, from the lowest priority up. A variable for each pair of a giver and a
taker says the same, but CP-SAT then finds far fewer repairs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import cycle, islice
from math import inf

from ortools.sat.python.cp_model import CpSolver, IntVar, LinearExpr

from tpuplan.placement.policy import chips_to_salvage
from tpuplan.placement.solver.instance import RepairSlot, Slot
from tpuplan.placement.solver.variables import Giver, Salvage, Takers, Variables

Gifts = dict[str, list[tuple[str, str]]]  # by the slice that takes them: each a giver, and a cube


def salvage_only_from_slices_that_stay_broken(by_pods: Variables) -> None:
    instance = by_pods.instance
    for placed in instance.givers:
        space = instance.space_without(placed.pod, [placed])
        kinds = (False, space.healthy), (True, space.degraded)
        cubes = {k: space.in_order(good) for k, its in kinds if (good := its & set(placed.held))}
        if cubes and (by_pods.may_displace or placed.name not in by_pods.start.evicted):
            stays = 1 - by_pods.repaired(placed.name) - by_pods.displaced.get(placed.name, 0)
            by_pods.pods[placed.pod].salvage.givers.append(Giver(placed, cubes, stays))
    for terms in by_pods.pods.values():
        stock = Counter[bool]()
        for giver in terms.salvage.givers:
            stock.update({kind: len(cubes) for kind, cubes in giver.cubes.items()})
        for takers, slots in _by_takers(terms.given).items():
            kinds_taken = [kind for kind in stock if takers.resilient or not kind]
            its = {(takers, kind): by_pods.count(stock[kind]) for kind in kinds_taken}
            wanted = LinearExpr.sum([(slot.need.cubes or 1) * terms.given[slot] for slot in slots])
            by_pods.model.add(sum(its.values()) <= wanted)
            terms.salvage.gifts |= its


def salvage_for_equals_only_to_bring_back_as_many_chips(by_pods: Variables) -> None:
    model = by_pods.model
    for terms in by_pods.pods.values():
        groups, tokens = _by_takers(terms.given), defaultdict(list)
        for giver in terms.salvage.givers:
            placed, kind = giver.placed, min(giver.cubes)
            own = by_pods.instance.casualties.get(placed.name)
            for takers, slots in groups.items():
                is_equal = 0 < chips_to_salvage(placed, takers.priority) < inf and not takers.block
                for slot in slots if is_equal and (takers.resilient or not kind) else ():
                    if not (own and slot is own.in_place):
                        giver.heirs[slot] = by_pods.count(
                            min(
                                len(giver.cubes[kind]),
                                -(-placed.shape.chips * placed.request.least // slot.worth),
                            )
                        )
                        model.add(giver.heirs[slot] <= terms.given[slot])
                        tokens[slot, kind].append(giver.heirs[slot])
            if giver.heirs:
                giver.shares = model.new_bool_var("")
                chips = LinearExpr.sum([slot.worth * n for slot, n in giver.heirs.items()])
                price = int(chips_to_salvage(placed, placed.request.priority))
                model.add(giver.shares <= giver.stays)
                model.add(sum(giver.heirs.values()) <= len(giver.cubes[kind]) * giver.shares)
                model.add(chips >= price * giver.shares)
        for slot in dict.fromkeys(slot for slot, _ in tokens):
            heirs = [*tokens[slot, False], *tokens[slot, True]]
            model.add(LinearExpr.sum(heirs) <= slot.need.cubes * terms.given[slot])
        for (takers, kind), gifts in terms.salvage.gifts.items():
            model.add(sum(n for slot in groups[takers] for n in tokens[slot, kind]) <= gifts)


def salvage_nothing_for_a_lower_priority(by_pods: Variables) -> None:
    for salvage in (terms.salvage for terms in by_pods.pods.values()):
        for priority, kind in sorted({(takers.priority, kind) for takers, kind in salvage.gifts}):
            taken = [
                n for (t, k), n in salvage.gifts.items() if k == kind and t.priority <= priority
            ]
            offered = [len(g.cubes.get(kind, ())) * g.offers_to(priority) for g in salvage.givers]
            by_pods.model.add(LinearExpr.sum(taken) <= LinearExpr.sum(offered))


def fit_each_priority_in_what_it_is_offered(by_pods: Variables) -> None:
    """Implied by the other rules, but as a plain knapsack it gives CP-SAT better cuts."""
    for terms in by_pods.pods.values():
        groups, givers = _by_takers(terms.given), terms.salvage.givers
        for priority in sorted({takers.priority for takers in groups}) if givers else ():
            slots = (slot for t, its in groups.items() if t.priority <= priority for slot in its)
            used = LinearExpr.sum([slot.need.cubes * terms.given[slot] for slot in slots])
            offered = [sum(map(len, g.cubes.values())) * g.offers_to(priority) for g in givers]
            free = terms.supply.healthy + terms.supply.degraded
            by_pods.model.add(used <= free + LinearExpr.sum(offered))


def deal_out(salvage: Salvage, names: Mapping[RepairSlot, list[str]], solver: CpSolver) -> Gifts:
    """`names` are the repairs in this pod. The least important give first, and of those the one
    that is furthest from running."""
    gifts: Gifts = defaultdict(list)
    givers = sorted(
        salvage.givers, key=lambda g: (g.placed.request.priority, -g.placed.cubes.count(None))
    )
    stocks = {(g.placed.name, kind): iter(its) for g in givers for kind, its in g.cubes.items()}
    left = Counter({key: solver.value(count) for key, count in salvage.gifts.items()})
    turns = {slot: cycle(its) for slot, its in names.items()}
    for giver in givers:
        name, kind = giver.placed.name, min(giver.cubes)
        for slot, heirs in giver.heirs.items():
            for cube in islice(stocks[name, kind], solver.value(heirs)):
                gifts[next(turns[slot])].append((name, cube))
                left[Takers.of(slot), kind] -= 1
    for (takers, kind), count in sorted(left.items()):
        willing = (g.placed.name for g in givers if solver.value(g.offers_to(takers.priority)))
        cubes = ((giver, cube) for giver in willing for cube in stocks.get((giver, kind), ()))
        for name in islice(_openings(names, takers, gifts), count):
            gifts[name].append(next(cubes))
    return gifts


def _openings(names: Mapping[RepairSlot, list[str]], takers: Takers, gifts: Gifts) -> Iterator[str]:
    for slot in (slot for slot in names if Takers.of(slot) == takers):
        for name in names[slot]:
            yield from [name] * ((slot.need.cubes or 1) - len(gifts[name]))


def _by_takers(given: Mapping[Slot, IntVar]) -> dict[Takers, list[RepairSlot]]:
    groups = defaultdict(list)
    for slot in given:
        if isinstance(slot, RepairSlot):
            groups[Takers.of(slot)].append(slot)
    return groups
