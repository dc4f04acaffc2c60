"""The last line of a turn of `sync`, and the log of one that repeats."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tpuplan.model.problem import Problem, errors_in
from tpuplan.results.turn import Turn
from tpuplan.text.words import counted, listed
from tpuplan.views.changes import changes_data
from tpuplan.views.problems import problem_data

# Every JSON line has these, with at most the entries that are about its own event.
_LISTS = (
    *("events", "stops", "restarts", "released", "unplaced"),
    *("slices", "resources", "stopping", "interrupted", "problems"),
)


class LogLine(NamedTuple):
    kind: str
    message: str
    slice: str | None = None
    entries: dict[str, Any] = {}  # noqa: RUF012

    def data(self, time: str, turn: Turn) -> dict[str, Any]:
        head = {"time": time, "kind": self.kind, "slice": self.slice, "message": self.message}
        verdict = {"ok": turn.ok, "changed": turn.news.changed}
        return head | verdict | {key: self.entries.get(key, []) for key in _LISTS}


class TurnLog:
    """A line for each event. What stays as it was is said once."""

    def __init__(self) -> None:
        self._notes: tuple[str, ...] = ()
        self._planned: set[str] = set()
        self._blockers: set[Problem] = set()
        self._unready: set[str] = set()
        self._is_in_sync = False

    def lines(self, turn: Turn) -> list[LogLine]:
        planned = list(self._of_the_plan(turn)) if turn.seconds is not None else []
        return [*planned, *self._of_the_runs(turn), *self._of_the_verdict(turn)]

    def _of_the_plan(self, turn: Turn) -> Iterator[LogLine]:
        yield from (LogLine("note", note) for note in turn.notes if note not in self._notes)
        for change in turn.fleet_changes or ["refreshed the fleet file"] * turn.refreshed:
            yield LogLine("fleet", change)
        lines = list(_plan_lines(turn))
        yield from (line for line in lines if line.message not in self._planned)
        # A dry run finds the same changes on every turn.
        self._planned = {line.message for line in lines if turn.applied.dry_run}
        self._notes = turn.notes

    def _of_the_runs(self, turn: Turn) -> Iterator[LogLine]:
        news = turn.news
        for r in (report for report in news.resources if report.written):
            did = "let its Pods onto" if r.action == "start" else r.action
            message = f"{r.slice}: {did} Slice {r.name}, as {r.reason}"
            yield LogLine("wrote", message, r.slice, {"resources": [vars(r)]})
        if any(report.written for report in news.switches):
            yield LogLine("wrote", f"wrote to {news.written}", None, {"stopping": news.stopping})
        for report in news.slices:
            if report.ready and (report.touched or report.name in self._unready):
                yield LogLine(
                    "ready", f"{report.name} is ready", report.name, {"slices": [vars(report)]}
                )
            (self._unready.discard if report.ready else self._unready.add)(report.name)
        if turn.allocation:
            self._unready &= {placed.name for placed in turn.allocation.plan.slices}

    def _of_the_verdict(self, turn: Turn) -> Iterator[LogLine]:
        for p in (problem for problem in turn.blockers if problem not in self._blockers):
            interrupted = [p.slice] * (p.code == "slice-interrupted")
            entries = {"problems": [problem_data(p)], "interrupted": interrupted}
            yield LogLine("blocker", f"{p.severity}: {p} [{p.code}]", p.slice, entries)
        self._blockers = {p for p in turn.blockers if p.code != "slice-interrupted"}
        if turn.is_in_sync and not self._is_in_sync:
            yield LogLine("in-sync", "in sync")
        if errors_in(turn.blockers) or not turn.is_under_way:
            self._is_in_sync = turn.is_in_sync


def _plan_lines(turn: Turn) -> Iterator[LogLine]:
    if not (allocation := turn.allocation):
        return
    data = changes_data(allocation) if allocation.events or allocation.restarts else {}
    stops, restarts = ({e["name"]: [e] for e in data.get(key, ())} for key in ("stops", "restarts"))
    for event in data.get("events", ()):
        name = event["slice"]
        entries = {
            "events": [event],
            "stops": stops.get(name, []),
            "restarts": restarts.pop(name, []),
        }
        entries["released"] = [name] * (name in allocation.released)
        yield LogLine("plan", f"{name} {event['event']}: {event['cause']}", name, entries)
    for name, its in restarts.items() if turn.refreshed or allocation.changed else ():
        yield LogLine("plan", f"{name} restarts: {its[0]['cause']}", name, {"restarts": its})
    waited = {u.name for u in allocation.previous.waiting} if allocation.previous else set()
    for entry in (entry for entry in allocation.plan.waiting if entry.name not in waited):
        unplaced = {"unplaced": [{"name": entry.name, "reason": entry.reason}]}
        yield LogLine("plan", f"{entry.name} waits: {entry.reason}", entry.name, unplaced)


def last_line(turn: Turn) -> str:
    if not turn.ok:
        errors = counted(len(errors_in(turn.blockers)), "blocker")
        return f"Not in sync: {errors}."
    if turn.applied.dry_run:
        return "This was a dry run, and nothing would hold it up."
    buts = [counted(len(turn.broken), "slice is broken", "slices are broken")] * bool(turn.broken)
    buts += [counted(len(turn.waiting), "request waits", "requests wait")] * bool(turn.waiting)
    return f"In sync, but {listed(buts)}." if buts else "In sync."
