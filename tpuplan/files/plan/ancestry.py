"""The changes that led to a plan, and what they did to each slice."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tpuplan.files.plan.history_changes import read_change
from tpuplan.model.history import EventKind
from tpuplan.model.plan import Plan, Slice
from tpuplan.model.problem import TpuplanError
from tpuplan.results.history import Entry, LoggedEvent
from tpuplan.text.names import fold

_ARRIVALS = EventKind.PLACED, EventKind.ADOPTED
PLACINGS = *_ARRIVALS, EventKind.REPAIRED, EventKind.MOVED, EventKind.REPLACED, EventKind.RESUMED


@dataclass(eq=False)
class Link:
    """One change. With no entry, it stands for a plan whose past is not in the history."""

    id: str
    digest: str  # of the plan that it made
    parent: "Link | None" = field(default=None, repr=False)
    events: list[LoggedEvent] = field(default_factory=list)
    entry: Entry | None = None
    lines: set[tuple[int, str]] = field(default_factory=set)  # the serial and time of each
    depth: int = field(init=False)  # how many lead up to it, even if some are no longer kept

    def __post_init__(self) -> None:
        self.depth = self.parent.depth + 1 if self.parent else 1

    @property
    def is_fresh(self) -> bool:
        return bool(self.entry and self.entry.data.get("fresh") is True)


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
        found = [place for place, event in events if place <= end and event.event in PLACINGS]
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
        found: list[dict[str, Slice | None]] = []
        with suppress(TpuplanError):  # a line that was edited ends what can be told
            for link in reversed(self.links):
                if link.entry is None or link.depth != self.head.depth - len(found):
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
        places = (p for p, link in enumerate(self.links) if link.is_fresh)
        return max(places, default=-1)
