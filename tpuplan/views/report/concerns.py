"""What needs a person, the most pressing first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tpuplan.results.history import LoggedEvent
from tpuplan.results.report import Condition, Report, Since, Trouble, WaitingRequest
from tpuplan.text.names import natural
from tpuplan.text.words import counted, listed
from tpuplan.views.advice import HINT, TITLE, without_advice
from tpuplan.views.log import entry_heading
from tpuplan.views.report.failed_parts import cause_lines, failure_rows
from tpuplan.views.report.rows import Concern, ConcernRow, Line, link_to, slice_row, terms
from tpuplan.views.timing import standing


def concerns(report: Report) -> list[Concern]:
    causes, rows = cause_lines(report.fleet), defaultdict(list)
    for trouble in sorted(report.troubles.values(), key=_urgency):
        rows[trouble.since or trouble.condition].append(_trouble(trouble, causes))
    unmet = "The plan does not know of this yet. Run", report.status.commands.allocate()
    at_risk = "These keep their cubes for as long as their Slices are alive."
    every = (
        Concern("unmet", "Failed since the plan", "bad", rows[Since.FAILED], *unmet),
        _unproved(report),
        Concern("broken", "Broken", "bad", rows[Condition.BROKEN]),
        _ways_out(report),
        *_last_change(report),
        Concern("mended", "Mended since the plan", "warn", rows[Since.MENDED], *unmet),
        *_live_systems(report),
        *_drains(report),
        *_by_the_clock(report),
        Concern("paused", "Paused", "warn", rows[Condition.PAUSED], "These keep their cubes."),
        *_queue(report),
        Concern("at-risk", "At risk", "warn", rows[Condition.AT_RISK], at_risk),
        Concern("degraded", "Degraded", "warn", rows[Condition.DEGRADED], "These run, but slower."),
        Concern("failed", "Failed parts", "plain", failure_rows(report)),
    )
    return [concern for concern in every if concern.rows or concern.footnotes]


def _urgency(trouble: Trouble) -> tuple[object, ...]:
    """Among equals, those that are nearest to running again come first."""
    placed = trouble.slice
    priority, lacks = placed.request.priority, placed.cubes.count(None)
    return trouble.condition.runs, -priority, lacks, natural(placed.name)


def _ways_out(report: Report) -> Concern:
    status = report.status
    rows = [
        ConcernRow(
            "",
            lines=[Line(way.summary), *(Line(text, is_command=True) for text in way.commands)],
            about=way.about,
        )
        for way in status.advice
    ]
    rest = list(without_advice(status.ways_out, status.commands))
    hint = HINT if len(rows) > 1 else ""
    return Concern("ways-out", TITLE, "good" if rows else "plain", rows, hint, footnotes=rest)


def _trouble(trouble: Trouble, known: Mapping[str, Line]) -> ConcernRow:
    lines = [known.get(cause) or Line(cause) for cause in trouble.causes]
    lines = lines or [Line("what had failed is back")]
    if trouble.since:
        lines[0] = lines[0]._replace(label=trouble.condition)
    if not (trouble.condition.runs or trouble.slice.paused_for):
        lines.append(Line(_outlook(trouble), is_aside=True))
    return slice_row(trouble.slice, lines)


def _outlook(trouble: Trouble) -> str:
    placed, repaired = trouble.slice, trouble.repaired
    if repaired and repaired.pod != placed.pod:
        return f"The next allocate would move it to {repaired.pod}."
    if repaired:
        new = [cube for cube in repaired.held if cube not in placed.held]
        return f"The next allocate would bring it back{f', on {listed(new, 4)}' if new else ''}."
    if None not in placed.cubes and trouble.condition is Condition.BROKEN:
        return "It has all its cubes, and runs again when its links return."
    if None in placed.cubes and placed.shape.is_whole_cubes:
        lacks = f"{placed.cubes.count(None)} of its {counted(len(placed.cubes), 'cube')}"
        return f"It lacks {lacks}, and a plain allocate finds no replacement."
    return "A plain allocate would leave it broken."


def _unproved(report: Report) -> Concern:
    told = {name for name, trouble in report.troubles.items() if trouble.since}
    rows = [ConcernRow("", lines=[Line(p.message)]) for p in report.problems if p.slice not in told]
    advice = "The plan does not hold on this fleet. For each fault's place, run"
    return Concern(
        "problems", "Faults in the plan", "bad", rows, advice, report.status.commands.verify()
    )


def _last_change(report: Report) -> Iterator[Concern]:
    change, slices = report.last_change, {placed.name: placed for placed in report.status.slices}

    def row(event: LoggedEvent) -> ConcernRow:
        lines = [Line(event.cause, label=event.event)]
        if placed := slices.get(event.slice):
            if not (report.condition_of(placed.name).runs or placed.paused_for):
                lines.append(Line("It has gone down again since: repair it first.", is_aside=True))
            return slice_row(placed, lines)
        tags = f"owner {event.owner}" if event.owner else ""
        return ConcernRow(event.slice, link_to(slice=event.slice), tags, lines)

    source = f"By change {entry_heading(change.entry)}" if change.entry else ""
    yield Concern("restarts", "Must restart", "bad", list(map(row, change.restarts)), source)
    yield Concern("stops", "Stopped", "warn", list(map(row, change.stops)), source)


def _live_systems(report: Report) -> Iterator[Concern]:
    pods = [ConcernRow(pod, link_to(pod=pod)) for pod in report.status.not_applied]
    advice = "These pods are not known to match the plan. Run"
    yield Concern(
        "not-applied", "Not yet applied", "warn", pods, advice, report.status.commands.apply()
    )
    if sync := report.status.sync:
        held = ["It is paused."] * sync["paused"]
        held += [b["message"] for b in sync["blockers"] if b.get("severity") != "warning"]
        times = f"Last success {sync['last_success'] or 'never'}, last turn {sync['last_turn']}."
        yield Concern("sync", "Holding up sync", "bad", _sentences(held), times)
    unread = _sentences([problem.message for problem in report.unread])
    if not report.last_change.entry and any(change.remove for change in report.changes):
        unread += _sentences(["No history says which slices the last change restarts or stops."])
    yield Concern("unread", "Could not be read", "warn", unread, "This page does without it.")


def _sentences(texts: Sequence[str]) -> list[ConcernRow]:
    return [ConcernRow("", lines=[Line(text)]) for text in texts]


def _drains(report: Report) -> Iterator[Concern]:
    slices, cubes = {placed.name: placed for placed in report.status.slices}, defaultdict(list)
    for drain in report.status.blocked_drains:
        cubes[drain.slice, drain.reason].append(drain.cube)
    blocked = []
    for (name, reason), its in cubes.items():
        lines = [Line(f"is on the draining {listed(its, 4)}", _cube_link(its[0])), Line(reason)]
        blocked.append(
            slice_row(slices[name], lines) if name in slices else ConcernRow(name, lines=lines)
        )
    yield Concern("drains", "Blocked drains", "warn", blocked)
    pending = [ConcernRow(cube, _cube_link(cube)) for cube in report.status.pending_drains]
    advice = "What runs on these cubes has somewhere to go. To move it, run"
    yield Concern(
        "to-drain", "Still to drain", "warn", pending, advice, report.status.commands.allocate()
    )


def _by_the_clock(report: Report) -> Iterator[Concern]:
    status, advice = report.status, "The time has come for these. Run"
    yield Concern(
        "due",
        "Due now",
        "warn",
        _sentences(status.due_now),
        advice,
        report.status.commands.allocate(),
    )
    threats = [note.message for note in status.maintenance.notes if note.code != "past-window"]
    yield Concern("late", "Maintenance not on time", "bad", _sentences(threats))
    flaky = [
        ConcernRow(
            its.cube,
            _cube_link(its.cube),
            f"{its.failures} failures in a week",
            [Line(its.command, is_command=True)],
        )
        for its in status.flaky
    ]
    yield Concern("flaky", "Cubes that keep failing", "warn", flaky)


def _cube_link(address: str) -> str:
    pod, _, cube = address.partition("/")
    return link_to(pod=pod, cube=cube)


def _queue(report: Report) -> Iterator[Concern]:
    waits = report.waits
    advice = "In order. A start is an estimate, if slices end on time. To try them again, run"
    rows = [_wait(wait, report.status.time) for wait in waits]
    yield Concern(
        "waiting", "Waiting", "warn", rows, advice, report.status.commands.allocate("--queue")
    )
    waiting = {wait.queued.entry.name for wait in waits}
    refused = [
        ConcernRow(entry.name, link_to(slice=entry.name), lines=[Line(entry.reason)])
        for entry in report.plan.unplaced
        if entry.name not in waiting
    ]
    yield Concern("not-replaced", "Not replaced", "warn", refused, "As of their last try.")


def _wait(wait: WaitingRequest, now: int) -> ConcernRow:
    entry = wait.queued.entry
    name, request, reason = entry.name, entry.request, entry.reason
    if not request:
        unknown = "The plan has only its name, so this cannot be checked without its requests file."
        lines = [Line(reason, label="may be out of date"), Line(unknown, is_aside=True)]
        return ConcernRow(name, link_to(slice=name), "", lines)
    lines = [Line(reason)]
    if wait.reason_now:
        lines = [Line(wait.reason_now, label="now"), Line(reason, "", "out of date", is_aside=True)]
    if turn := standing(wait.queued, now):
        lines.append(Line(turn, label="turn"))
    size = f"{request.count} of {request.shape}" if request.count > 1 else request.shape
    return ConcernRow(name, link_to(slice=name), f"{size} · {terms(request)}", lines)
