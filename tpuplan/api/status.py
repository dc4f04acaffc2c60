"""The state of a fleet, of one part of it, or of one slice. None of this connects to anything."""

from dataclasses import replace

from tpuplan.api.advice import advised, commands_for, ways_out_for
from tpuplan.api.plans import load_plan
from tpuplan.files.paths import PathText
from tpuplan.files.state.store import StateStore
from tpuplan.files.state.turns import last_turn
from tpuplan.live.in_use import as_applied, pods_not_applied, still_in_use
from tpuplan.model.address import find_pod, resolve_any
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan
from tpuplan.model.problem import refusing
from tpuplan.placement.explain import one_part, one_slice
from tpuplan.placement.explain.status import status_of
from tpuplan.results.status import PartStatus, SliceStatus, Status
from tpuplan.text.times import Moment, seconds_of


def status(
    fleet: Fleet,
    plan: Plan | PathText | None = None,
    *,
    state: PathText | None = None,
    now: Moment | None = None,
) -> Status:
    """What is used, free and failed, what waits, what still fits, and what is not yet applied."""
    if plan is None:
        return status_of(fleet, None, time_of(now))
    running, states = _with_state(plan, state)
    not_applied = tuple(pods_not_applied(fleet, running, states))
    found = status_of(fleet, running, time_of(now))
    commands = commands_for(fleet, running.folder, found.time, now, state)
    found = advised(found, fleet, running, commands)
    return replace(
        found,
        maintenance=as_applied(found.maintenance, fleet, running, states, found.time),
        not_applied=not_applied,
        sync=last_turn(states.path),
    )


def part_status(
    fleet: Fleet,
    plan: Plan | PathText,
    address: str,
    *,
    state: PathText | None = None,
    now: Moment | None = None,
) -> PartStatus:
    """What runs on a host, chip, cube, link, port or switch, and whether it is safe to pull."""
    with refusing("--part"):
        part = resolve_any(fleet, address)
    running, states = _with_state(plan, state)
    fleet = fleet.with_switches_out(running.switches_out)
    pod = find_pod(fleet, part.pod)
    found = one_part.part_status(fleet, running, pod, part, time_of(now))
    planned = {effect.name for effect in found.slices}
    applied, unknown = still_in_use(fleet, running, pod, part, states)
    others = [effect for effect in applied if effect.name not in planned]
    return replace(found, slices=(*found.slices, *others), unknown=unknown)


def slice_status(
    fleet: Fleet,
    plan: Plan | PathText,
    name: str,
    *,
    state: PathText | None = None,
    now: Moment | None = None,
) -> SliceStatus:
    """One slice or gang with its hosts, or why it waits."""
    running, states = _with_state(plan, state)
    found = one_slice.slice_status(fleet, running, name, time := time_of(now))
    commands = commands_for(fleet, running.folder, time, now, state)
    if request := found.slices[0].slice.request if found.slices else found.waiting:
        found = replace(found, ways_out=ways_out_for(fleet, running, time, commands, request.name))
    pods = {detail.slice.pod for detail in found.slices}
    not_applied = tuple(pod for pod in pods_not_applied(fleet, running, states) if pod in pods)
    return replace(found, not_applied=not_applied, commands=commands)


def time_of(now: Moment | None) -> int:
    with refusing("--now"):
        return seconds_of(now)


def _with_state(plan: Plan | PathText, state: PathText | None) -> tuple[Plan, StateStore]:
    running = plan if isinstance(plan, Plan) else load_plan(plan)
    return running, StateStore(running.folder, state)
