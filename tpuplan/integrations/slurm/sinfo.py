"""Saved output of `sinfo` or `scontrol show nodes`, read as each node's health."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tpuplan.integrations.slurm.host_lists import HostLists, split_list
from tpuplan.integrations.slurm.node_records import (
    Records,
    is_scontrol,
    json_records,
    scontrol_records,
)
from tpuplan.integrations.slurm.node_states import Health, health_of
from tpuplan.integrations.slurm.sinfo_columns import (
    SUMMARY,
    Cells,
    SinfoHeader,
    bare_cells,
    implied_header,
    is_empty_partition,
    state_places,
)
from tpuplan.model.host_index import HostIndex
from tpuplan.reading.encoding import read_text
from tpuplan.reading.json_file import is_json
from tpuplan.reading.source import Source
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold
from tpuplan.text.words import counted, printable, quoted

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# The date of `-l`, the cluster of `-M`, the chatter of `-v`, a comment, and a shell's prompt.
_NO_ROW = re.compile(
    r"\s*$|[a-z]{3} [a-z]{3} +\d+ \d\d:\d\d:\d\d \d{4}\s*$|cluster: |sinfo: |#|```|-+\s*$"
    r"|(?=[^@]*@|[$#>]\s*$).*[$#%>]\s*$",
    re.IGNORECASE,
)
_COMMAND = re.compile(r"(\S+ ){0,2}\S*[$#%>] +sinfo\b")
_ERROR = re.compile(r"sinfo: (error|fatal)|slurm_load_\w+( error)?:")
_OTHER_TABLE = re.compile(r"(?im)^[^\d\n]*\b(JobID|TimeStart)\b[^\d\n]*$")
_MOST_ERRORS = 5  # more lines that do not fit have the same cause


class SlurmNode(NamedTuple):
    health: Health
    state: str
    reason: str


@dataclass
class Listing:
    source: Source
    nodes: dict[str, SlurmNode] = field(default_factory=dict)
    form: str = ""  # if it is no table of sinfo's
    has_header: bool = False
    is_reasons: bool = False  # `-R`, which lists only the nodes that are out
    is_summary: bool = False
    is_ended: bool = True  # as sinfo ends every line
    skipped: int = 0  # lines


def read_sinfo(path: Path, hosts: HostIndex) -> Listing:
    source = Source(path, _COLOUR.sub("", read_text(path)).replace("\xa0", " "))
    if not source.text.strip():
        raise source.fatal(1, 1, "syntax", "the file is empty; did `sinfo` fail?")
    reader = _SinfoReader(source, hosts)
    if is_json(source.text):
        return reader.read_records(json_records(source), "Slurm's JSON")
    if is_scontrol(source.text):
        return reader.read_records(scontrol_records(source), "Slurm's `scontrol show nodes`")
    if other := _OTHER_TABLE.search(source.text[:2000]):
        what = "jobs" if "job" in other[1].lower() else "past events"
        raise source.fatal(1, 1, "unknown-format", f"this lists Slurm's {what}; save `sinfo`")
    return reader.read()


class _SinfoReader:
    def __init__(self, source: Source, hosts: HostIndex) -> None:
        self.source, self.hosts, self.lists = source, hosts, HostLists()
        self.listing = Listing(source, is_ended=source.text.endswith("\n"))
        self.doubtful: dict[str, int] = {}  # the lines of names that may have lost their end

    def read_records(self, records: Records, form: str) -> Listing:
        self.listing.form, self.listing.is_ended = form, True
        for line, cells in records:
            with self._checking(line):
                self._take(cells, line, may_be_cut=False)
        self.source.raise_errors()
        return self.listing

    def read(self) -> Listing:
        lines, listing, header = self.source.text.split("\n"), self.listing, None
        listing.has_header = any(map(SinfoHeader.of, lines))
        state_at: list[int] = []
        if not listing.has_header:
            with suppress(BadValue):  # the line at fault is reported below
                rows = [line for line in lines if not self._is_no_row(line)]
                header = implied_header(rows, self._is_ours)
                state_at = [] if header else state_places(rows, self._is_ours)
        for number, line in enumerate(lines, 1):
            with self._checking(number):
                if _ERROR.match(line):
                    raise BadValue("syntax", "this is an error from `sinfo`; run it again")
                if found := SinfoHeader.of(line):
                    header = self._checked(found)
                elif self._is_no_row(line):
                    continue
                elif header:
                    if cells := header.cells(line):
                        is_last = number == len(lines)
                        self._take(cells, number, is_last or header.is_filled_by(cells["hosts"]))
                elif not listing.has_header and (
                    cells := bare_cells(line, self._is_ours, state_at)
                ):
                    listing.is_reasons |= "time" in cells
                    self._take(cells, number, number == len(lines))
                elif not is_empty_partition(line.split()):
                    listing.skipped += 1
        self._check_cut_names()
        self.source.raise_errors()
        listing.is_reasons &= all(
            node.health > Health.WELL or (node.health is Health.UNSAID and node.reason)
            for node in listing.nodes.values()
        )
        return listing

    @contextmanager
    def _checking(self, line: int) -> Iterator[None]:
        try:
            yield
        except BadValue as error:
            is_hopeless = error.code in ("limit", "missing-key")
            if is_hopeless or len(self.source.problems) == _MOST_ERRORS - 1:
                raise self.source.fatal(line, 1, error.code, str(error)) from None
            self.source.add(self.source.problem_at(line, 1, error.code, str(error)))

    def _is_no_row(self, line: str) -> bool:
        """A row can look like a comment or a prompt: a reason may be `#12`, and a state `mix$`."""
        if _COMMAND.match(line):
            return True
        words = re.findall(r"[^\s|;:]+", line) if _NO_ROW.match(line) else None
        return words is not None and not any(map(self._is_ours, words))

    def _checked(self, header: SinfoHeader) -> SinfoHeader:
        if not header.columns.keys() & {"state", "reason", "summary"}:
            headings = quoted(" ".join(header.names))
            message = f"the header {headings} has no STATE; save plain `sinfo`, or add %T to -o"
            raise BadValue("missing-key", message)
        self.listing.is_reasons |= header.is_reasons
        return header

    def _is_ours(self, word: str) -> bool:
        try:
            return any(map(self.hosts.find, self.lists.expand(word)))
        except BadValue as error:
            if error.code == "limit" or re.match(r"[\w.-]+\[\d", word):
                raise
            return False

    def _take(self, cells: Cells, line: int, may_be_cut: bool) -> None:
        names = self.lists.expand(cells["hosts"])
        count = cells.get("count", "")
        if re.fullmatch("[0-9]{1,9}", count) and int(count) != len(names):
            message = (
                f"this line counts {counted(int(count), 'node')} and names {len(names):,}; "
                "if it was cut short, save `sinfo -N`"
            )
            raise BadValue("bad-hosts", message)
        if may_be_cut and names:
            self.doubtful[fold(split_list(cells["hosts"])[-1])] = line
        reason = " ".join(printable(cells.get("reason", "")).split())
        reason = "" if reason.lower() in ("none", "(null)") else reason
        if "state" in cells:
            health = health_of(cells["state"])
        elif "summary" in cells and "reason" not in cells:
            health = self._summed_up(cells["summary"], names)
        else:
            is_dead = reason.lower().startswith("not responding")  # Slurm's own words
            health = Health.FAILED if is_dead else Health.OUT if reason else Health.UNSAID
        node, nodes = SlurmNode(health, cells.get("state", "").lower(), reason), self.listing.nodes
        for name in names:
            nodes[name] = max(node, nodes.get(name, node))

    def _summed_up(self, summary: str, names: list[str]) -> Health:
        self.listing.is_summary = True
        if not (match := SUMMARY.fullmatch(summary)):
            message = f"{quoted(summary)} is not four counts of nodes; save plain `sinfo`"
            raise BadValue("bad-value", message)
        out, total = map(int, match.groups())
        if 0 < out < total and any(map(self.hosts.find, names)):
            message = (
                f"this summary has {out:,} of {total:,} nodes out, and does not say which; "
                "save `sinfo` without -s"
            )
            raise BadValue("bad-value", message)
        return Health.OUT if out else Health.UNSAID  # one that does not respond counts as idle

    def _check_cut_names(self) -> None:
        """`n12` cut to `n1` would fail the wrong host."""
        if not self.doubtful:
            return
        listed = set(map(fold, self.listing.nodes))
        for host in self.hosts.names:
            name = fold(host).partition(".")[0]
            cuts = () if {name, fold(host)} & listed else (name[:n] for n in range(len(name)))
            if cut := next((cut for cut in cuts if cut in self.doubtful), None):
                message = (
                    f"{quoted(cut)} may be {host} cut short, by its column or by the end of the "
                    "file; save all of `sinfo -N`"
                )
                raise self.source.fatal(self.doubtful[cut], 1, "bad-hosts", message)
