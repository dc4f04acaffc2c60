"""The history's changes, chained by their meaning as git chains its commits."""

import json
import threading
from collections import Counter
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path
from typing import Any

from tpuplan.files.plan.ancestry import PLACINGS, Ancestry, LastApply, Link
from tpuplan.files.plan.history_changes import is_plan_change
from tpuplan.files.plan.history_file import HISTORY, HistoryTail
from tpuplan.model.circuit import Changes
from tpuplan.model.history import EventKind
from tpuplan.model.plan import Plan
from tpuplan.results.history import Entry, LoggedEvent
from tpuplan.text.names import fold

_KEPT_CHANGES, _KEPT_FOR_A_SLICE = 50, 20


class Chain:
    """It reads each line once, so a process that keeps it pays only for what is new."""

    def __init__(self, folder: Path) -> None:
        self.path, self._lock = folder / HISTORY, threading.RLock()
        self.forget()

    def forget(self) -> None:
        with self._lock:
            self._tail, self._last = HistoryTail(self.path), list[Link]()
            self._latest: dict[str, Link] = {}  # by digest, as a plan can come round again
            self._applies: dict[str, LastApply] = {}
            self._added, self.is_trimmed = 0, False

    def ancestry(
        self,
        plan: Plan,
        changes: Changes | None,
        *,
        is_rehearsal: bool,
        unwritten: dict[str, Any] | None = None,
    ) -> Ancestry:
        """`unwritten` is the line of the change that makes `plan`, if that is not yet saved."""
        with self._lock:
            self._catch_up()
            digest = str(plan.digest)
            head = (
                self._link_of(Entry(0, "", "", "", unwritten))
                if unwritten
                else self._latest.get(digest)
            )
            if head is None:
                start = changes.start if changes else None
                parent = (self._latest.get(start) or _unrecorded(start)) if start else None
                head = _unrecorded(digest, parent)
                head.events = _events_of(changes) if changes and start else []
            # A rehearsal's lines are about other switches.
            applies = dict(self._applies) if is_rehearsal == plan.rehearsal else {}
            return Ancestry(plan, head, applies, self.path)

    @property
    def is_worth_trimming(self) -> bool:
        return self._added > _KEPT_CHANGES

    def trim(self, ids: Collection[str], names: Collection[str]) -> None:
        """Keeps the latest changes, those with these ids, and what explains these slices."""
        with self._lock:
            needed = {*ids, *(applied.link.id for applied in self._applies.values())}
            seen, unplaced, kept = Counter[str](), set(names), list[Link]()
            link, has_fresh = self._last[0], False
            while link.parent:
                its = {fold(event.slice) for event in link.events}.intersection(names)
                places = {fold(e.slice) for e in link.events if e.event in PLACINGS} & unplaced
                seen.update(its)
                is_recent = len(kept) < _KEPT_CHANGES or any(
                    seen[n] <= _KEPT_FOR_A_SLICE for n in its
                )
                if is_recent or places or link.id in needed or (link.is_fresh and not has_fresh):
                    kept.append(link)
                unplaced, has_fresh, link = (
                    unplaced - places,
                    has_fresh or link.is_fresh,
                    link.parent,
                )
            for newer, older in zip(kept, [*kept[1:], link], strict=False):
                newer.parent = older
            self._latest = {its.digest: its for its in (link, *reversed(kept))}
            self._added, self.is_trimmed = 0, True

    def _catch_up(self) -> None:
        if self._tail.is_rewritten():
            self.forget()
        for entry in self._tail.new_entries():
            if is_plan_change(entry):
                link = self._link_of(entry)
                link.lines.add((entry.serial, entry.time))
                self._added += link not in self._last
                self._latest[link.digest], self._last = link, [link]
            else:
                self._applies |= _applies(entry, self._latest)

    def _link_of(self, entry: Entry) -> Link:
        """Who made a change, when, and in which words is no part of its meaning."""
        parent, running = self._parent(entry), _about_running(entry)
        digest, events, data = str(entry.data["to"]), entry.events, entry.data
        # No pod was ever given a change of the queue alone, so a checkout that lacks it is not old.
        is_same_plan = data.get("from") == data["to"] and data.get("fresh") is not True
        if parent and is_same_plan and not (data.get("terms_before") or running):
            return parent
        meaning = [
            parent and parent.id,
            digest,
            sorted((fold(e.slice), e.event, str(e.owner)) for e in events if e.slice in running),
        ]
        return Link(_id(meaning), digest, parent, events, entry)

    def _parent(self, entry: Entry) -> Link | None:
        start = entry.data.get("from")
        if str(start) in self._latest:
            return self._latest[str(start)]
        # These go on from files that no digest names.
        if entry.data.get("fresh") is True or start == "edited":
            return next(iter(self._last), None)
        return _unrecorded(str(start)) if start else None


def _about_running(entry: Entry) -> set[str]:
    """The names in its events, but for those of requests that only stopped waiting."""
    return {
        event.slice
        for event, written in zip(entry.events, entry.data["events"], strict=True)
        if event.event not in (EventKind.RELEASED, EventKind.FINISHED) or "before" in written
    }


def _unrecorded(digest: str, parent: Link | None = None) -> Link:
    return Link(_id(digest), digest, parent)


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


def _id(meaning: object) -> str:
    return sha256(json.dumps(meaning).encode()).hexdigest()[:24]
