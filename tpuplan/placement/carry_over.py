"""What a plan passes on to the next, beside its slices."""

from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan, Unplaced
from tpuplan.text.names import fold


def lingering(fleet: Fleet, old: Plan, new: Plan) -> tuple[str, ...]:
    holders = {name for pod in fleet.pods for name in pod.holders} - new.holders(fleet)
    names = {*old.lingering, *(placed.name for placed in old.slices)}
    return tuple(sorted(name for name in names if fleet.holder_names([name]) & holders))


def not_asked_again(old: Plan, new: Plan) -> tuple[Unplaced, ...]:
    settled = {fold(s.request.name) for s in new.slices} | {fold(u.name) for u in new.unplaced}
    return tuple(u for u in (*old.unplaced, *old.still_unplaced) if fold(u.name) not in settled)
