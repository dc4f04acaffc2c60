"""The proof that a plan's switch programs build its slices.

It works from the fleet's cabling and the programs alone. Nothing here may use the wrap arithmetic
that wrote the circuits: a fault in one must show up in the other.
"""

from dataclasses import replace

from tpuplan.fabric.proof.chips import check_chips, check_gangs, check_servicing
from tpuplan.fabric.proof.circuits import PodProof
from tpuplan.fabric.proof.records import check_cabling, check_digests
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.holding import on_its_block, own_holders
from tpuplan.model.plan import Plan, Slice, by_pod
from tpuplan.model.problem import Problem, errors_in


def prove(fleet: Fleet, plan: Plan) -> list[Problem]:
    """Every fault found, and a warning for each degraded or broken slice."""
    fleet, problems = fleet.with_switches_out(plan.switches_out), []
    known = []
    for placed in plan.slices:
        if pod := fleet.pod(placed.pod):
            known.append(on_its_block(pod, _in_fleet_spelling(placed, pod)))
        else:
            message = (
                f"slice {placed.name} is in pod {placed.pod}, which the fleet lacks; put it back"
            )
            problems.append(Problem("unknown-pod", message, slice=placed.name))
    tables = {}
    for name, programs in plan.programs.items():
        pod = fleet.pod(name)
        if pod and not pod.managed:
            tables[pod.name] = programs
        elif any(programs.values()):
            message = f"pod {name} has circuits, but the fleet has no such pod to program"
            problems.append(Problem("stray-circuit", message, pod=name))
    in_pod = by_pod(known)
    ours = own_holders(fleet, plan)
    for pod in fleet.pods:
        problems += check_chips(pod, in_pod[pod.name], ours)
        proof = PodProof(pod, in_pod[pod.name], by_hand=plan.digest is None)
        problems += proof.check(tables.get(pod.name))
    problems += [*check_gangs(fleet, plan.slices), *check_servicing(plan)]
    problems = [*check_cabling(fleet, plan), *problems]
    # A digest says only that something differs, which adds nothing to a fault that has a name.
    return problems if errors_in(problems) else [*problems, *check_digests(plan)]


def _in_fleet_spelling(placed: Slice, pod: Pod) -> Slice:
    cubes = tuple(cube.name if name and (cube := pod.cube(name)) else name for name in placed.cubes)
    if (pod.name, cubes) == (placed.pod, placed.cubes):
        return placed
    return replace(placed, pod=pod.name, cubes=cubes)
