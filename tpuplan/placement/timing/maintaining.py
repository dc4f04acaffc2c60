"""The claims that maintenance raises, and how they are served: by a move, or else by a pause."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from tpuplan.model.maintenance import Address, Campaign, Window, WorkKind
from tpuplan.model.plan import Slice
from tpuplan.placement.claims import Claim, ClaimKind
from tpuplan.placement.decisions import Decision, Decisions, Reason
from tpuplan.placement.greedy import mending
from tpuplan.placement.inventory.free_cubes import Chips
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import Policy
from tpuplan.placement.timing import calendar
from tpuplan.placement.timing.waves import CampaignPlan
from tpuplan.text.names import natural
from tpuplan.text.times import when
from tpuplan.text.words import listed
from tpuplan.topology.cube import WHOLE_CUBE

HOLDER = "/calendar"  # no slice has such a name


def resume_those_that_can(found: Decisions, policy: Policy) -> list[Slice]:
    now, resumed = found.occupancy, []
    for placed in [placed for placed in now.slices.values() if placed.paused_for]:
        is_known = policy.options.trusts_clock or placed.paused_for is WorkKind.CAMPAIGN
        if is_known and not (
            policy.is_left_alone(placed) or calendar.must_stay_paused(now, placed)
        ):
            now.update(placed.resumed)
            resumed.append(placed.resumed)
            found.made.append(Decision(placed.name, Reason.RESUMPTION, "its maintenance is over"))
    return resumed


def take_for_service(now: Occupancy, policy: Policy) -> None:
    """Paused slices have their cubes serviced first, the highest priority first of all."""
    busy: set[Address] = set()
    urgency: dict[Address, tuple[int, object]] = {}
    for placed in now.slices.values() if now.due else ():
        cubes = [(placed.pod, cube) for cube in placed.held]
        if placed.paused_for is WorkKind.CAMPAIGN:
            urgency |= dict.fromkeys(cubes, (-placed.request.priority, natural(placed.name)))
        else:
            busy.update(cubes)
    for campaign in now.fleet.campaigns:
        due = [cube for cube in campaign.cubes if now.due[cube] is campaign]
        empty = [
            c for c in due if c not in busy and c not in now.servicing and _is_ours(now, c, policy)
        ]
        empty.sort(key=lambda cube: (cube not in urgency, urgency.get(cube)))
        room = max(0, campaign.at_once - sum(cube in now.servicing for cube in due))
        now.servicing = now.servicing | dict.fromkeys(empty[:room], now.time)
    calendar.shut_cubes(now)


def _is_ours(now: Occupancy, cube: Address, policy: Policy) -> bool:
    return cube[0] not in policy.options.frozen and not now.is_anothers(cube)


def claims_to_vacate(
    now: Occupancy, policy: Policy, plans: Iterable[CampaignPlan]
) -> Iterator[Claim]:
    """A paused slice has one too, as it runs again at once if other cubes come free."""
    windows = calendar.closing(now)
    work: dict[str, Window | Campaign] = {}
    for placed in now.slices.values() if windows else ():
        if window := next((w for w in windows if calendar.is_hit(now, placed, w)), None):
            work[placed.name] = window
    for plan in plans:
        for placed in (placed for tenancy in plan.to_stop_now() for placed in tenancy.slices):
            work[placed.name] = plan.campaign
    for name, its in work.items():
        if not policy.is_left_alone(placed := now.slices[name]):
            yield Claim(ClaimKind.VACATE, placed.request, name, work=its)


def vacate(found: Decisions, claim: Claim) -> None:
    now, work = found.occupancy, claim.work
    placed = now.slices.get(claim.member)
    if not (placed and work):
        return
    cubes = calendar.cubes_in(work, placed)
    if not (cubes or (isinstance(work, Window) and calendar.is_hit(now, placed, work))):
        return
    cause = _cause(placed, cubes, work)
    if None in placed.cubes:
        mending.drop_cubes(now, placed.name, cubes)
        found.made.append(Decision(placed.name, Reason.FAILURE, cause))
    elif cubes and _moved(now, placed, work):
        reason = Reason.RESUMPTION if placed.paused_for else Reason.MAINTENANCE
        now.update(now.slices[placed.name].resumed)
        found.made.append(
            Decision(placed.name, reason, f"{cause}; {mending.new_place(now, placed)}")
        )
    elif isinstance(work, Campaign) or not placed.paused_for:
        is_window = isinstance(work, Window)
        now.update(replace(placed, paused_for=WorkKind.WINDOW if is_window else WorkKind.CAMPAIGN))
        until = when(work.end) if isinstance(work, Window) else "they are marked serviced"
        if not placed.paused_for:
            cause += f"; it keeps its cubes, and is paused until {until}"
            found.made.append(Decision(placed.name, Reason.PAUSE, cause))


def _cause(placed: Slice, cubes: list[str], work: Window | Campaign) -> str:
    parts = listed((f"{placed.pod}/{cube}" for cube in cubes), 3) or work.name
    if isinstance(work, Window):
        cause = f"maintenance of {parts} from {when(work.start)}"
    else:
        cause = f"maintenance of {parts} by {when(work.deadline)}"
    return cause + f" ({work.note})" * bool(work.note)


def _moved(now: Occupancy, placed: Slice, work: Window | Campaign) -> bool:
    """Onto cubes with no maintenance to come, or else onto those whose own is much later."""
    horizon = work.end if isinstance(work, Window) else work.deadline
    for too_soon in (None, horizon):
        with now.keeping(HOLDER, _marked(now, placed, too_soon)):
            if _leaves(now, placed, too_soon, spares=True):
                return True
    return False


def leave_marked_cubes(found: Decisions, names: Collection[str], *, are_new: bool) -> None:
    """Slices that start or restart anyway leave all their cubes that have maintenance to come."""
    now, alike = found.occupancy, defaultdict(list)
    if not (now.due or now.fleet.windows):
        return
    for placed in filter(None, map(now.slices.get, sorted(names, key=natural))):
        if (
            None not in placed.cubes
            and not placed.paused_for
            and any(map(_is_marked(now, placed, None), placed.held))
        ):
            alike[_needs_every_switch(placed)].append(placed)
    for slices in alike.values():
        with now.keeping(HOLDER, _marked(now, slices[0], None)):
            for placed in sorted(slices, key=lambda placed: -placed.request.priority):
                if _leaves(now, placed, None, spares=not are_new) and not are_new:
                    _amend_last_decision(found, placed)


def _amend_last_decision(found: Decisions, was: Slice) -> None:
    index, last = next(
        (i, d) for i, d in reversed(list(enumerate(found.made))) if d.name == was.name
    )
    causes = [part for part in last.cause.split("; ") if not part.startswith(mending.PLACE_WORDS)]
    causes += ["it also leaves cubes that have maintenance to come"]
    cubes = listed(found.occupancy.slices[was.name].held, 4)
    where = f"now on {cubes} in {found.occupancy.slices[was.name].pod}"
    found.made[index] = last._replace(cause="; ".join([*causes, where]))


def _leaves(now: Occupancy, placed: Slice, horizon: float | None, *, spares: bool) -> bool:
    leaving = list(filter(_is_marked(now, placed, horizon), placed.held))
    in_place = mending.runs_in_its_pod(now, placed) and mending.repair_in_place(
        now, placed.name, leaving, spares=spares
    )
    return in_place or mending.move_whole(now, placed.name, spares=spares)


def _needs_every_switch(placed: Slice) -> bool:
    return placed.shape.is_whole_cubes and not placed.request.resilient


def _is_marked(
    now: Occupancy, placed: Slice, horizon: float | None, pod: str | None = None
) -> Callable[[str], bool]:
    """Whether a cube has maintenance for such a slice, by some time or ever."""
    pod = pod or placed.pod
    times = now.spaces[pod].maintenance_at
    windows = now.fleet.windows if _needs_every_switch(placed) else ()
    coming = (w for w in windows if w.end > now.time and (horizon is None or w.start <= horizon))
    if any(its == pod for window in coming for its, _ in window.switches):
        return lambda _: True
    return lambda cube: cube in times and (horizon is None or times[cube] <= horizon)


def _marked(now: Occupancy, placed: Slice, horizon: float | None) -> Mapping[str, Chips]:
    return {
        pod: [
            (cube, WHOLE_CUBE)
            for cube in filter(_is_marked(now, placed, horizon, pod), space.order)
        ]
        for pod, space in now.spaces.items()
    }


def cubes_kept_idle(plans: Iterable[CampaignPlan]) -> Mapping[str, Chips]:
    """Once a campaign presses, a new slice on a due cube would only be stopped again."""
    kept = defaultdict(list)
    for pod, cube in (cube for plan in plans if plan.is_pressing for cube in plan.due):
        kept[pod].append((cube, WHOLE_CUBE))
    return kept


def with_kept_cubes_shut(now: Occupancy) -> Occupancy:
    """The fleet as a new request finds it."""
    plans = [CampaignPlan(now, campaign, Policy()) for campaign in now.fleet.campaigns]
    if kept := cubes_kept_idle(plans):
        now = now.copy()
    for pod, cubes in kept.items():
        now.spaces[pod].shut_only(now.spaces[pod].shut | {cube for cube, _ in cubes})
    return now
