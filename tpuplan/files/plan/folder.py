"""A plan folder, read: plan.yaml, a program for every switch, and changes.yaml."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from tpuplan.fabric.programs import as_recorded
from tpuplan.files.plan.changes_file import load_changes
from tpuplan.files.plan.plan_file import read_plan
from tpuplan.files.plan.switch_file import Program, load_program, program_text
from tpuplan.files.writing import atomic
from tpuplan.model.circuit import Changes, Table
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, TpuplanError, refusal
from tpuplan.reading.document import Document, open_document
from tpuplan.reading.encoding import decode, holds_exactly, name_on_disk, read_bytes
from tpuplan.text.names import fold
from tpuplan.topology.cube import SWITCHES

PLAN, CHANGES, PROGRAMS = Path("plan.yaml"), Path("changes.yaml"), Path("switches")


@dataclass
class Folder:
    """All that could be read of a plan folder, and what is wrong with the rest."""

    path: Path
    fingerprint: str | None
    document: Document | None = None
    plan: Plan | None = None
    programs: dict[str, dict[str, Table]] = field(default_factory=dict)
    changes: Changes | None = None
    problems: list[Problem] = field(default_factory=list)

    def whole_plan(self) -> Plan:
        if self.fingerprint is None:
            message = f"there is no {PLAN} here; name the folder that `tpuplan allocate` wrote"
            raise refusal("no-plan", message, self.path)
        if self.plan is None:
            raise TpuplanError(self.problems)
        return self.plan


def program_path(pod: str, switch: str) -> Path:
    return programs_folder(pod) / f"{switch}.yaml"


def programs_folder(pod: str) -> Path:
    return PROGRAMS / name_on_disk(pod)


def read_folder(path: Path, *, with_changes: bool = False) -> Folder:
    """Read one plan, never parts of two, even while another run writes."""
    if path.exists() and not path.is_dir():
        raise refusal("unreadable", "this is a file; name the plan's folder", path)
    while True:
        atomic.finish_earlier_change(path)
        folder = _read(path)
        if with_changes and (path / CHANGES).exists():
            try:
                folder.changes = load_changes(path / CHANGES)
            except TpuplanError as error:
                folder.problems += error.problems
        if not atomic.is_unfinished(path) and fingerprint_of(path) == folder.fingerprint:
            return folder


def fingerprint_of(path: Path) -> str | None:
    return sha256(read_bytes(path / PLAN)).hexdigest() if (path / PLAN).exists() else None


def says_rehearsal(path: Path) -> bool:
    """For a plan.yaml that is too damaged to read. One that does not say so may be real."""
    saved = read_bytes(path / PLAN) if (path / PLAN).exists() else b""
    return bool(re.search(rb"(?m)^rehearsal: true\b", saved))


def _read(path: Path) -> Folder:
    folder = Folder(path, None)
    if (path / PLAN).exists():
        data = read_bytes(path / PLAN)
        folder.fingerprint = sha256(data).hexdigest()
        try:
            folder.document = open_document(path / PLAN, "plan", decode(data, path / PLAN))
            folder.plan = read_plan(folder.document)
        except TpuplanError as error:
            folder.problems += error.problems
    recorded = [pod.name for pod in (folder.plan.pods if folder.plan else ()) if not pod.managed]
    expected = as_recorded(folder.plan) if folder.plan else {}
    for pod in recorded:
        folder.programs[pod], problems = _read_programs(path, pod, expected[pod])
        folder.problems += problems
    used = {placed.pod for placed in folder.plan.slices} if folder.plan else set()
    known = set(map(fold, recorded))
    for entry in sorted((path / PROGRAMS).glob("*/")):
        name = os.fsencode(entry.name).decode(errors="surrogateescape")
        if entry.is_dir() and fold(name) not in known:
            # What does not read as this pod's programs, such as a backup copy, is not ours.
            tables, problems = _read_programs(path, name, {})
            if tables or name in used:
                folder.programs[name] = tables
                folder.problems += problems
    if folder.plan:
        folder.plan = replace(
            folder.plan, programs=folder.programs, fingerprint=folder.fingerprint, folder=str(path)
        )
    return folder


def _read_programs(
    root: Path, pod: str, expected: Mapping[str, Table]
) -> tuple[dict[str, Table], list[Problem]]:
    tables: dict[str, Table] = {}
    problems: list[Problem] = []
    pod_folder = root / programs_folder(pod)
    prefix = f"{pod_folder}{os.sep}"
    last: Table = ()
    for switch in SWITCHES:
        # Nearly all hold the bytes that we would write, and those need no parsing.
        for table in (expected.get(switch, ()), last):
            text = program_text(Program(pod, switch, table)).encode(errors="surrogateescape")
            if holds_exactly(f"{prefix}{switch}.yaml", text):
                tables[switch] = table
                break
        if switch in tables:
            continue
        path = pod_folder / f"{switch}.yaml"
        try:
            program, found = load_program(path)
        except TpuplanError as error:
            problems += error.problems if path.exists() else ()
            continue
        problems += [replace(problem, pod=pod, switch=switch) for problem in found]
        if program and (fold(program.pod), program.switch) != (fold(pod), switch):
            message = (
                f"this is the program of {program.pod}/{program.switch}, in the place of "
                f"{pod}/{switch}; restore the file"
            )
            problems.append(
                Problem("wrong-place", message, str(path), 1, 1, pod=pod, switch=switch)
            )
        elif program:
            tables[switch] = program.table
            last = last if found else program.table
    return tables, problems
