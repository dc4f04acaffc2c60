"""The history of a plan folder."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from tpuplan.files.paths import PathText
from tpuplan.files.plan.history_file import HISTORY, read_entries
from tpuplan.files.writing import atomic
from tpuplan.model.problem import Problem, refusal, refusing
from tpuplan.results.history import Entry, Log
from tpuplan.text.dates import parse_past_moment
from tpuplan.text.names import fold
from tpuplan.text.times import moment_text

_NAMED = {"events": "slice", "waits": "name", "notes": "slice"}


def log(folder: PathText, *, slice: str | None = None, since: str | datetime | None = None) -> Log:
    """The changes, oldest first. `since` is a time in UTC, or a duration back from now."""
    path = Path(folder)
    if not path.is_dir():
        raise refusal("no-plan", "there is no such folder; name the plan's folder", path)
    atomic.finish_earlier_change(path)
    problems: list[Problem] = []
    entries: Iterable[Entry] = read_entries(path / HISTORY, problems.append)
    if since is not None:
        with refusing("--since"):
            start = parse_past_moment(since, datetime.now(UTC)) if isinstance(since, str) else since
        first = moment_text(max(0, start.replace(tzinfo=start.tzinfo or UTC).timestamp()))
        entries = (entry for entry in entries if entry.time >= first)
    if slice is not None:
        entries = filter(None, (_about(entry, fold(slice)) for entry in entries))
    return Log(tuple(entries), tuple(problems))


def _about(entry: Entry, name: str) -> Entry | None:
    """The entry with only what concerns a slice or a gang, if anything does."""

    def is_meant(other: object) -> bool:
        return name in (key := fold(str(other or "")), key.partition("/")[0])

    def those(key: str, name_key: str) -> list[dict[str, object]]:
        items = entry.data.get(key)
        items = items if isinstance(items, list) else []
        return [item for item in items if isinstance(item, dict) and is_meant(item.get(name_key))]

    found = {key: those(key, name_key) for key, name_key in _NAMED.items()}
    return (
        replace(
            entry,
            data=entry.data | found | {"parts": {}}
            if "parts" in entry.data
            else entry.data | found,
        )
        if any(found.values())
        else None
    )
