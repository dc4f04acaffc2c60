"""A plan folder as a value, and as the running state that an allocation starts from."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tpuplan.fabric.proof.records import check_digests
from tpuplan.files.paths import PathText
from tpuplan.files.plan.folder import PLAN, Folder, read_folder
from tpuplan.files.plan.locating import locate
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, TpuplanError, in_file_order, refusal


def load_plan(path: PathText) -> Plan:
    """Read a plan folder that is as tpuplan wrote it."""
    folder = read_folder(Path(path))
    return _unedited(folder, plan_in(folder))


def plan_in(folder: Folder) -> Plan:
    if folder.fingerprint is None:
        message = f"there is no {PLAN} here; name the folder that `tpuplan allocate` wrote"
        raise refusal("no-plan", message, folder.path)
    if folder.plan is None:
        raise TpuplanError(folder.problems)
    return folder.plan


def load_running_state(path: Path, *, fresh: bool, accept_edits: bool) -> Plan | None:
    """The plan that an allocation starts from; None only if the folder holds no part of one."""
    folder = read_folder(path)
    if folder.fingerprint is None and not folder.programs:
        return None
    if fresh:  # whatever can be read still says which circuits have to go
        return folder.plan or Plan((), folder.programs, fingerprint=folder.fingerprint)
    if folder.fingerprint is None:
        message = (
            "this is missing, but switch programs are here; restore it, or start over with --fresh"
        )
        raise refusal("no-plan", message, path / PLAN)
    if folder.plan is None:
        hint = Problem(
            "damaged-plan",
            "the running state is unknown; restore it, or start over with --fresh",
            str(path / PLAN),
        )
        raise TpuplanError([*folder.problems, hint])
    try:
        return _unedited(folder, folder.plan)
    except TpuplanError as error:
        if accept_edits:
            return replace(folder.plan, digest="edited")
        hint = Problem(
            "edited", "or pass --accept-edits, to start from the files as they stand", str(path)
        )
        raise TpuplanError([*error.problems, hint]) from None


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


def _unedited(folder: Folder, plan: Plan) -> Plan:
    if problems := folder_problems(folder, check_digests(plan)):
        raise TpuplanError(problems)
    return plan
