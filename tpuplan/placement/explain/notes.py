"""What an operator should know of a placement, beside what waits."""

import shlex
from collections.abc import Iterable, Iterator, Sequence

from tpuplan.model.fleet import Fleet
from tpuplan.model.history import Event, EventKind
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan, Slice, SliceState, SolverReport, Unplaced, by_request
from tpuplan.model.request import Request
from tpuplan.placement.claims import ClaimKind
from tpuplan.placement.decisions import Decisions, Hindrance, Reason, Refusal
from tpuplan.placement.greedy.mending import fewest_to_repair, runs_in_its_pod
from tpuplan.placement.inventory.diagnose import causes_of_loss, diagnose, reasons_to_leave
from tpuplan.placement.inventory.eligibility import standing_exclusion
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.results.allocation import RepairReport
from tpuplan.results.note import Note
from tpuplan.text.names import natural
from tpuplan.text.times import when
from tpuplan.text.units import MINUTE
from tpuplan.text.words import counted, listed, owned


def spelling_notes(requests: Sequence[Request]) -> Iterator[Note]:
    for written, shape in sorted({(r.written_as, r.shape) for r in requests if r.written_as}):
        yield Note("shape", f"{written} is taken as {shape}")


def wiring_notes(fleet: Fleet, slices: Sequence[Slice]) -> Iterator[Note]:
    if names := dict.fromkeys(s.request.name for s in slices if not s.topology.has_axes):
        message = f"with no axes, and in need of hardware that loads routes: {listed(names, 4)}"
        yield Note("synthesized", message)
    for placed in (placed for placed in slices if placed.topology.has_axes):
        pod, topology = fleet.pod(placed.pod), placed.topology
        if topology.needs_routing_support:
            message = (
                f"{placed.name} has the {topology.offsets_key} {topology.offsets}, "
                "which is not a standard one and needs routing support"
            )
            yield Note("nonstandard-twist", message, placed.name)
        elif not topology.is_plain and pod and pod.generation.twist_offered is None:
            message = f"{placed.name} is twisted, which is not documented for {pod.generation.name}"
            yield Note("undocumented-twist", message, placed.name)


def repair_notes(
    found: Decisions, slices: Sequence[Slice], healing: Sequence[Slice]
) -> Iterator[Note]:
    """Why each broken slice is so, why each that should move has not, and who took spares."""
    staying = {r.claim.member: r for r in found.refusals if r.claim.kind is ClaimKind.LEAVE}
    untouched = {placed.name for placed in healing} - {decision.name for decision in found.made}
    spares = {d.name: d.spares_taken for d in found.made if d.spares_taken}
    for placed in sorted(slices, key=lambda placed: placed.state is not SliceState.BROKEN):
        name, who = placed.name, owned(placed.name, placed.request.owner)
        if placed.state is SliceState.BROKEN:
            yield Note("broken", f"{who} is broken{_plight(found, placed)}", name)
        elif refusal := staying.get(name):
            yield _why_it_stays(found.occupancy, placed, refusal)
        elif name in untouched:
            yield Note("unchanged", f"{name} has nothing to heal; --heal leaves it", name)
        if taken := spares.get(name):
            space = found.occupancy.spaces[placed.pod]
            left = f"{space.pod.spares - space.spares_lacking} of its {space.pod.spares}"
            message = f"moving {name} took {counted(taken, 'spare')}; {placed.pod} has {left} left"
            yield Note("took-spares", message, name)


def _why_it_stays(now: Occupancy, placed: Slice, refusal: Refusal) -> Note:
    name, who = placed.name, owned(placed.name, placed.request.owner)
    if refusal.hindrance is Hindrance.PROTECTION:
        return Note("protected", f"{who} is protected, so the drain passes it over", name)
    causes = reasons_to_leave(now.spaces[placed.pod].pod, now.ours, placed, refusal.claim.heals)
    if refusal.hindrance is Hindrance.STOP_LIMIT:
        return Note("stays", f"{who} moves once its stop is allowed: {listed(causes, 3)}", name)
    return Note("stays", f"{who} runs on, with nowhere better to go: {listed(causes, 3)}", name)


def risk_notes(occupancy: Occupancy) -> Iterator[Note]:
    for placed in sorted(occupancy.slices.values(), key=lambda placed: natural(placed.name)):
        pod = occupancy.spaces[placed.pod].pod
        if pod.slices and (causes := diagnose(pod, occupancy.ours, placed).at_risk.values()):
            who = owned(placed.name, placed.request.owner)
            message = f"{who} is at risk: {listed(causes, 3)}; it stays while its Slice is alive"
            yield Note("at-risk", message, placed.name)


