"""The history: for a terminal, as JSON, and as Markdown."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from datetime import date

from tpuplan.results.history import Entry, Log
from tpuplan.text.words import counted, owned, printable
from tpuplan.views.problems import problem_data

MOST_ENTRIES = 30
MOST_EVENTS = 20
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#@!$]|:(?=//)|(?<=www)\.")


def log_json(log: Log) -> Iterator[str]:
    """An entry a line, which is many times quicker to write than indented JSON."""
    yield '{\n  "entries": ['
    yield ",".join(f"\n    {json.dumps(entry.data)}" for entry in log.entries)
    yield f'\n  ],\n  "problems": {json.dumps(list(map(problem_data, log.problems)))}\n}}\n'


def log_lines(log: Log, *, everything: bool) -> Iterator[str]:
    entries = log.entries if everything else log.entries[-MOST_ENTRIES:]
    if hidden := len(log.entries) - len(entries):
        yield f"... {counted(hidden, 'earlier change')} (--all, --since or --slice finds them)"
        yield ""
    for entry in entries:
        yield from _wrapped(entry_heading(entry), "", "    ")
        rows = _rows(entry)
        shown = rows if everything else sorted(rows, key=lambda r: r[1] == "placed")[:MOST_EVENTS]
        for name, event, cause in shown:
            yield from _wrapped(f"{name} {event}: {cause}" if event else cause, "  - ", "    ")
        if rest := len(rows) - len(shown):
            yield f"    ... and {rest:,} more (--all shows them)"
    if not entries:
        yield "No change is recorded."


def log_markdown(log: Log) -> Iterator[str]:
    for entry in log.entries:
        yield f"### {_escaped(entry_heading(entry))}\n"
        if rows := _rows(entry):
            yield "| Slice | Event | Cause |\n|---|---|---|"
            yield from (f"| {' | '.join(map(_escaped, row))} |" for row in rows)
            yield ""
    if not log.entries:
        yield "No change is recorded."


def entry_heading(entry: Entry) -> str:
    time = f"{entry.time[:10]} {entry.time[11:19]} UTC"
    message = f": {entry.message}" if entry.message else ""
    return f"{entry.serial}. {_weekday(entry.time)}{time}, by {entry.user}{message}"


def _weekday(time: str) -> str:
    try:
        return _DAYS[date.fromisoformat(time[:10]).weekday()] + " "
    except ValueError:
        return ""


def _rows(entry: Entry) -> Sequence[tuple[str, str, str]]:
    owners = entry.owners_of_waits
    return [
        *((owned(e.slice, e.owner), e.event, e.cause) for e in entry.events),
        *((owned(name, owners[name]), "waits", reason) for name, reason in entry.waits),
        *((name, "", message) for name, message in entry.notes),
    ]


def _wrapped(text: str, first: str, rest: str) -> list[str]:
    if len(first + text) <= 80:
        return [first + text]
    return textwrap.wrap(
        text, 80, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda mark: "\\" + mark[0], printable(text))
