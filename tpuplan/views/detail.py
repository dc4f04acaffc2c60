"""One part, or one slice."""

import json
from dataclasses import asdict
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from tpuplan.results.status import PartStatus, SliceDetail, SliceStatus
from tpuplan.text.times import when
from tpuplan.text.units import duration_text
from tpuplan.text.words import counted, listed, owned
from tpuplan.views.advice import advice_data, advice_view
from tpuplan.views.layout import Cell, listing, page, pairs, paragraph, section
from tpuplan.views.status import waiting_data
from tpuplan.views.timing import queue_lines, time_data
from tpuplan.views.usage import cubes_text


def part_data(status: PartStatus) -> dict[str, Any]:
    return {
        "part": status.part,
        "address": status.address,
        "host": status.host,
        "cube_state": status.state,
        "failures": [
            {"part": f.part, "address": f.address, "note": f.note} for f in status.failures
        ],
        "safe_to_remove": status.safe_to_remove,
        "unknown": status.unknown,
        "maintenance": status.maintenance,
        "slices": [asdict(effect) for effect in status.slices],
    }


def part_view(status: PartStatus) -> Group:
    name = f"{status.part} {status.address}" + (f" ({status.host})" if status.host else "")
    if status.safe_to_remove:
        verdict = Text(f"Safe to pull: nothing uses {name}.", style="bold green")
    elif status.safe_to_remove is None:
        doubt = f"Unknown whether {name} is safe to pull: {status.unknown}."
        verdict = Text(doubt, style="bold yellow")
    else:
        users = counted(len(status.slices), "slice uses", "slices use")
        verdict = Text(f"NOT safe to pull: {users} {name}.", style="bold red")
    effects = [f"{owned(effect.name, effect.owner)} {effect.detail}" for effect in status.slices]
    facts = [
        f"{failure.part} {failure.address} has failed"
        + (f": {failure.note}" if failure.note else "")
        for failure in status.failures
    ]
    facts += filter(None, [status.maintenance])
    if status.state not in (None, "ready"):
        facts.append(f"its cube is {status.state}")
    elif status.safe_to_remove and not facts:
        facts.append("it is not marked, so the next `allocate` may use it; `tpuplan mark` it first")
    return page(
        verdict, listing("If it is pulled", effects, None), listing("In the fleet", facts, None)
    )


def slice_data(status: SliceStatus) -> dict[str, Any]:
    return {
        "slices": [_detail_data(detail) for detail in status.slices],
        "waiting": [waiting_data(status.queued)] if status.queued else [],
        "finished": status.finished and status.finished.reason,
        "not_applied": status.not_applied,
        **advice_data(status.ways_out),
    }


def _detail_data(detail: SliceDetail) -> dict[str, Any]:
    placed, request = detail.slice, detail.slice.request
    return {
        "name": placed.name,
        "pod": placed.pod,
        "shape": str(placed.shape),
        "wiring": placed.wiring,
        "state": placed.state,
        "needs_repair": detail.needs_repair,
        "priority": request.priority,
        "resilient": request.resilient,
        "protected": request.protected,
        "owner": request.owner,
        "ends": time_data(placed.ends),
        "cubes": placed.cubes,
        "origin": placed.origin,
        "partition": placed.partition,
        "resource_name": detail.resource_name,
        "reported": detail.reported,
        "at_risk": detail.at_risk,
        **detail.workload,
        "left_out": [str(fibre) for fibre in placed.left_out],
        "faults": detail.faults,
        "hosts": [host for _, hosts in detail.hosts for host in hosts],
    }


def slice_view(status: SliceStatus) -> Group:
    waiting = queue_lines([status.queued] if status.queued else [], status.time)
    finished = f"{ended.name} has finished: {ended.reason}." if (ended := status.finished) else None
    apply = status.commands.apply()
    pending = f"The plan is not yet applied in {listed(status.not_applied)}; run `{apply}`."
    return page(
        finished,
        listing("Waiting, as of its last try", waiting, None),
        *map(_detail, status.slices),
        pending if status.not_applied else None,
        advice_view(status.ways_out, status.commands, None),
    )


def _detail(detail: SliceDetail) -> RenderableType:
    placed, request = detail.slice, detail.slice.request
    terms = [f"priority {request.priority}", "resilient" if request.resilient else "not resilient"]
    rows: list[tuple[str, Cell]] = [
        ("state", "needs repair" if detail.needs_repair else placed.state),
        ("at risk" if detail.at_risk else "faults", listed(detail.faults, 12)),
        ("in the cluster", ", ".join(filter(None, (detail.resource_name, detail.reported)))),
        ("shape", f"{placed.shape} {placed.wiring}, {counted(placed.shape.chips, 'chip')}"),
        ("terms", ", ".join([*terms, *["protected"] * request.protected])),
        (
            "ends",
            when(placed.ends)
            if placed.ends
            else f"after {duration_text(placed.left)} of running"
            if placed.left
            else "",
        ),
        ("owner", request.owner or ""),
        ("cubes", f"{cubes_text(placed)} in {placed.pod}"),
        ("left out", counted(len(placed.left_out), "circuit") if placed.left_out else ""),
        *((f"hosts of {cube}", " ".join(hosts)) for cube, hosts in detail.hosts),
    ]
    shown = section(placed.name, pairs(row for row in rows if row[1]))
    return (
        Group(shown, "", section("A workload needs", _workload(detail)))
        if detail.workload
        else shown
    )


def _workload(detail: SliceDetail) -> Group:
    """As YAML, to be pasted."""
    lines = []
    for key, values in detail.workload.items():
        lines.append(f"{'nodeSelector' if key == 'node_selector' else key}:")
        lines += [f"  {name}: {json.dumps(value)}" for name, value in values.items()]
    return paragraph(lines)
