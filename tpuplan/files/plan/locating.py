"""The file and line, in a plan folder, of each problem that the proof found."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from tpuplan.files.plan.folder import PLAN, Folder, program_path
from tpuplan.model.problem import Problem, TpuplanError, in_file_order
from tpuplan.reading.document import Document
from tpuplan.reading.yaml_tree import KeyPath
from tpuplan.text.names import fold


def locate(folder: Folder, problems: Iterable[Problem]) -> Iterator[Problem]:
    plan = folder.plan
    slices = {placed.name: index for index, placed in enumerate(plan.slices if plan else ())}
    pods = {fold(record.name): index for index, record in enumerate(plan.pods if plan else ())}
    folders = {fold(name): name for name in folder.programs}
    open_program = lru_cache(maxsize=1)(_open)
    for problem in problems:
        document, file = folder.document, folder.path / PLAN
        path: KeyPath = ("digest",)
        if problem.pod and problem.switch:
            pod = folders.get(fold(problem.pod), problem.pod)
            file = folder.path / program_path(pod, problem.switch)
            document = open_program(file)
            path = _circuit_path(document, problem) if document else ()
        elif problem.slice in slices:
            path = "slices", slices[problem.slice], "name"
        elif problem.pod and fold(problem.pod) in pods:
            path = "pods", pods[fold(problem.pod)], "name"
        if document is None:
            yield replace(problem, file=str(file), line=1, column=1)
        else:
            at = document.problem(path, problem.code, problem.message)
            yield replace(problem, file=at.file, line=at.line, column=at.column, excerpt=at.excerpt)


def _open(path: Path) -> Document | None:
    try:
        document = Document(path)
    except TpuplanError:
        return None
    return document if isinstance(document.tree.data, dict) else None


def _circuit_path(document: Document, problem: Problem) -> KeyPath:
    circuits = document.tree.data.get("cross_connects")
    if problem.port and isinstance(circuits, list):
        side = "north" if problem.port[0] == "N" else "south"
        for index, circuit in reversed(list(enumerate(circuits))):
            if isinstance(circuit, dict) and circuit.get(side) == problem.port[1:]:
                return "cross_connects", index
    return ("switch",)


def folder_problems(folder: Folder, found: Iterable[Problem]) -> list[Problem]:
    """What reading a folder found, and what checking it found, each with its file and line."""
    unreadable = {problem.file for problem in folder.problems}
    return in_file_order(
        [
            *folder.problems,
            *(
                problem
                for problem in locate(folder, found)
                if problem.file not in unreadable
                or problem.code not in ("missing-program", "port-twice")
            ),
        ]
    )
