"""Where slices were and where they went, as far as the circuits of one change show it."""

from collections import defaultdict
from dataclasses import dataclass, field

from tpuplan.model.circuit import Changes, Table
from tpuplan.model.fleet import Fleet, Pod


@dataclass
class Footprint:
    """The switches and cubes of some of a slice's circuits."""

    switches: set[str] = field(default_factory=set)
    cubes: set[tuple[str, str]] = field(default_factory=set)  # each with its pod


Footprints = defaultdict[str, Footprint]  # by slice


def footprints(fleet: Fleet, changes: Changes | None) -> tuple[Footprints, Footprints]:
    """Of the circuits that were removed, and of those added. A first plan disturbs nothing."""
    removed: Footprints = defaultdict(Footprint)
    added: Footprints = defaultdict(Footprint)
    for change in changes.switches if changes and changes.start else ():
        if pod := fleet.pod(change.pod):
            _trace(pod, change.switch, change.remove, removed)
            _trace(pod, change.switch, change.add, added)
    return removed, added


def _trace(pod: Pod, switch: str, table: Table, found: Footprints) -> None:
    for north, south, name in table:
        ends = pod.fibre_on(switch, "+", north), pod.fibre_on(switch, "-", south)
        found[name].switches.add(switch)
        found[name].cubes.update((pod.name, fibre.cube) for fibre in ends if fibre)
