"""From a fleet and requests to a proved plan, and from there to disk."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tpuplan.fabric.difference import difference
from tpuplan.fabric.digests import plan_digest, pod_records
from tpuplan.fabric.proof import prove
from tpuplan.fabric.wiring import wire
from tpuplan.files.paths import PathText
from tpuplan.files.plan.folder import write_folder
from tpuplan.files.plan.plan_file import plan_data
from tpuplan.integrations.gke.rules import own_names
from tpuplan.model import limits
from tpuplan.model.fleet import Fleet
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan, Slice, Unplaced
from tpuplan.model.problem import errors_in, refusal
from tpuplan.model.request import Request, is_whole_list
from tpuplan.network.torus.best_twist import twist_of
from tpuplan.placement.planner import place
from tpuplan.results.allocation import Allocation, Note
from tpuplan.text.names import fold
from tpuplan.text.words import listed
from tpuplan.topology.shape import NO_TWIST, standard_twist


def allocate(
    fleet: Fleet,
    requests: Sequence[Request] | None = None,
    *,
    previous: Plan | None = None,
    options: Options | None = None,
) -> Allocation:
    """Repair the previous plan, place the new requests, and prove the result. Writes nothing."""
    _check_names(requests or ())
    placement = place(fleet, requests, previous, options or Options(), twist_of)
    slices = placement.slices
    if len(slices) > limits.SLICES:
        raise refusal(
            "limit", f"the plan is over the limit of {limits.SLICES:,} slices; split the fleet"
        )
    programs = wire(fleet, slices)
    pods = pod_records(fleet, slices, programs)
    plan = Plan(
        slices, programs, pods, placement.unplaced, placement.solver, plan_digest(slices, pods)
    )
    if previous:
        plan = replace(plan, lingering=_lingering(fleet, previous, plan))
    if previous and not is_whole_list(requests):
        plan = replace(plan, still_unplaced=_not_asked_again(previous, plan))
    if faults := errors_in(prove(fleet, plan)):
        raise AssertionError(f"the new plan failed its own proof: {listed(faults, 3)}")
    return Allocation(
        plan,
        fleet,
        previous,
        difference(previous.programs if previous else {}, programs),
        placement.restarts,
        placement.released,
        (*placement.notes, *_spelling_notes(requests or ()), *_twist_notes(fleet, slices)),
        placement.usage,
        previous is None or _differs(previous, plan),
    )


def save_plan(allocation: Allocation, path: PathText) -> bool:
    """Write the plan folder, whole or not at all. False if there was nothing to change."""
    if allocation.changed:
        write_folder(Path(path), allocation)
    return allocation.changed


def plan_document(plan: Plan) -> dict[str, Any]:
    """The keys and values of plan.yaml."""
    return plan_data(plan)


def _check_names(requests: Sequence[Request]) -> None:
    uses = Counter(fold(request.name) for request in requests)
    if repeated := dict.fromkeys(r.name for r in requests if uses[fold(r.name)] > 1):
        raise refusal(
            "duplicate-name", f"{listed(repeated)}: a name is requested twice; rename one"
        )


def _lingering(fleet: Fleet, old: Plan, new: Plan) -> tuple[str, ...]:
    holders = {name for pod in fleet.pods for name in pod.holders} - new.holders
    names = {*old.lingering, *(placed.name for placed in old.slices)}
    return tuple(sorted(name for name in names if own_names([name]) & holders))


def _not_asked_again(old: Plan, new: Plan) -> tuple[Unplaced, ...]:
    settled = {fold(s.request.name) for s in new.slices} | {fold(u.name) for u in new.unplaced}
    return tuple(u for u in (*old.unplaced, *old.still_unplaced) if fold(u.name) not in settled)


def _differs(old: Plan, new: Plan) -> bool:
    """The wording of a refusal and the solver's report are not worth a new file."""
    before, after = ({u.name for u in (*p.unplaced, *p.still_unplaced)} for p in (old, new))
    if before != after or old.lingering != new.lingering:
        return True
    return (old.digest, old.slices, old.pods, old.programs) != (
        new.digest,
        new.slices,
        new.pods,
        new.programs,
    )


def _spelling_notes(requests: Sequence[Request]) -> Iterator[Note]:
    for written, shape in sorted({(r.written_as, r.shape) for r in requests if r.written_as}):
        yield Note("shape", f"{written} is taken as {shape}")


def _twist_notes(fleet: Fleet, slices: Sequence[Slice]) -> Iterator[Note]:
    for placed in slices:
        pod = fleet.pod(placed.pod)
        if placed.twist not in (NO_TWIST, standard_twist(placed.shape)):
            message = (
                f"{placed.name} has the twist {placed.twist}, "
                "which is not a standard one and needs routing support"
            )
            yield Note("nonstandard-twist", message, placed.name)
        elif placed.twist != NO_TWIST and pod and pod.generation.twist_offered is None:
            message = f"{placed.name} is twisted, which is not documented for {pod.generation.name}"
            yield Note("undocumented-twist", message, placed.name)
