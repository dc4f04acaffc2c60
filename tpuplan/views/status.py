"""A map of each pod, a cell a cube, and what the fleet can still do."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from string import ascii_uppercase
from typing import Any

from rich.cells import cell_len
from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.text import Text

from tpuplan.model.plan import Slice, SliceState, by_pod
from tpuplan.results.status import Status
from tpuplan.results.timing import Queued
from tpuplan.results.usage import CubeUsage, PodUsage, Use
from tpuplan.text.times import when
from tpuplan.text.words import counted, listed
from tpuplan.views.advice import MOST_ADVICE, advice_data, advice_view
from tpuplan.views.changes import drain_lines
from tpuplan.views.layout import listing, page, pairs
from tpuplan.views.timing import (
    maintenance_data,
    maintenance_view,
    queue_lines,
    queued_data,
    time_data,
)
from tpuplan.views.usage import usage_data, usage_table

MOST_MAPS = 8
_MARKS = {
    Use.FREE: (".", "green", "free"),
    Use.SPARE: ("spr", "green", "spare"),
    Use.PARTLY_USED: ("part", "cyan", "partly used"),
    Use.DEGRADED: ("degr", "yellow", "degraded"),
    Use.FAILED: ("fail", "bold red", "failed chips"),
    Use.INSTALLING: ("inst", "dim", "installing"),
    Use.CORDONED: ("cord", "magenta", "cordoned"),
    Use.DRAINING: ("drn", "magenta", "draining"),
    Use.MAINTENANCE: ("mnt", "magenta", "in maintenance"),
    Use.HELD: ("held", "dim", "held by another system"),
}
_SUFFIXES = {
    "+": "holds small slices",
    "~": "has a bad link",
    "!": "needs repair",
    ">": "is draining",
}


def status_data(status: Status) -> dict[str, Any]:
    largest = status.largest
    return {
        "pods": [
            usage_data(pod) | {"cubes": [_cube_data(cube) for cube in pod.cubes]}
            for pod in status.pods
        ],
        "slices": [
            {"name": s.name, "pod": s.pod, "shape": str(s.shape), "state": s.state}
            | {
                "owner": s.request.owner,
                "protected": s.request.protected,
                "ends": time_data(s.ends),
            }
            for s in status.slices
        ],
        "largest": largest
        and {"shape": str(largest[0]), "chips": largest[0].chips, "pod": largest[1]},
        "fits": {str(shape): count for shape, count in status.fits.items()},
        "stranded": [asdict(stranded) for stranded in status.stranded],
        "without_spare": list(status.without_spare),
        "needs_repair": [
            {"name": name, "cause": cause} for name, cause in status.needs_repair.items()
        ],
        "best_repair": status.best_repair and asdict(status.best_repair),
        **advice_data(status.ways_out),
        "waiting": list(map(waiting_data, status.queue)),
        "finished": [entry.name for entry in status.finished],
        "maintenance": maintenance_data(status.maintenance),
        "due_now": status.due_now,
        "keep_failing": list(map(vars, status.flaky)),
        "blocked_drains": [asdict(drain) for drain in status.blocked_drains],
        "at_risk": [{"name": name, "cause": cause} for name, cause in status.at_risk.items()],
        "sync": status.sync,
        "not_applied": list(status.not_applied),
        "pending_drains": list(status.pending_drains),
    }


def waiting_data(queued: Queued) -> dict[str, Any]:
    entry = queued.entry
    return {
        "name": entry.name,
        "owner": entry.owner,
        "reason": queued.reason,
        **queued_data(queued),
    }


def _cube_data(cube: CubeUsage) -> dict[str, Any]:
    return asdict(cube) | {"use": cube.use.name.lower()}


def status_view(status: Status, only: Sequence[str], *, everything: bool) -> Group:
    pods = [pod for pod in status.pods if not only or pod.name in only]
    if len(pods) > MOST_MAPS and not only and not everything:
        overview = usage_table(pods, 40)
        return page(
            overview,
            "--pod NAME draws one pod's map, and --all every pod's.",
            _outlook(status, None if everything else 10),
        )
    in_pod = by_pod(status.slices)
    maps = [_pod_map(pod, in_pod[pod.name], status.needs_repair) for pod in pods]
    return page(
        *maps, _key(pods, status.needs_repair), _outlook(status, None if everything else 10)
    )


def _letters(number: int) -> str:
    return (_letters(number // 26 - 1) if number >= 26 else "") + ascii_uppercase[number % 26]


def _suffix(cube: CubeUsage, hurt: Mapping[str, str]) -> str:
    if (cube.has_failed_chips or cube.bad_links) and any(name in hurt for name in cube.slices):
        return "!"
    if cube.in_torus:
        return ">" if cube.use is Use.DRAINING else "~" if cube.bad_links else ""
    return "+" if cube.slices and cube.use is not Use.PARTLY_USED else ""


def _pod_map(pod: PodUsage, slices: Sequence[Slice], hurt: Mapping[str, str]) -> RenderableType:
    tori = [placed for placed in slices if placed.shape.is_whole_cubes]
    letter = {placed.name: _letters(index) for index, placed in enumerate(tori)}
    width = max((cell_len(cube.name) for cube in pod.cubes), default=0)
    cells = []
    for cube in pod.cubes:
        mark, style, _ = (letter[cube.slices[0]], "bold", "") if cube.in_torus else _MARKS[cube.use]
        label = " " * (width - cell_len(cube.name)) + cube.name
        cells.append(
            Text.assemble((label, "dim"), " ", (f"{mark + _suffix(cube, hurt):<5}", style))
        )
    names = [
        Text(
            f"{letter.get(s.name) or s.cubes[0] or '-'} = {s.name} {s.shape}"
            + ("" if s.state is SliceState.OK else f" ({s.state})")
            + " (protected)" * s.request.protected
            + (f" (ends {when(s.ends)})" if s.ends else "")
        )
        for s in (*tori, *(placed for placed in slices if not placed.shape.is_whole_cubes))
    ]
    down = f"; switches down: {listed(pod.switches_down)}" if pod.switches_down else ""
    title = (
        f"{pod.name}: {pod.generation}, {counted(len(pod.cubes), 'cube')}, "
        f"{pod.used_chips:,} chips in use{down}"
    )
    grid = Group(Text(title, style="bold"), Columns(cells, padding=(0, 1), equal=True))
    return page(grid, Columns(names, padding=(0, 3), column_first=True) if names else None)


def _key(pods: Sequence[PodUsage], hurt: Mapping[str, str]) -> Text | None:
    uses = {cube.use for pod in pods for cube in pod.cubes if not cube.in_torus}
    suffixes = {_suffix(cube, hurt) for pod in pods for cube in pod.cubes}
    entries = [f"({mark}) {meaning}" for use, (mark, _, meaning) in _MARKS.items() if use in uses]
    entries += [f"({mark}) {meaning}" for mark, meaning in _SUFFIXES.items() if mark in suffixes]
    return Text("Key: " + ", ".join(entries), style="dim") if entries else None


def _outlook(status: Status, most: int | None) -> RenderableType:
    largest, repair = status.largest, status.best_repair
    fits = [f"{shape}:{count:,}" for shape, count in status.fits.items() if count]
    stranded = [f"{entry.chips:,} {entry.why}" for entry in status.stranded]
    rows = [
        (
            "Largest that fits",
            f"{largest[0]} ({counted(largest[0].chips, 'chip')}) in {largest[1]}"
            if largest
            else "nothing",
        ),
        ("How many more fit", ", ".join(fits) or "none of the common shapes"),
        ("Stranded chips", "; ".join(stranded) or "none"),
        ("Without a spare", listed(status.without_spare, 12) or "no slice"),
    ]
    if repair and not any(advice.parts for advice in status.advice):
        gain = f"{listed(repair.parts)} frees {counted(repair.chips, 'chip')}"
        rows.append(("Best repair", f"{gain}, {repair.effect}"))
    allocate = f"run `{status.commands.allocate()}`"
    if status.needs_repair:
        hurt = listed((f"{name} ({cause})" for name, cause in status.needs_repair.items()), 12)
        rows.insert(0, ("Needs repair", f"{hurt}; {allocate}"))
    if status.at_risk:
        risks = (f"{name} ({cause})" for name, cause in status.at_risk.items())
        rows.insert(0, ("At risk", listed(risks, 12)))
    if sync := status.sync:
        last = f"last success {sync['last_success'] or 'never'}, last turn {sync['last_turn']}"
        rows.insert(0, ("Sync", last + "; paused" * sync["paused"]))
    recorded = status.sync["blockers"] if status.sync else []
    blockers = [entry["message"] for entry in recorded if entry.get("severity") != "warning"]
    if status.not_applied:
        rows.insert(
            0, ("Not yet applied", f"{listed(status.not_applied)}; run `{status.commands.apply()}`")
        )
    if status.pending_drains:
        rows.insert(0, ("Still to drain", f"{listed(status.pending_drains)}; {allocate}"))
    if status.due_now:
        rows.insert(0, ("Due now", f"{'; '.join(status.due_now)}; {allocate}"))
    if status.finished:
        rows.append(("Finished", listed((entry.name for entry in status.finished), 12)))
    flaky = [
        f"{its.cube} has failed {its.failures} times in a week: `{its.command}`"
        for its in status.flaky
    ]
    return page(
        listing("What holds up sync", blockers, most, "bold red"),
        listing("Blocked drains", drain_lines(status.blocked_drains), most, "bold yellow"),
        listing("Waiting, in order", queue_lines(status.queue, status.time), most, "bold yellow"),
        maintenance_view(status.maintenance, status.time, most),
        listing(
            "Notes on maintenance",
            [n.message for n in status.maintenance.notes],
            most,
            "bold yellow",
        ),
        listing("Cubes that keep failing", flaky, most, "bold yellow"),
        pairs(rows),
        advice_view(status.ways_out, status.commands, most and MOST_ADVICE),
    )
