"""A line of `sinfo`, cut into cells: by its header, or by its looks if it has none."""

import csv
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise

from tpuplan.integrations.slurm.host_lists import split_list
from tpuplan.integrations.slurm.node_states import is_state
from tpuplan.text.bad_value import BadValue

Cells = dict[str, str]

_FIELDS = {
    **dict.fromkeys(("NODELIST", "HOSTNAMES", "HOSTNAME"), "hosts"),
    **dict.fromkeys(("STATE", "STATECOMPLETE"), "state"),
    "REASON": "reason",
    "NODES": "count",
    "NODES(A/I/O/T)": "summary",
}
_PREFERRED = ("NODELIST", "STATECOMPLETE")  # where `%all` gives a field twice
_FREE_TEXT = ("REASON", "COMMENT", "EXTRA", "OS")
_HEADING = re.compile(r"NODELIST|HOSTNAMES|\S+")  # `-O` puts no space after a full column
_AVAILABILITY = ("up", "down", "drain", "inact", "inactive")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:]+|Unknown", re.IGNORECASE)
SUMMARY = re.compile(r"[0-9]{1,9}/[0-9]{1,9}/([0-9]{1,9})/([0-9]{1,9})")


class SinfoHeader:
    def __init__(self, line: str) -> None:
        line = line.upper()
        marks = "|;\t," if " " in line.strip() or "S:C:T" in line else "|;\t,:"
        self.separator = next((mark for mark in marks if mark in line), "")
        self.starts = [] if self.separator else [m.start() for m in _HEADING.finditer(line)]
        self.names = self._split(line) if self.separator else _HEADING.findall(line)
        self.length = len(line)
        self.columns: dict[str, int] = {}
        for index, name in enumerate(self.names):
            if name in _FIELDS and (_FIELDS[name] not in self.columns or name in _PREFERRED):
                self.columns[_FIELDS[name]] = index
        self.is_reasons = self.names[:3] == ["REASON", "USER", "TIMESTAMP"]

    @classmethod
    def of(cls, line: str) -> "SinfoHeader | None":
        if not re.search("nodelist|hostname", line, re.IGNORECASE) or re.search(r"[=\d]", line):
            return None
        header = cls(line)
        return header if "hosts" in header.columns and "SINFO" not in header.names else None

    def cells(self, line: str) -> Cells | None:
        """None for a partition that has no nodes."""
        pieces = self._split(line)
        is_blank = len(pieces) < len(self.names) or not pieces[self.columns["hosts"]]
        if is_blank and is_empty_partition(pieces):
            return None
        ways = [self._named(way) for way in self._ways(line, pieces)]
        ways = [cells for cells in ways if cells["hosts"] and " " not in cells["hosts"]]
        if not ways:
            message = "this line does not fit the header; if it was cut short, save it again"
            raise BadValue("syntax", message)
        return next((cells for cells in ways if is_state(cells.get("state", "idle"))), ways[0])

    def is_filled_by(self, hosts: str) -> bool:
        """Whether a list takes up all of a column of fixed width, which may have cut it."""
        if not self.starts:
            return False
        index = self.columns["hosts"]
        width = [*self.starts, self.length][index + 1] - self.starts[index]
        return width - len(self.names[index]) != 1 and width - 1 <= len(hosts) <= width

    def _named(self, cells: list[str]) -> Cells:
        return {field: cells[index].strip() for field, index in self.columns.items()}

    def _split(self, line: str) -> list[str]:
        if not self.separator:
            return line.split()
        if '"' in line:  # it has been through a spreadsheet
            with suppress(csv.Error):
                return [cell.strip() for cell in next(csv.reader([line], delimiter=self.separator))]
        if self.separator == ",":
            spaced = split_list(line.replace(",", ", "))  # so that an empty cell is kept
            return [cell.strip().replace(", ", ",") for cell in spaced]
        return [cell.strip() for cell in line.split(self.separator)]

    def _ways(self, line: str, pieces: list[str]) -> list[list[str]]:
        """The ways to make one cell a heading: reasons hold spaces, and node lists commas."""
        ways, surplus = [], len(pieces) - len(self.names)
        free = next((self.names.index(name) for name in _FREE_TEXT if name in self.names), None)
        hosts, joiner = self.columns["hosts"], ", " if self.separator == "," else " "
        if surplus == -1 and free == len(pieces):
            ways.append([*pieces, ""])
        for more_hosts in range(surplus if self.separator == "," else min(surplus, 0), -1, -1):
            if surplus - more_hosts > 200 or (free is None and more_hosts < surplus):
                break
            cells, at = [], 0
            for index in range(len(self.names)):
                size = 1 + (index == hosts) * more_hosts + (index == free) * (surplus - more_hosts)
                cells.append(("," if index == hosts else joiner).join(pieces[at : at + size]))
                at += size
            ways.append(cells)
        if self.starts and len(line) > self.starts[-1]:
            ways.append([line[a:b] for a, b in pairwise([0, *self.starts[1:], len(line)])])
        return ways


