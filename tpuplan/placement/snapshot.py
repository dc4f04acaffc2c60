"""A plan's slices on today's fleet, at one moment."""

from collections.abc import Iterable, Mapping

from tpuplan.model.fleet import Fleet
from tpuplan.model.holding import own_holders
from tpuplan.model.plan import Plan, Slice
from tpuplan.placement.inventory.occupancy import Occupancy, TopologyFinder
from tpuplan.placement.timing.calendar import set_calendar
from tpuplan.placement.timing.time_limits import time_used
from tpuplan.topology.factory import standard_topology

NO_PLAN = Plan((), {})


def snapshot_of(
    fleet: Fleet,
    plan: Plan,
    slices: Iterable[Slice],
    time: int,
    used: Mapping[str, int] | None = None,
    topology_of: TopologyFinder = standard_topology,
) -> Occupancy:
    occupancy = Occupancy(fleet, own_holders(fleet, plan), topology_of)
    occupancy.time, occupancy.used = time, time_used(plan, time) if used is None else used
    set_calendar(occupancy, plan.servicing, plan.failures)
    for placed in slices:
        occupancy.add(placed)
    return occupancy
