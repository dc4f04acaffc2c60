"""The changes that led to a plan, chained by their meaning as git chains its commits."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from tpuplan.files.plan.history_changes import is_plan_change, read_change
from tpuplan.files.plan.history_file import HISTORY, read_entries
from tpuplan.model.circuit import Changes
from tpuplan.model.history import EventKind
from tpuplan.model.plan import Plan, Slice
from tpuplan.model.problem import TpuplanError
from tpuplan.results.history import Entry, LoggedEvent
from tpuplan.text.names import fold

_ARRIVALS = EventKind.PLACED, EventKind.ADOPTED
_PLACINGS = *_ARRIVALS, EventKind.REPAIRED, EventKind.MOVED, EventKind.REPLACED, EventKind.RESUMED


@dataclass(eq=False)
class Link:
    """One change. With no entry, it stands for a plan whose past is not in the history."""

    id: str
    digest: str  # of the plan that it made
    parent: "Link | None" = field(default=None, repr=False)
    events: list[LoggedEvent] = field(default_factory=list)
    entry: Entry | None = None
    lines: set[tuple[int, str]] = field(default_factory=set)  # the serial and time of each


class LastApply(NamedTuple):
    link: Link
    foreign: str | None  # a digest of the foreign circuits that it left alone


class Ancestry:
    def __init__(self, plan: Plan, head: Link, applies: dict[str, LastApply], path: Path) -> None:
        self.plan, self.head, self._applies, self._path = plan, head, applies, path
        self.links = [head]
        while parent := self.links[-1].parent:
            self.links.append(parent)
        self.links.reverse()
        self.places = {link.id: place for place, link in enumerate(self.links)}

    def last_apply(self, pod: str) -> LastApply | None:
        return self._applies.get(fold(pod))

    def placed_by(self, name: str, until: Link | None = None) -> str:
        """The change that put a slice where it is, or where it was after another change."""
        end = self.places[(until or self.head).id]
        events = self._events.get(fold(name), ())
        found = [place for place, event in events if place <= end and event.event in _PLACINGS]
        return self.links[max(found, default=0)].id

    def events_of(self, name: str) -> list[LoggedEvent]:
        return [event for _, event in self._events.get(fold(name), ())]

    def events_since(self, name: str, placed_by: str | None) -> list[LoggedEvent]:
        """What has happened to a slice after the change that placed it, oldest first.

        If that change is not known, all that has happened to its name counts, but for arrivals.
        """
        start = self.places.get(placed_by or "", -1)
        events = self._events.get(fold(name), ())
        found = [e for place, e in events if place > start and e.event not in _ARRIVALS]
        # A plan that starts over may not have been able to read what it replaced.
        if not found and self._last_fresh > start:
            return [LoggedEvent(name, EventKind.RELEASED, "--fresh starts over", None)]
        return found

    def slices_after(self, link: Link) -> list[Slice] | None:
        """The slices of an earlier plan, if the history reaches back to it whole."""
        later = len(self.links) - 1 - self.places.get(link.id, -1)
        if later > len(self._undone) or link.id not in self.places:
            return None
        slices: dict[str, Slice | None] = {placed.name: placed for placed in self.plan.slices}
        for before in self._undone[:later]:
            slices |= before
        return list(filter(None, slices.values()))

    @cached_property
    def former(self) -> list[Slice]:
        """Each slice as it stood before each event, newest first."""
        return [placed for before in self._undone for placed in before.values() if placed]

    @cached_property
    def _undone(self) -> list[dict[str, Slice | None]]:
        found = []
        with suppress(TpuplanError):  # a line that was edited ends what can be told
            for link in reversed(self.links):
                if link.entry is None:
                    break
                found.append(read_change(link.entry, self._path).before)
        return found

    @cached_property
    def _events(self) -> dict[str, list[tuple[int, LoggedEvent]]]:
        events = defaultdict(list)
        for place, link in enumerate(self.links):
            for event in link.events:
                events[fold(event.slice)].append((place, event))
        return events

    @cached_property
    def _last_fresh(self) -> int:
        places = (p for p, link in enumerate(self.links) if link.entry and _is_fresh(link.entry))
        return max(places, default=-1)


def read_ancestry(
    folder: Path,
    plan: Plan,
    changes: Changes | None,
    *,
    is_rehearsal: bool,
    unwritten: dict[str, Any] | None = None,
) -> Ancestry:
    """`unwritten` is the line of the change that makes `plan`, if that is not yet saved."""
    path = folder / HISTORY
    entries = list(read_entries(path, lambda _: None)) if path.exists() else []
    entries += [Entry(0, "", "", "", unwritten)] if unwritten else []
    latest: dict[str, Link] = {}  # by digest, as a plan can come round again
    applies: dict[str, LastApply] = {}
    last = None
    for entry in entries:
        if is_plan_change(entry):
            parent = _parent(entry, latest, last)
            last = parent if parent and _is_about_waiting(entry) else _link(entry, parent)
            last.lines.add((entry.serial, entry.time))
            latest[last.digest] = last
        elif is_rehearsal == plan.rehearsal:  # or the lines are about other switches
            applies |= _applies(entry, latest)
    digest = str(plan.digest)
    head = latest.get(digest) or _unrecorded(digest)
    if digest not in latest and changes and changes.start:
        head.parent = latest.get(changes.start) or _unrecorded(changes.start)
        head.events = _events_of(changes)
    return Ancestry(plan, head, applies, path)


def _parent(entry: Entry, latest: dict[str, Link], last: Link | None) -> Link | None:
    start = entry.data.get("from")
    if str(start) in latest:
        return latest[str(start)]
    if _is_fresh(entry) or start == "edited":  # these go on from files that no digest names
        return last
    return _unrecorded(str(start)) if start else None


def _link(entry: Entry, parent: Link | None) -> Link:
    """Who made a change, when, and in which words is no part of its meaning."""
    digest, events = str(entry.data["to"]), entry.events
    running = _about_running(entry)
    meaning = [
        parent and parent.id,
        digest,
        sorted((fold(e.slice), e.event, str(e.owner)) for e in events if e.slice in running),
    ]
    return Link(_id(meaning), digest, parent, events, entry)


def _is_about_waiting(entry: Entry) -> bool:
    """No pod was ever given such a change, so a checkout that lacks it is not old."""
    data = entry.data
    is_same_plan = data.get("from") == data["to"] and not _is_fresh(entry)
    return is_same_plan and not (data.get("terms_before") or _about_running(entry))


def _about_running(entry: Entry) -> set[str]:
    """The names in its events, but for those of requests that only stopped waiting."""
    return {
        event.slice
        for event, written in zip(entry.events, entry.data["events"], strict=True)
        if event.event not in (EventKind.RELEASED, EventKind.FINISHED) or "before" in written
    }


def _unrecorded(digest: str) -> Link:
    return Link(_id(digest), digest)


def _events_of(changes: Changes) -> list[LoggedEvent]:
    """changes.yaml tells of the last change, even where the history does not."""
    losing = {circuit.slice for change in changes.switches for circuit in change.remove}
    kinds = dict.fromkeys(losing, EventKind.DEGRADED)
    kinds |= dict.fromkeys(changes.stopped, EventKind.MOVED)
    return [LoggedEvent(name, kinds[name], "changes.yaml says so", None) for name in sorted(kinds)]


def _applies(entry: Entry, latest: dict[str, Link]) -> dict[str, LastApply]:
    try:
        applied = entry.data["applied"]
        link = latest.get(applied["plan"]) or _unrecorded(applied["plan"])
        foreign = applied.get("foreign", {})
        return {fold(pod): LastApply(link, foreign.get(pod)) for pod in applied["pods"]}
    except (KeyError, TypeError, AttributeError):  # another kind of line, or an edited one
        return {}


def _is_fresh(entry: Entry) -> bool:
    return entry.data.get("fresh") is True


def _id(meaning: object) -> str:
    return sha256(json.dumps(meaning).encode()).hexdigest()[:24]
