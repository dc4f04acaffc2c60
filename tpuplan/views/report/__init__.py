"""The report: one HTML page that needs no network. The page draws itself from embedded data."""

from collections import defaultdict
from importlib.resources import files
from typing import Any

from jinja2 import Environment

from tpuplan.model.circuit import Table
from tpuplan.model.plan import Slice
from tpuplan.results.report import Report
from tpuplan.text.names import fold
from tpuplan.text.units import chance_text, given_share_text
from tpuplan.text.words import counted, owned
from tpuplan.topology.cube import AXES, CUBE_CHIPS, SWITCHES

_MOST_PROBLEMS = 10


def report_html(report: Report) -> str:
    page, style, script = (
        (files(__name__) / name).read_text("utf-8") for name in ("page.html", "page.css", "page.js")
    )
    plan, pods = report.plan, report.status.pods
    unplaced = [(owned(entry.name, entry.owner), entry.reason) for entry in plan.waiting]
    used, chips = (
        sum(pod.used_chips for pod in pods),
        CUBE_CHIPS * sum(len(pod.cubes) for pod in pods),
    )
    summary = [
        counted(len(pods), "pod"),
        f"{counted(len(plan.slices), 'slice')} on {used:,} of {chips:,} chips",
        f"{len(unplaced):,} unplaced",
        f"pending changes on {counted(len(report.changes), 'switch', 'switches')}",
    ]
    return (
        Environment(autoescape=True, keep_trailing_newline=True)
        .from_string(page)
        .render(
            style=style,
            script=script,
            summary=summary,
            problems=report.problems[:_MOST_PROBLEMS],
            more_problems=max(0, len(report.problems) - _MOST_PROBLEMS),
            unplaced=unplaced,
            hosts_up=given_share_text(report.figures.host_availability),
            data=_data(report),
        )
    )


def _data(report: Report) -> dict[str, Any]:
    tables: dict[Table, int] = {}  # most of a pod's switches hold one of three

    def number(table: Table) -> int:
        return tables.setdefault(table, len(tables))

    programs = {fold(pod): by_switch for pod, by_switch in report.plan.programs.items()}
    changes = {(fold(c.pod), c.switch): (number(c.remove), number(c.add)) for c in report.changes}
    pods = []
    for pod, usage in zip(report.fleet.pods, report.status.pods, strict=True):
        faults = defaultdict(list)
        for failure in pod.failures:
            faults[failure.cube].append(
                failure.address + (f" ({failure.note})" if failure.note else "")
            )
        key = fold(pod.name)
        pods.append(
            {
                "name": pod.name,
                "generation": usage.generation,
                "down": usage.switches_down,
                "cubes": [[c.name, c.use.value, c.slices, faults[c.name]] for c in usage.cubes],
                "switches": [
                    [
                        switch,
                        number(programs[key][switch]),
                        *changes.get((key, switch), [number(())] * 2),
                    ]
                    for switch in (SWITCHES if key in programs else ())
                ],
            }
        )
    return {
        "pods": pods,
        "slices": [_slice(report, s) for s in report.status.slices],
        "tables": list(tables),
    }


def _slice(report: Report, placed: Slice) -> dict[str, Any]:
    figures, topology = report.figures.slices[placed.name], placed.topology
    has_grid = placed.shape.is_whole_cubes and topology.has_axes
    return {
        "name": placed.name,
        "pod": placed.pod,
        "shape": str(placed.shape),
        "wiring": placed.wiring.value,
        "twist": str(topology.offsets),
        "state": "needs repair"
        if placed.name in report.status.needs_repair
        else placed.state.value,
        "cubes": placed.cubes,
        "origin": placed.origin,
        "grid": placed.shape.grid if has_grid else None,
        "next": [topology.next_cubes(f"{axis}00") for axis in AXES] if has_grid else None,
        "leftOut": [str(fibre) for fibre in placed.left_out],
        "figures": [
            f"{figures.bisection_gb_per_s:,.0f}",
            f"{figures.all_to_all_gb_per_s_per_chip:,.1f}",
            chance_text(figures.availability),
        ],
    }
