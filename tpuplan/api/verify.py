"""The proof, for a plan in memory or on disk."""

from dataclasses import replace
from pathlib import Path

from tpuplan.fabric.proof import prove
from tpuplan.fabric.proof.changes import check_changes
from tpuplan.fabric.proof.records import check_digests
from tpuplan.files.paths import PathText
from tpuplan.files.plan.folder import CHANGES, Folder, read_folder
from tpuplan.files.plan.locating import folder_problems
from tpuplan.files.plan.seal import check_seals
from tpuplan.model.circuit import Changes
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan, SliceState
from tpuplan.model.problem import Problem, TpuplanError, errors_in
from tpuplan.results.verdict import Verdict


def verify(fleet: Fleet, plan: Plan | PathText, *, routes: PathText | None = None) -> Verdict:
    """Prove that the switch programs build the plan's slices, and then any routing tables."""
    if isinstance(plan, Plan):
        verdict = Verdict(tuple(prove(fleet, plan)), _counts(plan))
    else:
        verdict = check_folder(Path(plan), fleet)
    if routes is None or not verdict.ok:
        return verdict
    from tpuplan.api.verify_routes import with_routes

    whole = plan if isinstance(plan, Plan) else read_folder(Path(plan)).whole_plan()
    return with_routes(verdict, fleet, whole, Path(routes))


def check_folder(path: Path, fleet: Fleet | None) -> Verdict:
    """With no fleet there is no proof: only that the files are well formed and belong together."""
    try:
        folder = read_folder(path, with_changes=True)
        plan = folder.whole_plan()
    except TpuplanError as error:
        return Verdict(error.problems, {})
    return _check(folder, plan, fleet)


def proved_folder(
    path: Path, fleet: Fleet, *, needs_changes: bool = True
) -> tuple[Plan, Changes | None]:
    """A plan that is safe to act on. Raises if the proof fails.

    Whoever does not need changes.yaml is not held up by it, and gets it only if it is sound.
    """
    folder = read_folder(path, with_changes=True)
    plan = folder.whole_plan()
    problems = errors_in(_check(folder, plan, fleet).problems)
    if fatal := [p for p in problems if needs_changes or p.file != str(path / CHANGES)]:
        raise TpuplanError(fatal)
    return plan, None if problems else folder.changes


def _check(folder: Folder, plan: Plan, fleet: Fleet | None) -> Verdict:
    found = prove(fleet, plan) if fleet else [*check_digests(plan), *_state_warnings(plan)]
    if not any(problem.code == "edited" for problem in found):
        found += check_seals(folder)
    problems = folder_problems(folder, found)
    if folder.changes and not errors_in(problems):
        stale = check_changes(plan, folder.changes)
        problems += [replace(p, file=str(folder.path / CHANGES), line=1, column=1) for p in stale]
    return Verdict(tuple(problems), _counts(plan) | {"files": _files(plan, bool(folder.changes))})


def _state_warnings(plan: Plan) -> list[Problem]:
    return [
        Problem(
            f"{s.state}-slice", f"slice {s.name} is {s.state}", severity="warning", slice=s.name
        )
        for s in plan.slices
        if s.state in (SliceState.DEGRADED, SliceState.BROKEN)
    ]


def _counts(plan: Plan) -> dict[str, int]:
    tables = [table for tables in plan.programs.values() for table in tables.values()]
    return {"slices": len(plan.slices), "programs": len(tables), "circuits": sum(map(len, tables))}


def _files(plan: Plan, has_changes: bool) -> int:
    return 1 + has_changes + sum(map(len, plan.programs.values()))
