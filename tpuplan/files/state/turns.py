"""What `sync` keeps in the state: its last turn, and the file that pauses it."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tpuplan.files.writing.atomic import write_file
from tpuplan.model.problem import Problem, errors_in

PAUSED, TURN = "PAUSED", "sync.json"
_MOST_BLOCKERS = 200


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
    except (OSError, ValueError, KeyError, TypeError):
        return None


def record_turn(folder: Path, blockers: Sequence[Problem], waiting: Sequence[str]) -> None:
    now, before = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), last_turn(folder) or {}
    keys = "code", "severity", "message", "pod", "slice"
    data = {
        "format": "tpuplan/sync/v1",
        "last_turn": now,
        "last_success": before.get("last_success") if errors_in(blockers) else now,
        "paused": is_paused(folder),
        "blockers": [
            {key: getattr(problem, key) for key in keys} | {"message": str(problem)}
            for problem in blockers[:_MOST_BLOCKERS]
        ],
        "waiting": list(waiting),
    }
    write_file(folder / TURN, json.dumps(data, indent=2) + "\n")
