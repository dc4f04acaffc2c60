"""One slice, as the page's scripts take it."""

from collections import defaultdict
from typing import Any

from tpuplan.model.fleet import Pod
from tpuplan.model.holding import report_on, resource_name
from tpuplan.model.plan import Slice
from tpuplan.results.report import Report
from tpuplan.text.times import when
from tpuplan.text.words import listed
from tpuplan.topology.cube import AXES, SWITCHES
from tpuplan.views.report.failed_parts import host_names, hosts_in
from tpuplan.views.report.rows import terms


def slice_data(report: Report, pod: Pod, placed: Slice) -> dict[str, Any]:
    return {
        "name": placed.name,
        "pod": placed.pod,
        "shape": str(placed.shape),
        "wiring": placed.wiring,
        "owner": placed.request.owner,
        "condition": report.condition_of(placed.name),
        "cubes": placed.cubes,
        "lost": {entry.place: entry.cube for entry in placed.lost},
        "facts": _facts(pod, placed),
        "figures": _figures(report, placed),
        **(_wiring(placed) if placed.shape.is_whole_cubes else {"hosts": _hosts(pod, placed)}),
    }


def _facts(pod: Pod, placed: Slice) -> list[tuple[str, str]]:
    request, reported = placed.request, report_on(pod, placed)
    block = placed.partition or (placed.origin and f"from chip {'.'.join(map(str, placed.origin))}")
    state = f", {reported.state} at the last import" if reported else ""
    facts = {
        "Terms": terms(request) + " · not resilient" * (not request.resilient),
        "Gang": request.count > 1 and f"member {placed.number} of {request.count}",
        "Twist": placed.topology.has_axes and any(placed.twist) and str(placed.twist),
        "Ends": placed.ends and when(placed.ends),
        "Block": block,
        "In the cluster": pod.manager and resource_name(pod, placed) + state,
        "Circuits left out": listed(placed.left_out, 8),
    }
    return [(name, str(text)) for name, text in facts.items() if text]


def _figures(report: Report, placed: Slice) -> list[str] | None:
    if not report.condition_of(placed.name).runs:
        return None
    figures = report.figures.slices[placed.name]
    bound = "≤" * figures.is_upper_bound
    return [
        f"{bound}{figures.bisection_gb_per_s:,.0f}",
        f"{bound}{figures.all_to_all_gb_per_s_per_chip:,.1f}",
        f"{bound}{figures.expected_all_to_all_gb_per_s_per_chip:,.1f}",
        f"{figures.interruptions_per_day:.2g}",
        f"{figures.useful:.1%}",
    ]


def _wiring(placed: Slice) -> dict[str, Any]:
    topology = placed.topology
    if topology.has_axes:
        return {"grid": placed.shape.grid, "next": [topology.next_cubes(f"{a}00") for a in AXES]}
    # Each cube sees the same network, so the first one's links describe it.
    switches = defaultdict(list)
    for switch in SWITCHES:
        switches[topology.next_cubes(switch)[0]].append(switch)
    return {"shifts": sorted(switches.items())}


def _hosts(pod: Pod, placed: Slice) -> list[int]:
    """The numbers of the hosts of a slice inside one cube."""
    if not (cube := pod.cube(placed.cubes[0] or "")):
        return []
    if cube.partitions and placed.partition:
        nodes = cube.partitions.nodes_in(cube.partitions.masks[placed.partition])
        return [number for number, name in enumerate(host_names(cube), 1) if name in nodes]
    return hosts_in(placed.mask)
