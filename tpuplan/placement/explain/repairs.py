"""How many slices were repaired, and how good that is proved to be."""

from tpuplan.model.plan import SolverReport
from tpuplan.placement.decisions import Decisions, Reason
from tpuplan.placement.greedy.mending import runs_in_its_pod
from tpuplan.results.allocation import RepairReport


def repair_report(found: Decisions) -> tuple[RepairReport | None, SolverReport | None]:
    """With the highest priority that is in doubt, if any. Neither, if no slice lacks a cube."""
    now = found.occupancy
    if not (broken := {placed.name: placed.request.priority for placed in now.broken()}):
        return None, None
    names = {decision.name for decision in found.by(Reason.REPAIR)} & now.slices.keys()
    running = [now.slices[name] for name in names - broken.keys()]
    chips = [placed.shape.chips for placed in running if runs_in_its_pod(now, placed)]
    # A round names only its first priority in doubt, and those below it are no surer.
    doubts = [
        p for p in found.repairing if p.priority is not None and p.priority >= min(broken.values())
    ]
    doubt = max(doubts, key=lambda proof: proof.priority or 0, default=None)
    return RepairReport(len(chips), sum(chips), len(broken), proved=doubt is None), doubt