def _plight(found: Decisions, placed: Slice) -> str:
    now = found.occupancy
    pod, request = now.spaces[placed.pod].pod, placed.request
    if None not in placed.cubes:
        down = listed((f"{pod.name}/{switch}" for switch in pod.switches_down), 4)
        heal = f"--heal {shlex.quote(placed.name)} moves it to another pod that has room"
        if request.resilient:
            return f": {down} down, and that cuts it in parts. Mend a switch; or {heal}"
        return (
            f": {down} down, and it is not resilient. It runs again when the switch returns, or "
            f"at once, degraded, with `resilient: true`; or {heal}"
        )
    lost = counted(placed.cubes.count(None), "cube") if placed.shape.is_whole_cubes else "a block"
    causes, others = causes_of_loss(pod, now.ours, placed), fewest_to_repair(now, request) - 1
    lack = (
        f"and its gang runs only if {counted(others, 'more member')} can be repaired too"
        if others > 0
        else "and no other pod can take it whole"
    )
    why = f" ({listed(causes, 3)})" if causes else ""
    return f"{why}: it needs {lost} in {placed.pod}, {lack}"


def passed_over_notes(names: Iterable[str], options: Options) -> Iterator[Note]:
    flags = ["--preempt"] * options.preempt + ["--max-moves"] * bool(options.max_moves)
    for name in names:
        yield Note("protected", f"{name} is protected, and passed over by {listed(flags)}", name)


def adoption_notes(
    occupancy: Occupancy, events: Sequence[Event], waiting: Sequence[Unplaced]
) -> Iterator[Note]:
    """An adopted slice already runs, so it comes before every priority."""
    adopted = [occupancy.slices[e.slice] for e in events if e.event is EventKind.ADOPTED]
    if not adopted:
        return
    broken = [placed.request for placed in occupancy.slices.values() if None in placed.cubes]
    rivals = [*broken, *(entry.request for entry in waiting if entry.request)]
    rivals.sort(key=lambda request: -request.priority)
    for placed in adopted:
        pod = occupancy.spaces[placed.pod].pod
        ahead = [
            rival.name
            for rival in rivals
            if rival.priority > placed.request.priority
            and not standing_exclusion(rival, pod)
            and rival.shape.cubes <= len(pod.cubes)
        ]
        if ahead:
            message = (
                f"{placed.name} was adopted on {listed(placed.held, 4)} in {pod.name}, ahead of "
                f"higher priorities that wait for cubes there: {listed(dict.fromkeys(ahead), 4)}"
            )
            yield Note("adopted-ahead", message, placed.name)


def partial_gang_notes(slices: Sequence[Slice]) -> Iterator[Note]:
    for members in by_request(s for s in slices if s.request.min_count).values():
        if len(members) < (request := members[0].request).count:
            message = (
                f"{request.name} runs with {len(members):,} of its {request.count:,} members, and "
                "grows when a run with its file or --queue finds room"
            )
            yield Note("partial-gang", message, request.name)


def broken_as_it_was(slices: Sequence[Slice]) -> Iterator[Note]:
    for placed in slices:
        if placed.state is SliceState.BROKEN:
            who = owned(placed.name, placed.request.owner)
            yield Note(
                "broken", f"{who} is broken; `tpuplan allocate` repairs what it can", placed.name
            )


def repair_report(found: Decisions) -> tuple[RepairReport | None, SolverReport | None]:
    """With the highest priority that is in doubt, if any. Neither, if no slice lacks a cube."""
    now = found.occupancy
    if not (broken := {placed.name: placed.request.priority for placed in now.broken()}):
        return None, None
    names = {decision.name for decision in found.by(Reason.REPAIR)} & now.slices.keys()
    running = [now.slices[name] for name in names - broken.keys()]
    chips = [placed.shape.chips for placed in running if runs_in_its_pod(now, placed)]
    # A round names only its first priority in doubt, and those below it are no surer.
    doubts = [
        p for p in found.repairing if p.priority is not None and p.priority >= min(broken.values())
    ]
    doubt = max(doubts, key=lambda proof: proof.priority or 0, default=None)
    return RepairReport(len(chips), sum(chips), len(broken), proved=doubt is None), doubt


def clock_notes(previous: Plan, time: int) -> Iterator[Note]:
    if previous.time is not None and time < previous.time - 10 * MINUTE:
        message = (
            f"the time is {when(time)}, and the last plan was made later, at {when(previous.time)}"
        )
        yield Note("clock", f"{message}; check the clock, or --now")
