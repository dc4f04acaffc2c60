"""The model's rules for evicting and moving slices."""

from tpuplan.model.plan import by_request
from tpuplan.placement.policy import outranks
from tpuplan.placement.solver.variables import Variables


def evict_only_lower_priorities_and_leave_no_gang_too_small(by_pods: Variables) -> None:
    evictable, model = by_pods.instance.budget.evictable, by_pods.model
    lower = [placed for placed in evictable if outranks(by_pods.priority, placed.request.priority)]
    for members in by_request(lower if by_pods.may_displace else ()).values():
        hints = {placed.name: placed.name in by_pods.start.evicted for placed in members}
        whole, slack = by_pods.choice(all(hints.values())), len(members) - members[0].request.least
        its = {name: by_pods.choice(hint) if slack > 0 else whole for name, hint in hints.items()}
        if slack > 0:
            model.add(sum(its.values()) >= len(members) * whole)
            model.add(sum(its.values()) <= slack + len(members) * whole)
        by_pods.evicted |= its


def move_no_more_than_allowed(by_pods: Variables) -> None:
    slots, before = by_pods.instance.move_slots, by_pods.start.moved
    if by_pods.may_displace:
        by_pods.moved = {name: by_pods.choice(name in before) for name in slots}
        by_pods.model.add(sum(by_pods.moved.values()) <= by_pods.instance.budget.moves)
    for name, moved in (by_pods.moved or dict.fromkeys(sorted(before), 1)).items():
        by_pods.want(slots[name], moved, 1)


def give_each_slice_one_fate(by_pods: Variables) -> None:
    for name in by_pods.evicted | by_pods.moved:
        by_pods.displaced[name] = by_pods.evicted.get(name, 0) + by_pods.moved.get(name, 0)
    for name in {**by_pods.displaced, **by_pods.relocated}:
        by_pods.vacated[name] = by_pods.displaced.get(name, 0) + by_pods.relocated.get(name, 0)
        by_pods.model.add(by_pods.vacated[name] + by_pods.mended.get(name, 0) <= 1)