def implied_header(lines: Sequence[str], is_ours: Callable[[str], bool]) -> SinfoHeader | None:
    """For delimited rows with no header, if just one column has a state in every row."""
    mark = next((mark for mark in "|;\t" if lines and all(mark in line for line in lines)), None)
    if not mark:
        return None
    rows = [[cell.strip() for cell in line.split(mark)] for line in lines]
    width = min(map(len, rows))  # a reason may hold the delimiter
    columns = [set(column) for column in zip(*(r for r in rows if len(r) == width), strict=True)]
    names = [_implied_heading(column, is_ours) for column in columns]
    if names.count("STATE") != 1 or names.count("NODELIST") != 1:
        return None
    return SinfoHeader(mark.join(names))


def _implied_heading(cells: set[str], is_ours: Callable[[str], bool]) -> str:
    if cells != {"Unknown"} and all(map(is_state, cells)):  # with a capital, that is a time
        return "STATE"
    if any(map(is_ours, cells)):
        return "NODELIST"
    return "REASON" if "none" in cells or any(" " in cell for cell in cells) else "OTHER"


def bare_cells(line: str, is_ours: Callable[[str], bool], state_at: Sequence[int]) -> Cells | None:
    """With no header. None if the line has none of sinfo's own layouts and no host of ours."""
    words = line.split()
    if len(words) in (5, 6, 10) and words[1].lower() in _AVAILABILITY:
        if words[-3].isdigit() and is_state(words[-2]):
            return {"count": words[-3], "state": words[-2], "hosts": words[-1]}
        if SUMMARY.fullmatch(words[-2]):
            return {"summary": words[-2], "hosts": words[-1]}
    if (len(words) == 4 or len(words) > 10) and words[1].isdigit() and is_state(words[3]):
        reason = " ".join(words[10:])
        return {"hosts": words[0], "count": words[1], "state": words[3], "reason": reason}
    for at in (-2, -3):  # `-R`, and with `-l` a state as well
        if len(words) >= 2 - at and _TIME.fullmatch(words[at]):
            if is_state(words[-1]) and is_ours(words[0]):  # `%n %E %H %T`
                return {"hosts": words[0], "reason": " ".join(words[1:at]), "state": words[-1]}
            if at == -3 and not is_state(words[-2]):
                break
            cells = {"reason": " ".join(words[: at - 1]), "hosts": words[-1], "time": words[at]}
            return cells | ({"state": words[-2]} if at == -3 else {})
    return _any_order(line, is_ours, state_at)


def state_places(lines: Sequence[str], is_ours: Callable[[str], bool]) -> list[int]:
    """Those of the words, from either end, at which every row of ours has a state."""
    rows = [words for line in lines if any(map(is_ours, words := _words(line, is_ours)))]
    places = range(-(most := min(map(len, rows), default=0)), most)
    return [at for at in places if all(is_state(words[at]) for words in rows)]


def _words(line: str, is_ours: Callable[[str], bool]) -> list[str]:
    words: list[str] = []
    for word in re.findall(r"[^\s|;:]+", line):
        pieces = split_list(word)
        # Commas part the cells too, if a state is among them.
        if any(map(is_state, pieces)) and len(pieces) > 1:
            ours = ",".join(filter(is_ours, pieces))
            words += [ours] * bool(ours) + [piece for piece in pieces if not is_ours(piece)]
        else:
            words.append(word)
    return words


def _any_order(line: str, is_ours: Callable[[str], bool], state_at: Sequence[int]) -> Cells | None:
    words = _words(line, is_ours)
    if not (hosts := next(filter(is_ours, words), None)):
        return None
    states = {words[at] for at in state_at} or set(filter(is_state, words))
    states = states - {"Unknown"} or states  # with a capital, that is a time
    if len(states) != 1:
        cause = "several words could be the state" if states else "this line has no node state"
        raise BadValue("syntax", f"{cause}; save plain `sinfo`, with its header")
    return {"hosts": hosts, "state": states.pop()}


def is_empty_partition(words: list[str]) -> bool:
    return "n/a" in words or "0/0/0/0" in words[-2:]
