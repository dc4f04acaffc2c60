"""Whether a file is as it was written, in all that the plan's `digest` does not cover."""

import re
from collections.abc import Iterator

from tpuplan.fabric.digests import changes_seal
from tpuplan.files.plan.folder import CHANGES, Folder
from tpuplan.files.plan.plan_file import plan_data
from tpuplan.model.circuit import Changes
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem

_MEND = "restore it from version control"


def check_seals(folder: Folder) -> Iterator[Problem]:
    """Of plan.yaml. The two files are sealed together, so one cannot quietly lose its seal."""
    plan = folder.whole_plan()
    yield from check_plan_seal(plan)
    if not plan.seal and (folder.path / CHANGES).is_file():
        with (folder.path / CHANGES).open("rb") as stream:
            if re.search(rb"(?m)^seal: ", stream.read(4096)):
                yield Problem("edited", f"plan.yaml has lost the seal that it had; {_MEND}")


def check_plan_seal(plan: Plan) -> Iterator[Problem]:
    if plan.seal and plan.seal != plan_data(plan)["seal"]:
        yield Problem("edited", f"plan.yaml was changed after it was written; {_MEND}")


def check_changes_seal(changes: Changes) -> Iterator[Problem]:
    if changes.seal and changes.seal != changes_seal(changes):
        message = f"this was cut short or changed after it was written; {_MEND}, or delete it"
        yield Problem("stale-changes", message)
