"""The summary of an allocation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from tpuplan.model.plan import Plan, Slice, SliceState, SolverReport
from tpuplan.model.reliability_words import reliability_data, reliability_sentence
from tpuplan.results.allocation import Allocation
from tpuplan.results.slice_figures import PlanFigures, SliceFigures
from tpuplan.text.words import counted
from tpuplan.topology.shape import Shape
from tpuplan.views.changes import changes_data, changes_view, must_restart
from tpuplan.views.layout import Cell, more, page, paragraph, table
from tpuplan.views.usage import cubes_text, usage_data, usage_table

MOST_SLICES = 30
MOST_ITEMS = 10
_FIGURES = "bisection\nGB/s", "all-to-all\nideal", "GB/s a chip\nexpected", "stops\na day", "useful"
_STYLES = {
    SliceState.OK: "",
    SliceState.DEGRADED: "yellow",
    SliceState.BROKEN: "bold red",
    SliceState.PAUSED: "magenta",
}


def allocation_data(allocation: Allocation, figures: PlanFigures) -> dict[str, Any]:
    """What the JSON holds beside the keys of plan.yaml."""
    return {
        **changes_data(allocation),
        "repairs": allocation.repairs and asdict(allocation.repairs),
        "circuit_changes": _change_counts(allocation),
        "figures": [{"name": name, **asdict(entry)} for name, entry in figures.slices.items()],
        "host_availability": figures.reliability.availability.host,
        "reliability": reliability_data(figures.reliability),
        "usage": [usage_data(pod) for pod in allocation.usage],
    }


def allocation_view(
    allocation: Allocation, figures: PlanFigures, advice: RenderableType | None, *, everything: bool
) -> Group:
    plan, most = allocation.plan, None if everything else MOST_ITEMS
    return page(
        changes_view(allocation, most),
        _slices(allocation, figures, everything) if plan.slices else None,
        usage_table(allocation.usage, most),
        advice,
        paragraph([_headline(allocation), *_verdicts(allocation), _circuits_line(allocation)]),
    )


def finished_view(allocation: Allocation) -> Group:
    lines = [f"{event.slice} is {event.event}: {event.cause}." for event in allocation.events]
    return paragraph([*lines, *(f"{note.message}." for note in allocation.notes)])


def _slices(allocation: Allocation, figures: PlanFigures, everything: bool) -> RenderableType:
    plan = allocation.plan
    if everything or len(plan.slices) <= MOST_SLICES:
        return page(_slice_table(plan.slices, plan), _figures_table(plan.slices, figures))
    before = {placed.name: placed for placed in (allocation.previous or plan).slices}
    notable = [s for s in plan.slices if s.state is not SliceState.OK or s != before.get(s.name)]
    notable.sort(key=lambda placed: placed.state is not SliceState.BROKEN)
    shown = notable[:MOST_ITEMS]
    rest = Text(more(len(plan.slices) - len(shown)))
    return page(
        _shape_table(plan.slices, figures),
        Group(_slice_table(shown, plan), rest) if shown else "--all shows each slice.",
    )


def _slice_table(slices: Sequence[Slice], plan: Plan) -> RenderableType:
    pods = (plan.programs.get(pod, {}) for pod in {placed.pod for placed in slices})
    circuits = Counter(c.slice for tables in pods for held in tables.values() for c in held)
    rows: list[list[Cell]] = [
        [
            placed.name,
            placed.pod,
            str(placed.shape),
            placed.wiring.value,
            circuits[placed.name],
            Text(placed.state.value, style=_STYLES[placed.state]),
            cubes_text(placed),
        ]
        for placed in slices
    ]
    return table(["slice", "pod", "shape", "wiring", "circuits", "state", "cubes"], rows, right=[4])


def _figure_cells(figures: SliceFigures) -> tuple[str, ...]:
    def shown(now: float, intact: float, digits: int) -> str:
        text = f"{now:,.{digits}f}"
        if not figures.is_upper_bound:
            return text
        return "?" if round(now, digits) >= round(intact, digits) else f"max {text}"

    expected = f"{figures.expected_all_to_all_low:,.1f}-{figures.expected_all_to_all_high:,.1f}"
    return (
        shown(figures.bisection_gb_per_s, figures.intact_bisection_gb_per_s, 0),
        shown(figures.all_to_all_gb_per_s_per_chip, figures.intact_all_to_all_gb_per_s_per_chip, 1),
        "-" if figures.is_upper_bound or not figures.expected_all_to_all_high else expected,
        f"{figures.interruptions_per_day:.2g}",
        f"{figures.useful:.1%}",
    )


def _with_note(grid: RenderableType, figures: PlanFigures) -> Group:
    notes = [figures_note(figures)]
    if any(entry.is_upper_bound for entry in figures.slices.values()):
        notes += ["For a degraded slice's rates, run `tpuplan analyze --plan DIR --slice NAME`."]
    return Group(grid, Text(" ".join(notes), style="dim"))


def figures_note(figures: PlanFigures) -> str:
    return (
        "The expected rate is calibrated on three published v4 runs. Stops and the useful share "
        "are `goodput`'s estimates for each slice alone, not for its gang, "
        "if a repair may take any cube. " + reliability_sentence(figures.reliability)
    )


def _figures_table(slices: Sequence[Slice], figures: PlanFigures) -> RenderableType:
    rows = [[placed.name, *_figure_cells(figures.slices[placed.name])] for placed in slices]
    return _with_note(table(["slice", *_FIGURES], rows, right=range(1, 6)), figures)


def _shape_table(slices: Sequence[Slice], figures: PlanFigures) -> RenderableType:
    alike = Counter((s.shape, s.wiring.value, figures.slices[s.name]) for s in slices)
    forms = Counter[tuple[Shape, str, tuple[str, ...]]]()
    for (shape, wiring, entry), count in alike.items():
        forms[shape, wiring, _figure_cells(entry)] += count
    largest = sorted(forms.items(), key=lambda item: -item[0][0].chips * item[1])
    rows: list[list[Cell]] = [
        [str(shape), wiring, count, *cells]
        for (shape, wiring, cells), count in largest[:MOST_ITEMS]
    ]
    if rest := largest[MOST_ITEMS:]:
        rows.append(["others", "", sum(count for _, count in rest)])
    return _with_note(table(["shape", "wiring", "slices", *_FIGURES], rows, range(2, 8)), figures)


def _headline(allocation: Allocation) -> str:
    plan = allocation.plan
    states = Counter(placed.state for placed in plan.slices)
    faults = [f"{states[state]:,} {state}" for state in list(SliceState)[1:] if states[state]]
    chips = sum(pod.used_chips for pod in allocation.usage)
    return (
        f"{counted(len(plan.slices), 'slice')} on {counted(chips, 'chip')}"
        + (f" ({', '.join(faults)})" if faults else "")
        + f"; {len(plan.unplaced) + len(plan.still_unplaced):,} unplaced"
        + (f"; {counted(len(allocation.stops), 'stop')}" if allocation.stops else "")
        + f"; {counted(len(must_restart(allocation)), 'restart')}."
    )


def _verdicts(allocation: Allocation) -> list[str]:
    """While a slice lacks cubes, nothing is called optimal that its repair has no part in."""
    placing = allocation.placing
    if not (repairs := allocation.repairs):
        return [_solver_line(placing)] if placing else []
    line = f"Repairs: {repairs.repaired:,} made, {repairs.broken:,} not"
    if repairs.proved:
        line += "; proved to bring back the most chips that they can."
    else:
        line += "; not proved the best, so --effort may help."
    return [line, _solver_line(placing)] if placing and placing.gap is not None else [line]


def _solver_line(solver: SolverReport) -> str:
    if solver.gap is None:
        return "Placement: proved optimal at every priority."
    return (
        f"Placement: not proved optimal. Priority {solver.priority} has {solver.chips:,} chips, "
        f"and the bound is {solver.bound:,} (gap {solver.gap:.3%}); raise --effort."
    )


def _change_counts(allocation: Allocation) -> dict[str, int]:
    return {
        "switches": len(allocation.changes),
        "removed": sum(len(change.remove) for change in allocation.changes),
        "added": sum(len(change.add) for change in allocation.changes),
    }


def _circuits_line(allocation: Allocation) -> str:
    counts = _change_counts(allocation)
    programs = sum(map(len, allocation.plan.programs.values()))
    change = "no circuit changes"
    if counts["switches"]:
        change = f"{counted(counts['added'], 'circuit')} to add, {counts['removed']:,} to remove"
    return f"Switches: {counted(programs, 'program')} verified; {change}."
