"""Checking any mix of tpuplan's files and folders."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from tpuplan.api.load import load_fleet
from tpuplan.api.verify import check_folder
from tpuplan.files.discovery import discover, plan_folder_of
from tpuplan.files.fleet.reader import read_fleet
from tpuplan.files.paths import PathText
from tpuplan.files.plan.changes_file import read_changes, read_in_pieces
from tpuplan.files.plan.plan_file import read_plan
from tpuplan.files.plan.seal import check_changes_seal, check_plan_seal
from tpuplan.files.plan.switch_file import read_program
from tpuplan.files.requests.reader import check_references, read_requests
from tpuplan.files.routes import description_of, read_routes
from tpuplan.files.workload import read_workload
from tpuplan.integrations.huggingface.config import is_config, read_config
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Problem, TpuplanError, in_file_order
from tpuplan.model.problem_codes import waived_codes
from tpuplan.placement.explain.refusals import never_fits
from tpuplan.reading.document import Document
from tpuplan.reading.encoding import read_text
from tpuplan.reading.json_file import JsonFile
from tpuplan.results.verdict import Verdict
from tpuplan.text.words import listed

_READERS: dict[str, Callable[[Document], object]] = {
    "fleet": read_fleet,
    "switch": read_program,
    "workload": read_workload,
    "routes": read_routes,
}


def validate(
    paths: Iterable[PathText],
    *,
    fleet: PathText | None = None,
    strict: bool = False,
    ignore: Iterable[str] = (),
) -> Verdict:
    """Every problem in the files. Given a fleet file, also check requests and plans against it."""
    waived = waived_codes(ignore)
    roots = [Path(paths)] if isinstance(paths, str) else [Path(path) for path in paths]
    found = discover(roots)
    problems: list[Problem] = []
    files, folders = found.files, {folder.resolve(): folder for folder in found.plan_folders}
    inventory = None
    if fleet is not None:
        files = [path for path in files if path.resolve() != Path(fleet).resolve()]
        try:
            inventory = load_fleet(fleet, warn=problems.append)
        except TpuplanError as error:
            problems += error.problems
    checked = int(fleet is not None)
    for path in files:
        # With a fleet, one file of a plan stands for the whole: only the whole can be proved.
        folder = plan_folder_of(path)
        if folder and (inventory or folder.resolve() in folders):
            folders.setdefault(folder.resolve(), folder)
        else:
            problems += _check_file(path, inventory)
            checked += 1
    for folder in folders.values():
        verdict = check_folder(folder, inventory)
        problems += verdict.problems
        checked += verdict.checked.get("files", 1)
    if not found.files and not found.plan_folders:
        message = f"found no tpuplan file in {listed(roots) or 'no path'}; check the path"
        problems.append(Problem("nothing-to-check", message, str(roots[0]) if roots else None))
    problems = [p for p in problems if p.severity == "error" or p.code not in waived]
    if strict:
        problems = [replace(problem, severity="error") for problem in problems]
    proved = len(folders) if inventory else 0
    counts = {
        "files": checked,
        "passed_over": found.passed_over,
        "plans": len(folders),
        "proved": proved,
    }
    return Verdict(tuple(in_file_order(problems)), counts)


def _check_file(path: Path, fleet: Fleet | None) -> Iterable[Problem]:
    try:
        if path.suffix == ".npy":
            path = description_of(path)
        if changes := read_in_pieces(path):
            return _at_top(path, check_changes_seal(changes))
        text = read_text(path)
        if is_config(text):
            read_config(JsonFile(path, text))
            return ()
        document = Document(path, text)
        kind = document.kind()
        if kind == "requests":
            _check_requests(document, fleet)
        elif kind == "plan":
            document.problems += _at_top(path, check_plan_seal(read_plan(document)))
        elif kind == "changes":
            changes = read_changes(document)
            document.problems += (
                [] if document.problems else _at_top(path, check_changes_seal(changes))
            )
        else:
            _READERS[kind](document)
    except TpuplanError as error:
        return error.problems
    return document.problems


def _at_top(path: Path, problems: Iterable[Problem]) -> list[Problem]:
    return [replace(problem, file=str(path), line=1, column=1) for problem in problems]


def _check_requests(document: Document, fleet: Fleet | None) -> None:
    requests = read_requests(document)
    if fleet is None:
        return
    check_references(document, requests, fleet)
    reasons: dict[object, str | None] = {}
    for path, request in requests.items():
        if not request.cubes and all(map(fleet.pod, request.pods)):
            alike = request.demand
            if alike not in reasons:
                reasons[alike] = never_fits(fleet, request)
            if reasons[alike]:
                document.report((*path, "shape"), "never-fits", f"{request.name} {reasons[alike]}")
