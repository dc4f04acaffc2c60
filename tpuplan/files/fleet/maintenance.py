"""A fleet's `maintenance`, checked for meaning."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from tpuplan.files.fleet.spec import MaintenanceSpec
from tpuplan.model.address import resolve_any
from tpuplan.model.fleet import Fleet
from tpuplan.model.maintenance import Address, Campaign, Window, address_text
from tpuplan.reading.document import Document
from tpuplan.reading.yaml_tree import KeyPath
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import listed


class Covered(NamedTuple):
    """What one address in `parts` stands for."""

    name: str  # in the fleet's own spelling
    cubes: tuple[Address, ...] = ()
    switches: tuple[Address, ...] = ()


def covered_by(fleet: Fleet, text: str) -> Covered:
    """A pod stands for its cubes, and any part of a cube for that cube."""
    pod = fleet.pod(text.removeprefix("pod="))
    if pod and (text.startswith("pod=") or not fleet.host(text)):
        name = "pod=" * bool(fleet.host(pod.name)) + pod.name
        return Covered(name, tuple((pod.name, cube.name) for cube in pod.cubes))
    part = resolve_any(fleet, text)
    if part.switch:
        label = "switch=" * text.lower().startswith("switch=")
        return Covered(label + part.address, switches=((part.pod, part.switch),))
    if not part.cube:
        raise BadValue("bad-value", f"{part.address} has no fibre; name its switch")
    return Covered(cube_name(fleet, (part.pod, part.cube)), ((part.pod, part.cube),))


def cube_name(fleet: Fleet, cube: Address) -> str:
    """A cube may be named like a switch."""
    try:
        resolve_any(fleet, address_text(cube))
    except BadValue:
        return f"cube={address_text(cube)}"
    return address_text(cube)


def with_maintenance(fleet: Fleet, document: Document, specs: Sequence[MaintenanceSpec]) -> Fleet:
    entries: dict[KeyPath, Window | Campaign] = {}
    for index, spec in enumerate(specs):
        path = ("maintenance", index)
        parts = _covered(fleet, document, spec.parts or (), (*path, "parts"))
        done = _covered(fleet, document, spec.serviced, (*path, "serviced"))
        with document.checking(*path):
            if not document.has_fault_in(path):
                entries[path] = entry_of(spec, parts, done)
    _warn_of_overlaps(document, entries)
    windows = (entry for entry in entries.values() if isinstance(entry, Window))
    campaigns = (entry for entry in entries.values() if isinstance(entry, Campaign) and entry.cubes)
    return replace(
        fleet,
        windows=tuple(sorted(windows, key=lambda w: (w.start, w.length, w.name))),
        campaigns=tuple(sorted(campaigns, key=lambda c: (c.deadline, c.length, c.name))),
    )


def entry_of(
    spec: MaintenanceSpec, parts: Sequence[Covered], done: Sequence[Covered] = ()
) -> Window | Campaign:
    name = listed((part.name for part in parts), 3)
    cubes = tuple(dict.fromkeys(cube for part in parts for cube in part.cubes))
    switches = tuple(dict.fromkeys(switch for part in parts for switch in part.switches))
    if spec.start is not None and spec.by is None:
        if spec.at_once or spec.serviced:
            message = "a window takes all its parts at once, and ends by itself; for a campaign, "
            raise BadValue("conflict", message + "give `by` in place of `from`")
        return Window(name, spec.start, spec.length, cubes, switches, spec.note)
    if spec.by is None or spec.start is not None:
        code = "missing-key" if spec.by is None else "conflict"
        raise BadValue(code, "give either `from`, for a window, or `by`, for a campaign")
    if switches:
        message = f"a campaign is for cubes; give {address_text(switches[0])} a window, with `from`"
        raise BadValue("conflict", message)
    serviced = {cube for part in done for cube in part.cubes}
    due = tuple(cube for cube in cubes if cube not in serviced)
    return Campaign(name, spec.by, spec.length, spec.at_once or len(cubes), due, spec.note)


def _covered(
    fleet: Fleet, document: Document, texts: Iterable[str], path: KeyPath
) -> list[Covered]:
    found = []
    for index, text in enumerate(texts):
        with document.checking(*path, index):
            found.append(covered_by(fleet, text))
    return found


def overlap(one: Window | Campaign, other: Window | Campaign) -> str | None:
    """In words, if two entries are for the same parts at the same time."""
    shared = set(one.cubes).intersection(other.cubes)
    if isinstance(one, Window) and isinstance(other, Window):
        shared |= set(one.switches).intersection(other.switches)
        shared = shared if one.start < other.end and other.start < one.end else set()
        effect = "another window at this time, and stays out until both have ended"
    elif isinstance(one, Campaign) and isinstance(other, Campaign):
        effect = "another campaign, and is serviced for each, in the order of their deadlines"
    else:
        return None
    return f"{address_text(min(shared))} is also in {effect}" if shared else None


def _warn_of_overlaps(document: Document, entries: dict[KeyPath, Window | Campaign]) -> None:
    earlier: defaultdict[Address, list[KeyPath]] = defaultdict(list)
    for path, entry in entries.items():
        parts = entry.cubes + (entry.switches if isinstance(entry, Window) else ())
        for other in dict.fromkeys(other for part in parts for other in earlier[part]):
            if words := overlap(entry, entries[other]):
                message = f"{words} (line {document.tree.locate(other)[0]})"
                document.report(path, "overlapping-maintenance", message, "warning")
                break
        for part in parts:
            earlier[part].append(path)
