"""Several requests files and folders, read as one list."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tpuplan.files.discovery import SUFFIXES, is_plan_folder
from tpuplan.files.requests.provenance import source_of
from tpuplan.files.requests.reader import check_references, read_requests
from tpuplan.model import limits
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, TpuplanError, errors_in, in_file_order, refusal
from tpuplan.model.request import Request, Requests
from tpuplan.reading.document import Document
from tpuplan.reading.yaml_tree import KeyPath
from tpuplan.text.names import fold, natural


class _Mention(NamedTuple):
    document: Document
    path: KeyPath


def read_sound_requests(
    paths: Iterable[Path], fleet: Fleet | None, previous: Plan | None
) -> tuple[Requests, list[Problem]]:
    """The requests of the files that have no error, and the problems of the others."""
    running = {fold(placed.request.name) for placed in previous.slices} if previous else set()
    problems: list[Problem] = []
    files: dict[Document, dict[KeyPath, Request]] = {}
    for document in _documents(paths, problems):
        try:
            found = read_requests(document)
            if fleet:
                check_references(document, found, fleet, running)
            files[document] = found
        except TpuplanError as error:
            problems += error.problems
    _report_repeats(files, previous.sources.absolute() if previous else {})
    requests, sources = [], []
    for document, found in files.items():
        try:
            document.raise_errors()
        except TpuplanError as error:
            problems += error.problems
        else:
            sources.append(source := source_of(document.path))
            requests += [replace(request, source=source) for request in found.values()]
    faulty = sorted({problem.file for problem in errors_in(problems) if problem.file})
    return Requests(requests, sources, faulty), in_file_order(problems)


def _report_repeats(
    files: Mapping[Document, Mapping[KeyPath, Request]], recorded: Mapping[str, str]
) -> None:
    """A name belongs to the file that the plan has it from, and failing that to the first."""
    uses = defaultdict(list)
    for document, found in files.items():
        for path, request in found.items():
            uses[fold(request.name)].append(_Mention(document, path))
    for key, its in uses.items():
        if len(its) == 1:
            continue
        home = os.path.realpath(recorded[key]) if recorded.get(key) else None
        owner, *others = sorted(its, key=lambda use: os.path.realpath(use.document.path) != home)
        place = f"{owner.document.path}:{owner.document.tree.locate((*owner.path, 'name'))[0]}"
        for document, path in others:
            message = f"the slice name `{files[document][path].name}` is also used at {place}"
            if len(document.problems) < limits.PROBLEMS_A_FILE - 1:
                document.report((*path, "name"), "duplicate-name", f"{message}; rename one")


def _documents(paths: Iterable[Path], problems: list[Problem]) -> Iterator[Document]:
    seen = set()
    for root in paths:
        is_folder, found = root.is_dir(), False
        for path in files_in(root, problems) if is_folder else [root]:
            try:
                document = Document(path)
                if is_folder and _is_something_else(document):
                    continue
                document.kind("requests")
            except TpuplanError as error:
                problems += error.problems
            else:
                if path.resolve() not in seen:
                    yield document
                seen.add(path.resolve())
            found = True
        if not found:
            message = "this folder holds no requests file; check the path (a plan goes after --out)"
            problems += refusal("unreadable", message, root).problems


def files_in(root: Path, problems: list[Problem]) -> Iterator[Path]:
    """Hidden files are editors' and mounts' own copies. Nothing else is passed over unread."""

    def report(error: OSError) -> None:
        problems.append(
            Problem("unreadable", f"cannot list this: {error.strerror}", error.filename)
        )

    visited = set()
    for place, folders, names in os.walk(root, onerror=report, followlinks=True):
        here = Path(place)
        folders[:] = sorted((name for name in folders if name[0] != "."), key=natural)
        if here.resolve() in visited or is_plan_folder(here):
            folders.clear()
            continue
        visited.add(here.resolve())
        for name in sorted(names, key=natural):
            if name[0] != "." and Path(name).suffix.lower() in SUFFIXES:
                yield here / name


def _is_something_else(document: Document) -> bool:
    """An empty or wrecked file is not: with --prune, passing it over would free a team's slices."""
    data = document.tree.data
    if not isinstance(data, dict):
        return isinstance(data, list) and not _has_requests(data)
    if "tpuplan" in str(data.get("format")).lower():
        return document.kind() != "requests"
    return (
        bool(data)
        and "slices" not in data
        and not any(map(_has_requests, ([data], *data.values())))
    )


def _has_requests(value: object) -> bool:
    entries = value if isinstance(value, list) else ()
    return any(isinstance(entry, dict) and "shape" in entry for entry in entries)
