"""Whether plan.yaml is as it was written, in all that its `digest` does not cover."""

from collections.abc import Iterator

from tpuplan.files.plan.plan_file import plan_data
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem


def check_seal(plan: Plan) -> Iterator[Problem]:
    if plan.seal and plan.seal != plan_data(plan)["seal"]:
        message = "plan.yaml was changed after it was written; restore it from version control"
        yield Problem("edited", message)
