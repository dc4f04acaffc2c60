"""What `apply` is about to do, and how it ended."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rich.console import Group, RenderableType

from tpuplan.results.applied import Applied, ResourceReport, SwitchReport
from tpuplan.text.words import counted, listed
from tpuplan.views.layout import Cell, listing, more, page, paragraph, table
from tpuplan.views.problems import problem_data

MOST_ROWS = 30
_TABLES = ("remove", "add", "untuned", "foreign")


def applied_data(applied: Applied) -> dict[str, Any]:
    return {
        "ok": applied.ok,
        "matches": applied.matches,
        "changed": applied.changed,
        "slices": [vars(report) for report in applied.slices],
        "switches": [_switch_data(report) for report in applied.switches],
        "resources": list(map(vars, applied.resources)),
        "stopping": applied.stopping,
        "restarting": applied.restarting,
        "interrupted": applied.interrupted,
        "notes": applied.notes,
        "problems": [problem_data(problem) for problem in applied.problems],
    }


def _switch_data(report: SwitchReport) -> dict[str, Any]:
    return vars(report) | {key: [c._asdict() for c in getattr(report, key)] for key in _TABLES}


def difference_view(applied: Applied, *, everything: bool) -> Group:
    differing = [r for r in applied.switches if r.remove or r.add or r.untuned]
    totals = [sum(len(getattr(report, key)) for report in differing) for key in _TABLES]
    summary = (
        f"{counted(len(differing), 'switch differs', 'switches differ')} from the plan: "
        f"{counted(totals[0], 'circuit')} to remove, {totals[1]:,} to add"
        + (f", {totals[2]:,} without light." if totals[2] else ".")
    )
    lines = [summary if differing else "No circuit differs on the switches that were read."]
    if not differing and not any(r.state in ("matches", "differs") for r in applied.switches):
        lines = ["No switch was read."]
    slices = counted(len(applied.resources), "Slice differs", "Slices differ")
    lines = lines * bool(applied.switches) + [f"{slices} from the plan."] * bool(applied.clusters)
    return page(
        _slices_table(differing, everything) if differing else None,
        resources_table(applied.resources, everything),
        listing("Running slices that stop", applied.stopping, None, "bold red"),
        listing("Slices that restart", applied.restarting, None if everything else MOST_ROWS),
        listing("Notes", [*applied.notes, *_not_read(applied)], None if everything else 10),
        paragraph(lines),
    )


def resources_table(reports: Sequence[ResourceReport], everything: bool) -> RenderableType | None:
    shown = reports[: None if everything else MOST_ROWS]
    grid = table(
        ["slice", "pod", "to do", "why"], [[r.slice, r.pod, r.action, r.reason] for r in shown]
    )
    if len(reports) > len(shown):
        return Group(grid, more(len(reports) - len(shown)))
    return grid if reports else None


def _slices_table(reports: Sequence[SwitchReport], everything: bool) -> RenderableType:
    counts = [
        Counter((r.pod, circuit.slice) for r in reports for circuit in getattr(r, key))
        for key in _TABLES[:3]
    ]
    keys = list(dict.fromkeys(key for count in counts for key in count))
    rows: list[list[Cell]] = [
        ["(foreign)" if name == "(none)" else name, pod, *(count[pod, name] for count in counts)]
        for pod, name in keys[: None if everything else MOST_ROWS]
    ]
    grid = table(["slice", "pod", "remove", "add", "no light"], rows, right=[2, 3, 4])
    return Group(grid, more(len(keys) - len(rows))) if len(keys) > len(rows) else grid


def _not_read(applied: Applied) -> list[str]:
    return [
        f"Not read, as {state}: {listed(names)}. The state keeps what was last put there."
        for state in ("failed", "skipped")
        if (names := [f"{r.pod}/{r.switch}" for r in applied.switches if r.state == state])
    ]


def outcome_view(applied: Applied, *, everything: bool) -> Group:
    most = None if everything else MOST_ROWS
    did = f"Wrote to {applied.written}." if applied.written else "Nothing was changed."
    is_skipped = any(report.state == "skipped" for report in applied.switches)
    systems = ["switches" + " that were read" * is_skipped] * bool(applied.switches) + [
        "Slices"
    ] * bool(applied.clusters)
    verdict = (
        f"The {listed(systems)} match the plan."
        if applied.matches
        else f"The {listed(systems)} are not known to match the plan."
    )
    touched = [report.name for report in applied.slices if report.ready and report.touched]
    others = [report.name for report in applied.slices if report.ready and not report.touched]
    lines = [f"{did} {verdict}" + " Running again is safe." * (applied.changed and not applied.ok)]
    for title, names in (("Ready to start", touched), ("Ready, and not touched", others)):
        lines += [f"{title}: {listed(names, most or len(names))}."] * bool(names)
    not_ready = [f"{report.name}: {report.reason}" for report in applied.slices if not report.ready]
    return page(listing("Not ready", not_ready, most, "bold red"), paragraph(lines))
