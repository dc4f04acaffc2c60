"""What the plan recorded, against what is there now."""

from collections.abc import Iterator

from tpuplan.fabric.digests import plan_digest, tables_digest
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem
from tpuplan.topology.cube import SWITCHES

_MEND = "restore it from version control"


def check_cabling(fleet: Fleet, plan: Plan) -> Iterator[Problem]:
    for record in plan.pods:
        pod = fleet.pod(record.name)
        for name, port in record.ports:
            if pod and not pod.managed and (cube := pod.cube(name)) and cube.port != port:
                yield Problem(
                    "cabling-changed",
                    f"cube {pod.name}/{name} was planned on port {port} and is now on "
                    f"{cube.port}; run `tpuplan allocate` to follow it",
                    pod=pod.name,
                )


def check_digests(plan: Plan) -> Iterator[Problem]:
    """Whether the folder is as tpuplan wrote it. This needs no fleet."""
    for record in plan.pods:
        tables = plan.programs.get(record.name, {})
        if missing := [
            switch for switch in SWITCHES if switch not in tables and not record.managed
        ]:
            for switch in missing:
                message = f"switch {record.name}/{switch}: its program is missing; restore the file"
                yield Problem("missing-program", message, pod=record.name, switch=switch)
        elif tables_digest(tables) != record.digest:
            message = (
                f"a program in switches/{record.name} was changed after this plan was written; "
                f"{_MEND} (`tpuplan verify` names the circuit)"
            )
            yield Problem("edited", message, pod=record.name)
    for pod in sorted(plan.programs.keys() - {record.name for record in plan.pods}):
        if plan.pods and any(plan.programs[pod].values()):
            yield Problem("edited", f"switches/{pod} has circuits that this plan does not; {_MEND}")
    if plan.digest and plan_digest(plan.slices, plan.pods) != plan.digest:
        yield Problem("edited", f"plan.yaml was changed after it was written; {_MEND}")
