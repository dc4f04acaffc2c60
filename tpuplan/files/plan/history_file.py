"""history.jsonl: a line for each change. Lines are only ever added."""

import getpass
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tpuplan.model.problem import Problem, Warn, refusal
from tpuplan.results.history import Entry
from tpuplan.text.times import moment_text

HISTORY = Path("history.jsonl")
_SERIAL = re.compile(rb'(?m)^\{"serial": ?([0-9]{1,18})')
_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}")


def next_line(path: Path, message: str, body: dict[str, Any], time: float) -> bytes:
    """The bytes to add to the file. Only its end is read, however long it has grown."""
    serial, is_torn = _last_serial(path)
    head = {"serial": serial + 1, "time": moment_text(time), "user": _user(), "message": message}
    return b"\n" * is_torn + json.dumps(head | body).encode() + b"\n"


def read_entries(path: Path, warn: Warn, *, having: str = "") -> Iterator[Entry]:
    """`having` passes over the lines that lack a key, without the cost of parsing them."""
    key = f'"{having}":'.encode() if having else b""
    try:
        with path.open("rb") as stream:
            for number, line in enumerate(stream, 1):
                if key not in line:
                    continue
                if entry := _entry(line):
                    yield entry
                elif line.strip():
                    message = "this line is not a whole entry, and is passed over; was it merged?"
                    warn(Problem("torn-line", message, str(path), number, 1, "warning"))
    except FileNotFoundError:
        message = "there is no history here; without `history: false`, the next change starts one"
        raise refusal("no-history", message, path.parent) from None
    except OSError as error:
        raise refusal("unreadable", f"cannot read this file: {error.strerror}", path) from None


class HistoryTail:
    """Follows the file as it grows."""

    def __init__(self, path: Path) -> None:
        self.path, self._offset, self._last_line = path, 0, b""

    def is_rewritten(self) -> bool:
        """As by a checkout of another branch, so that what was read no longer holds."""
        try:
            with self.path.open("rb") as stream:
                stream.seek(self._offset - len(self._last_line))
                return stream.read(len(self._last_line)) != self._last_line
        except OSError:
            return bool(self._offset)

    def new_entries(self) -> Iterator[Entry]:
        try:
            with self.path.open("rb") as stream:
                stream.seek(self._offset)
                for line in stream:
                    if (entry := _entry(line)) or line.endswith(b"\n"):  # or it is being written
                        self._offset, self._last_line = self._offset + len(line), line
                    yield from filter(None, [entry])
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            raise refusal(
                "unreadable", f"cannot read this file: {error.strerror}", self.path
            ) from None


def _entry(line: bytes) -> Entry | None:
    try:
        data = json.loads(line)
        serial, time, events = data["serial"], data["time"], data["events"]
        is_whole = type(serial) is int and _TIME.match(time) and isinstance(events, list)
        for event in events:
            is_whole = is_whole and event["slice"] + event["event"] + event["cause"] + ""
        user, message = str(data.get("user") or ""), str(data.get("message") or "")
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return Entry(serial, time, user, message, data) if is_whole else None


def _last_serial(path: Path) -> tuple[int, bool]:
    """The highest near the end, which a merge may have shuffled; and whether that end is torn."""
    if not path.is_file():
        return 0, False
    with path.open("rb") as stream:
        size, span = stream.seek(0, 2), 1 << 18
        while True:
            stream.seek(max(0, size - span))
            tail = stream.read()
            serials = _SERIAL.findall(tail)
            if serials or span >= size:
                break
            span *= 8
    if not serials:  # another tool has reordered the keys
        serials = [entry.serial for entry in read_entries(path, lambda _: None)]
    return max(map(int, serials), default=0), bool(tail) and not tail.endswith(b"\n")


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
