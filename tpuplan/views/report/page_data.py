"""The data from which the page's scripts draw pods, slices, switches and the history."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from tpuplan.model.circuit import Table
from tpuplan.model.fleet import Cube, Pod, State
from tpuplan.model.holding import others_chips, own_holders
from tpuplan.model.plan import by_pod
from tpuplan.results.history import Log
from tpuplan.results.report import Report
from tpuplan.results.usage import CubeUsage
from tpuplan.text.names import fold
from tpuplan.text.words import listed, printable
from tpuplan.topology.cube import SWITCHES
from tpuplan.views.log import entry_heading
from tpuplan.views.report.failed_parts import host_names, host_of, hosts_in
from tpuplan.views.report.labels import common_start, short_labels
from tpuplan.views.report.slice_data import slice_data

MOST_ENTRIES = 500
MOST_EVENTS = 20_000
_SLICE_LABEL, _CUBE_LABEL = 20, 12


def page_data(report: Report) -> dict[str, Any]:
    tables: dict[Table, int] = {}  # most of a pod's switches hold one of three
    switches = _switches(report, lambda table: tables.setdefault(table, len(tables)))
    pods, slices, in_pod = [], [], by_pod(report.status.slices)
    ours = own_holders(report.fleet, report.plan)
    for pod, usage in zip(report.fleet.pods, report.status.pods, strict=True):
        labels = short_labels((cube.name for cube in pod.cubes), _CUBE_LABEL)
        holders = _holders(pod, ours)
        cubes = zip(pod.cubes, usage.cubes, strict=True)
        pods.append(
            {
                "name": pod.name,
                "facts": [usage.generation, pod.zone, pod.managed and f"managed by {pod.managed}"],
                "note": printable(pod.note or ""),
                "down": {f.switch: printable(f.note or "") for f in pod.failures if f.switch},
                "cubes": [_cube(pod, *pair, labels, holders) for pair in cubes],
                "switches": switches[fold(pod.name)],
            }
        )
        labels = short_labels((placed.name for placed in in_pod[pod.name]), _SLICE_LABEL)
        slices += [slice_data(report, pod, s) | {"label": labels[s.name]} for s in in_pod[pod.name]]
    return {
        "pods": pods,
        "slices": slices,
        "waitingOwners": [
            (entry.name, entry.owner) for entry in report.plan.waiting if entry.owner
        ],
        "tables": list(tables),
        **_history(report.history),
    }


def _switches(report: Report, number: Callable[[Table], int]) -> Mapping[str, list[Any]]:
    """By pod: each switch's name, with the numbers of its table, removals and additions."""
    changes = {(fold(c.pod), c.switch): (c.remove, c.add) for c in report.changes}
    switches = defaultdict(list)
    for pod, tables in report.plan.programs.items():
        for switch in SWITCHES:
            step = changes.get((fold(pod), switch), ((), ()))
            switches[fold(pod)].append([switch, *map(number, (tables[switch], *step))])
    return switches


def _holders(pod: Pod, ours: set[str]) -> Mapping[str, list[str]]:
    """By cube: the slices of other systems that have it, or a partition of it."""
    holders = defaultdict(list)
    for cube in pod.cubes:
        if cube.held_by and fold(cube.held_by) not in ours:
            holders[cube.name].append(cube.held_by)
    for name, _, holder in others_chips(pod, ours):
        holders[name].append(holder)
    return holders


def _cube(
    pod: Pod,
    cube: Cube,
    usage: CubeUsage,
    labels: Mapping[str, str],
    holders: Mapping[str, list[str]],
) -> dict[str, Any]:
    hosts, state = host_names(cube), pod.state_of(cube)
    prefix = common_start(hosts)
    failures = [
        {
            "part": failure.part,
            "address": failure.address,
            "host": host_of(pod, failure),
            "hosts": hosts_in(failure.chips),
            "note": printable(failure.note or ""),
        }
        for failure in pod.failures_of(cube.name)
    ]
    # A fleet may have 16,384 cubes, so what is usual is left out.
    optional = {
        "label": labels[cube.name] != cube.name and labels[cube.name],
        "port": cube.port,
        "slices": usage.slices,
        "state": state is not State.READY and state,
        "note": printable(cube.note or ""),
        "holder": listed(holders[cube.name]),
        "hosts": hosts and [prefix, *(name[len(prefix) :] for name in hosts)],
        "isManaged": bool(pod.managed and not cube.hosts),
        "failures": failures,
        "badLinks": usage.bad_links,
    }
    return {"name": cube.name, "use": usage.use} | {k: v for k, v in optional.items() if v}


def _history(log: Log) -> dict[str, Any]:
    entries: list[dict[str, Any]] = []
    room = MOST_EVENTS
    for entry in reversed(log.entries[-MOST_ENTRIES:]):
        if room <= 0:
            break
        events = [
            *((e.slice, e.event, e.cause) for e in entry.events),
            *((name, "waits", reason) for name, reason in entry.waits),
            *((name, "", message) for name, message in entry.notes),
        ]
        room -= len(events)
        shown = [(name, printable(event), printable(cause)) for name, event, cause in events]
        entries.append({"heading": printable(entry_heading(entry)), "events": shown})
    return {
        "history": entries,
        "earlierChanges": len(log.entries) - len(entries),
        "tornLines": len(log.problems),
    }
