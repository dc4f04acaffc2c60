"""Slices in the form of a system that runs or draws them."""

from collections.abc import Sequence

from tpuplan.integrations.gke import export as gke
from tpuplan.integrations.graphml import export as graphml
from tpuplan.integrations.launchers import hosts
from tpuplan.model.address import find_pod
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan, slices_named
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.results.export import Export
from tpuplan.text.words import listed

_FOR_SLICES = {"gke": gke, "hosts": hosts, "graphml": graphml}


def slice_files(
    target: str, fleet: Fleet, plan: Plan, only: Sequence[str], stopped: Sequence[str]
) -> Export:
    writer = _FOR_SLICES[target]
    chosen = [s for name in only for s in slices_named(name, plan.slices, "--slice")] or list(
        plan.slices
    )
    skipped = {state: [s for s in chosen if s.state == state] for state in ("broken", "paused")}
    if writer is gke:
        skipped |= gke.passed_over(fleet, plan, chosen, is_chosen=bool(only))
    left_out = {placed.name for slices in skipped.values() for placed in slices}
    pods = {placed: find_pod(fleet, placed.pod) for placed in chosen if placed.name not in left_out}
    if problems := [
        Problem(
            "unsupported",
            f"slice {placed.name} {why}; choose the others with --slice",
            slice=placed.name,
        )
        for placed, pod in pods.items()
        if (why := writer.cannot_express(placed, pod))
    ]:
        raise TpuplanError(problems)
    files = {
        name: text
        for placed, pod in pods.items()
        for name, text in writer.files(placed, pod).items()
    }
    notes = [
        f"Left out, as {why}: {listed(s.name for s in slices)}."
        for why, slices in skipped.items()
        if slices
    ]
    steps = (
        gke.apply_script(fleet, plan, [*pods, *skipped["paused"]], stopped, is_chosen=bool(only))
        if writer is gke
        else Export({})
    )
    return Export(files | steps.files, (*notes, *steps.notes))
