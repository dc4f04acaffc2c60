"""How good the repairs are proved to be, and what --salvage would add."""

from tpuplan.model.plan import SolverReport
from tpuplan.placement.repair.casualties import chips_by_priority
from tpuplan.placement.repair.schedule import Repairs
from tpuplan.placement.repair.together import salvageable
from tpuplan.results.allocation import RepairReport


def repair_report(repairs: Repairs) -> tuple[RepairReport | None, SolverReport]:
    """None if no slice lacks a cube. The solver's report names the first priority in doubt."""
    slices, options = repairs.occupancy.slices, repairs.admission.options
    if not (broken := repairs.broken()):
        return None, SolverReport()
    repaired = [slices[name] for name in repairs.restored & slices.keys()]
    chips, lacking = chips_by_priority(repaired), chips_by_priority(broken)
    # Room is made for one slice at a time, so another order might have served more.
    doubts = repairs.doubts | {p: lacking[p] for p in repairs.made_room}
    doubts = {priority: more for priority, more in doubts.items() if more and lacking[priority]}
    salvage = None
    if not options.salvage:
        salvage = salvageable(repairs.occupancy, broken, options.effort)
    report = RepairReport(len(repaired), chips.total(), len(broken), not doubts, salvage)
    if salvage:
        doubts[salvage.priority] = max(salvage.bound, doubts.get(salvage.priority, 0))
    if not doubts:
        return report, SolverReport()
    top = max(doubts)
    bound = chips[top] + doubts[top]
    return report, SolverReport("feasible", top, chips[top], bound, round(doubts[top] / bound, 6))
