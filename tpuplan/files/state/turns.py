"""What `sync` keeps in the state: its last turn, and the file that pauses it."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from tpuplan.files.writing.atomic import write_file
from tpuplan.results.turn import Turn
from tpuplan.text.times import moment_text, parse_moment

PAUSED, TURN = "PAUSED", "sync.json"
_MOST_ENTRIES = 200


def is_paused(folder: Path) -> bool:
    return (folder / PAUSED).exists()


def has_run(folder: Path) -> bool:
    return (folder / TURN).exists()


def pause(folder: Path, why: str) -> None:
    write_file(folder / PAUSED, f"{why}\n")


def resume(folder: Path) -> None:
    (folder / PAUSED).unlink(missing_ok=True)


def last_turn(folder: Path) -> dict[str, Any] | None:
    """It is only a report, so one that is damaged counts as none."""
    try:
        data = json.loads((folder / TURN).read_bytes())
        blockers = [{**entry, "message": str(entry["message"])} for entry in data["blockers"]]
        times = {key: data[key] for key in ("last_turn", "last_success")}
        return {**data, **times, "paused": is_paused(folder), "blockers": blockers}
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None


def last_success(folder: Path) -> float:
    """Zero if there was none."""
    with suppress(ValueError):
        return parse_moment(str((last_turn(folder) or {}).get("last_success")))
    return 0


def record_turn(folder: Path, turn: Turn, seconds: float) -> None:
    now, before = moment_text(seconds), last_turn(folder) or {}
    keys = "code", "severity", "message", "pod", "slice"
    # They stay, or a monitor that looks less often than `sync` turns would miss them.
    earlier, names = before.get("interrupted"), turn.news.interrupted
    interrupted = [e for e in earlier.items() if e[0] not in names] if type(earlier) is dict else []
    data = {
        "format": "tpuplan/sync/v1",
        "last_turn": now,
        "last_success": now if turn.is_in_sync else before.get("last_success"),
        "paused": is_paused(folder),
        "blockers": [
            {key: getattr(problem, key) for key in keys} | {"message": str(problem)}
            for problem in sorted(turn.blockers, key=lambda p: p.severity)[:_MOST_ENTRIES]
        ],
        "waiting": turn.waiting,
        "interrupted": dict(interrupted[-_MOST_ENTRIES:]) | dict.fromkeys(names, now),
    }
    write_file(folder / TURN, json.dumps(data, indent=2) + "\n")
