"""Several requests files and folders, read as one list."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from tpuplan.files.discovery import SUFFIXES, is_plan_folder
from tpuplan.files.reading.document import Document
from tpuplan.files.requests.reader import check_references, read_requests
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Problem, TpuplanError, errors_in, in_file_order, refusal
from tpuplan.model.request import Request
from tpuplan.text.names import fold, natural


def read_all_requests(
    paths: Iterable[Path], fleet: Fleet | None, running: Collection[str]
) -> list[Request]:
    """Raises with the problems of every file."""
    requests: dict[str, Request] = {}
    places: dict[str, str] = {}
    problems: list[Problem] = []
    for document in _documents(paths, problems):
        try:
            found = read_requests(document)
            if fleet:
                check_references(document, found, fleet, running)
            for path, request in found.items():
                key, where = fold(request.name), (*path, "name")
                if key in requests:
                    message = f"the slice name `{request.name}` is also used at {places[key]}"
                    document.report(where, "duplicate-name", f"{message}; rename one")
                else:
                    requests[key] = request
                    places[key] = f"{document.path}:{document.tree.locate(where)[0]}"
            document.raise_errors()
        except TpuplanError as error:
            problems += error.problems
    if errors_in(problems):
        raise TpuplanError(in_file_order(problems))
    return list(requests.values())


def _documents(paths: Iterable[Path], problems: list[Problem]) -> Iterator[Document]:
    seen = set()
    for root in paths:
        is_folder, found = root.is_dir(), False
        for path in _files_in(root, problems) if is_folder else [root]:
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


def _files_in(root: Path, problems: list[Problem]) -> Iterator[Path]:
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
