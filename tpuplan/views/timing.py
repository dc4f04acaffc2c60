"""The queue with its start times, and the maintenance to come."""

from collections.abc import Sequence
from typing import Any

from rich.console import RenderableType

from tpuplan.results.timing import MaintenanceOutlook, MaintenanceStep, Queued
from tpuplan.text.times import length_text, moment_text, when
from tpuplan.text.units import duration_text
from tpuplan.text.words import counted, listed, owned
from tpuplan.views.layout import more, page, pairs, section


def time_data(seconds: float | None) -> str | None:
    return None if seconds is None else moment_text(seconds)


def queued_data(queued: Queued) -> dict[str, Any]:
    return {"expected_start": time_data(queued.expected_start), "holds": list(queued.holds)}


def maintenance_data(outlook: MaintenanceOutlook) -> dict[str, Any]:
    return {
        "ready": outlook.ready,
        "due": outlook.due,
        "on_time": outlook.on_time,
        "switches_out": outlook.switches_out,
        "timeline": [
            vars(step) | {"start": moment_text(step.start), "end": moment_text(step.end)}
            for step in outlook.timeline
        ],
        "notes": list(map(vars, outlook.notes)),
        "margins": outlook.margins,
    }


def standing(queued: Queued, now: int) -> str:
    """What is known of its turn. It is empty if nothing is."""
    facts = [f"first in line, and holds room in {listed(queued.holds, 3)}"] * bool(queued.holds)
    if (start := queued.expected_start) is not None and start <= now:
        facts.append("it fits now")
    elif start is not None:
        facts.append(f"should start at {when(start)}, in {duration_text(start - now)}")
    return "; ".join(facts)


def queue_lines(queue: Sequence[Queued], now: int) -> list[str]:
    lines = []
    for queued in queue:
        entry, turn = queued.entry, standing(queued, now)
        facts = turn if entry.request else "needs its requests file"
        who = owned(entry.name, entry.owner) + f" ({facts})" * bool(facts)
        lines.append(f"{who}: {queued.reason}")
    return lines


def step_text(step: MaintenanceStep) -> str:
    hit = [f"moves {listed(step.moves, 4)}"] * bool(step.moves)
    hit += [f"pauses {listed(step.pauses, 4)}"] * bool(step.pauses)
    length, cubes = length_text(step.end - step.start), counted(len(step.parts), "cube")
    what = {
        "window": f"window on {step.name} for {length}",
        "service": f"service of {cubes} on which nothing runs, for {length}",
        "wave": f"wave of {cubes}, for {length}",
        "deadline": f"deadline of the campaign on {step.name}, with {cubes} to go",
    }[step.kind]
    note = f" ({step.note})" if step.note and step.kind in ("window", "deadline") else ""
    quiet = ["stops no slice"] * (step.kind == "window")
    return "; ".join([what + note, *(hit or quiet)])


def maintenance_view(
    outlook: MaintenanceOutlook, now: int, most: int | None, *, ready: str = "Ready for work"
) -> RenderableType | None:
    if not outlook.timeline:
        return None
    steps = list(outlook.timeline)
    left_out = [step for step in steps if step.kind != "deadline"][most:] if most else []
    rows = []
    for step in steps:
        if step not in left_out:
            rows.append(("now" if step.start <= now else when(step.start), step_text(step)))
        elif step is left_out[0]:
            rows.append(("", more(len(left_out))))
    parts = *outlook.ready, *outlook.switches_out
    rows += [(ready, listed(parts, 4 * (most or len(parts))))] * bool(parts)
    title = "Maintenance" if outlook.on_time else "Maintenance: NOT on time"
    body = page(pairs(rows), *outlook.margins)
    return section(title, body, "bold" if outlook.on_time else "bold red")
