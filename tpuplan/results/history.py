"""The history of a plan folder, as `log` gives it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tpuplan.model.problem import Problem

_VERBS = {"failed": "has failed", "mended": "is mended"}


class LoggedEvent(NamedTuple):
    slice: str
    event: str
    cause: str
    owner: str | None


@dataclass(frozen=True, slots=True)
class Entry:
    serial: int
    time: str  # ISO 8601, in UTC
    user: str
    message: str
    data: dict[str, Any] = field(repr=False)  # the whole line

    @property
    def events(self) -> list[LoggedEvent]:
        return [
            LoggedEvent(event["slice"], event["event"], event["cause"], event.get("owner"))
            for event in self.data["events"]
        ]

    @property
    def waits(self) -> list[tuple[str, str]]:
        """The name and reason of each request that began to wait."""
        return self._pairs("waits", "name", "reason")

    @property
    def owners_of_waits(self) -> dict[str, str]:
        return {name: owner for owner, name in self._pairs("waits", "owner", "name")}

    @property
    def notes(self) -> list[tuple[str, str]]:
        """What changed without an event: the slice, if any, and a sentence."""
        parts = [("", f"{part} {verb}") for key, verb in _VERBS.items() for part in self.parts[key]]
        return self._pairs("notes", "slice", "message") + parts

    @property
    def parts(self) -> dict[str, list[str]]:
        """Those that had `failed` since the line before, and those that were `mended`."""
        parts = self.data.get("parts")
        found = {key: parts.get(key) if isinstance(parts, dict) else None for key in _VERBS}
        return {
            key: list(map(str, its)) if isinstance(its, list) else [] for key, its in found.items()
        }

    def _pairs(self, key: str, first: str, second: str) -> list[tuple[str, str]]:
        items = self.data.get(key)
        items = (
            [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
        )
        return [(str(item.get(first) or ""), str(item.get(second))) for item in items]


@dataclass(frozen=True)
class Log:
    entries: tuple[Entry, ...]  # oldest first
    problems: tuple[Problem, ...]  # a warning for each line that was passed over
