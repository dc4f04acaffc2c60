"""What planning takes from the history: failures and mends, and when time limits began to count."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tpuplan.files.plan.history_file import HISTORY, read_entries
from tpuplan.model.fault_trace import Outage
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan, by_request
from tpuplan.model.problem import Warn
from tpuplan.results.history import Entry
from tpuplan.text.names import fold, natural
from tpuplan.text.times import parse_moment

_IN_NO_CUBE = "switch", "port"


def with_past(plan: Plan, folder: Path) -> Plan:
    failures: defaultdict[str, list[int]] = defaultdict(list)
    for entry, time in _entries(folder, "parts"):
        parts = (text.partition(" ") for text in entry.parts["failed"])
        cubes = {"/".join(at.split("/")[:2]) for kind, _, at in parts if kind not in _IN_NO_CUBE}
        for cube in cubes:
            failures[fold(cube)].append(time)
    return replace(with_clocks_started(plan, folder), failures=dict(failures))


def with_clocks_started(plan: Plan, folder: Path) -> Plan:
    """A time limit counts from the `apply` that made its slices ready, which the plan predates."""
    if not (waiting := awaiting_start(plan)):
        return plan
    ready: dict[str, int] = {}
    for entry, time in _entries(folder, "started"):
        data = entry.data.get("started")
        if isinstance(data, dict) and data.get("seal") == plan.seal:
            for name in waiting.intersection(map(str, data.get("requests") or ())):
                ready.setdefault(name, max(time, plan.time or 0))
    slices = (
        replace(placed, ends=start + placed.left, left=None)
        if placed.left is not None and (start := ready.get(fold(placed.request.name))) is not None
        else placed
        for placed in plan.slices
    )
    return replace(plan, slices=tuple(slices))


def awaiting_start(plan: Plan) -> set[str]:
    """The folded names of the requests that can run, and whose time limit does not count yet."""
    timed = by_request(placed for placed in plan.slices if placed.left is not None)
    return {
        key
        for key, members in timed.items()
        if sum(placed.can_run for placed in members) >= members[0].request.least
    }


def started_data(fleet: Fleet, plan: Plan, folder: Path, ready: set[str]) -> dict[str, Any]:
    """For the history's line of an `apply` that found these slices ready."""
    started = awaiting_start(with_clocks_started(plan, folder))
    for placed in plan.slices if started else ():
        pod = fleet.pod(placed.pod)
        if placed.can_run and pod and pod.is_controlled and placed.name not in ready:
            started.discard(fold(placed.request.name))
    return {"started": {"seal": plan.seal, "requests": sorted(started)}} if started else {}


def parts_data(down: Mapping[str, frozenset[str]], folder: Path, *, starts: bool) -> dict[str, Any]:
    """How the failed parts of some pods differ from those that the history knows of.

    Where it has never recorded any, nothing tells what is new, and only `starts` begins the record.
    """
    known, is_recorded = set[str](), False
    for entry, _ in _entries(folder, "parts") if down else ():
        known = known.difference(entry.parts["mended"]).union(entry.parts["failed"])
        is_recorded = True
    pods, now = set(map(fold, down)), frozenset[str]().union(*down.values())
    mended = (part for part in known - now if fold(part.partition(" ")[2].split("/")[0]) in pods)
    parts = {"failed": sorted(now - known, key=natural), "mended": sorted(mended, key=natural)}
    is_news = any(parts.values()) if is_recorded else starts and bool(down)
    return {"parts": {key: its for key, its in parts.items() if its}} if is_news else {}


def recorded_outages(folder: Path, warn: Warn) -> tuple[list[Outage], float]:
    """From the first line that records parts to the last line of all; and that length."""
    outages, since, times = list[Outage](), dict[str, float](), list[int]()
    for entry in read_entries(folder / HISTORY, warn):
        if times or "parts" in entry.data:
            with suppress(ValueError):  # it was edited
                times.append(max([parse_moment(entry.time), *times[-1:]]))
                now = times[-1] - times[0]
                mended = (part for part in entry.parts["mended"] if part in since)
                outages += (Outage(since.pop(part), now, part) for part in mended)
                since = dict.fromkeys(entry.parts["failed"], now) | since
    length = times[-1] - times[0] if times else 0
    outages += (Outage(start, length, part) for part, start in since.items())
    return [its._replace(node=its.node.replace(" ", "=", 1)) for its in outages], length


def last_change_time(plan: Plan) -> int:
    """A plan with no time limit and no maintenance does not hold it."""
    if plan.time is not None or not plan.folder:
        return plan.time or 0
    return max((time for _, time in _entries(Path(plan.folder), "to")), default=0)


def _entries(folder: Path, key: str) -> Iterator[tuple[Entry, int]]:
    if (folder / HISTORY).is_file():
        for entry in read_entries(folder / HISTORY, lambda _: None, having=key):
            try:
                yield entry, parse_moment(entry.time)
            except ValueError:  # it was edited
                continue
