"""How good the repairs are proved to be, and what --salvage would add."""

from collections.abc import Callable

from tpuplan.model.plan import Slice, SolverReport
from tpuplan.placement.repair.casualties import chips_by_priority, runs_in_its_pod
from tpuplan.placement.repair.restoration import Restoration
from tpuplan.results.allocation import RepairReport, Salvage


def repair_report(
    repairs: Restoration, with_salvage: Callable[[], Restoration]
) -> tuple[RepairReport | None, SolverReport]:
    """None if no slice lacks a cube. The solver's report names the first priority in doubt."""
    if not (broken := repairs.broken()):
        return None, SolverReport()
    repaired = _running_again(repairs)
    chips, lacking = chips_by_priority(repaired.values()), chips_by_priority(broken)
    doubts = repairs.doubts | {priority: lacking[priority] for priority in repairs.taken_in_turn}
    doubts = {priority: more for priority, more in doubts.items() if more and lacking[priority]}
    salvage = None
    if not repairs.admission.options.salvage and len(broken) + len(repaired) > 1:
        salvage = _gain(repaired, _running_again(with_salvage()))
    report = RepairReport(len(repaired), chips.total(), len(broken), not doubts, salvage)
    if salvage:
        doubts[salvage.priority] = lacking[salvage.priority]
    if not any(doubts.values()):
        return report, SolverReport()
    top = max(priority for priority, more in doubts.items() if more)
    bound = chips[top] + doubts[top]
    return report, SolverReport("feasible", top, chips[top], bound, round(doubts[top] / bound, 6))


def _running_again(repairs: Restoration) -> dict[str, Slice]:
    slices = filter(None, map(repairs.occupancy.slices.get, repairs.restored))
    return {placed.name: placed for placed in slices if runs_in_its_pod(repairs.occupancy, placed)}


def _gain(plain: dict[str, Slice], salvaged: dict[str, Slice]) -> Salvage | None:
    won = [placed for name, placed in salvaged.items() if name not in plain]
    lost = [placed for name, placed in plain.items() if name not in salvaged]
    more, fewer = chips_by_priority(won), chips_by_priority(lost)
    top = max((p for p in more | fewer if more[p] != fewer[p]), default=None)
    if top is None or more[top] < fewer[top]:
        return None
    return Salvage(len(won), more.total(), top, len(lost), fewer.total())
