"""Freed slices that the fleet still shows as holding their cubes."""

from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan


def lingering(fleet: Fleet, old: Plan, new: Plan) -> tuple[str, ...]:
    holders = {name for pod in fleet.pods for name in pod.holders} - new.holders(fleet)
    names = {*old.lingering, *(placed.name for placed in old.slices)}
    return tuple(sorted(name for name in names if fleet.holder_names([name]) & holders))
