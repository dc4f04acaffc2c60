"""Freed slices that the fleet still shows as holding their cubes."""

from tpuplan.model.fleet import Fleet
from tpuplan.model.holding import foreign_names
from tpuplan.model.plan import Plan


def lingering(fleet: Fleet, old: Plan, new: Plan) -> tuple[str, ...]:
    holders = {name for pod in fleet.pods for name in pod.holders} - foreign_names(fleet, old)
    holders -= fleet.holder_names(new.names)
    return tuple(sorted(name for name in set(old.names) if fleet.holder_names([name]) & holders))
