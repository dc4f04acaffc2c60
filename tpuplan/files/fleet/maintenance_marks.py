"""Windows and campaigns, written into the fleet file and taken out of it."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from tpuplan.files.fleet.editor import FleetEditor
from tpuplan.files.fleet.maintenance import Covered, covered_by, cube_name, entry_of, overlap
from tpuplan.files.fleet.spec import MaintenanceSpec
from tpuplan.model.maintenance import Address, Campaign, Window, address_text
from tpuplan.model.observation import Observation
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold
from tpuplan.text.times import length_text, when
from tpuplan.text.words import counted, listed

# GKE says when its maintenance starts, and not how long it lasts.
ASSUMED_LENGTH = "4h"


class MaintenanceMarker:
    def __init__(self, editor: FleetEditor) -> None:
        self.editor, self.file, self.fleet = editor, editor.file, editor.fleet
        self.specs = editor.spec.maintenance if editor.spec else []
        self.done: list[str] = []
        self.notes: list[str] = []

    def plan(self, addresses: Sequence[str], terms: dict[str, Any], now: int) -> None:
        """`terms` are the other keys of the entry, as text."""
        parts = self._covered(addresses)
        data = {"parts": [part.name for part in parts]} | terms
        new = entry_of(MaintenanceSpec.model_validate(data), parts)
        known = [entry_of(s, self._covered(s.parts), self._covered(s.serviced)) for s in self.specs]
        same = [i for i, other in enumerate(known) if _but_for_width(other) == _but_for_width(new)]
        if isinstance(new, Campaign) and new not in known and same:
            self.file.set(self._nodes()[same[0]], "at_once", terms.get("at_once"))
            self.done.append(f"{_described(new)} now takes {counted(new.at_once, 'cube')} at once")
            return
        if is_new := new not in known:
            self._nodes().append(self.file.new(data))
            overlaps = filter(None, (overlap(new, other) for other in known))
            self.notes += [f"{words}." for words in dict.fromkeys(overlaps)]
        self.done.append(f"{_described(new)} {'is' if is_new else 'was already'} planned")
        if (new.end if isinstance(new, Window) else new.deadline) <= now:
            self.notes.append(f"That time has already passed: it is now {when(now)}.")

    def serviced(self, addresses: Sequence[str]) -> tuple[Address, ...]:
        """Each cube is done for the campaign that has the earliest deadline. Gives those cubes."""
        left = named = dict.fromkeys(c for part in self._covered(addresses) for c in part.cubes)
        if not left:
            raise BadValue("bad-value", "only cubes are serviced; a window ends by itself")
        known: set[Address] = set()
        for index, spec in sorted(enumerate(self.specs), key=lambda entry: entry[1].by or 0):
            parts = self._covered(spec.parts)
            entry = entry_of(spec, parts, self._covered(spec.serviced))
            if not isinstance(entry, Campaign):
                continue
            known.update(cube for part in parts for cube in part.cubes)
            if cubes := [cube for cube in entry.cubes if cube in left]:
                names = [cube_name(self.fleet, cube) for cube in cubes]
                self.file.set(self._nodes()[index], "serviced", [*spec.serviced, *names])
                left = {cube: None for cube in left if cube not in cubes}
                rest = counted(len(entry.cubes) - len(cubes), "cube")
                self.done.append(
                    f"serviced {listed(names)}, which leaves {rest} in {_described(entry)}"
                )
        if not self.done and not known.issuperset(left):
            strangers = listed(address_text(cube) for cube in left if cube not in known)
            raise BadValue("bad-value", f"no campaign has {strangers}; `mark ok` cancels a window")
        if left:
            self.done.append(f"no campaign still needs {listed(map(address_text, left))}")
        return tuple(cube for cube in named if cube not in left)

    def cancel(self, parts: Iterable[Covered]) -> None:
        """Takes cubes and switches out of every entry that still needs them."""
        gone = {address for part in parts for address in (*part.cubes, *part.switches)}
        for index, spec in reversed(list(enumerate(self.specs))):
            listed_parts = self._covered(spec.parts)
            entry = entry_of(spec, listed_parts, self._covered(spec.serviced))
            needed = entry.cubes + (entry.switches if isinstance(entry, Window) else ())
            if hit := gone.intersection(needed):
                self._keep(index, self._without(spec.parts, hit))
                names = listed(address_text(address) for address in needed if address in hit)
                self.done.append(f"{_described(entry)} is cancelled for {names}")
                if spec.source:
                    self.notes.append(f"The import `{spec.source}` may bring that window back.")

    def refresh(self, seen: Observation, source: str) -> None:
        """The windows that an import saw, in place of those that it wrote for the same cubes."""
        cubes = {
            (fold(pod.name), fold(cube.name)): (cube.maintenance_at, f"{pod.name}/{cube.name}")
            for pod in seen.pods.values()
            for cube in pod.cubes.values()
            if cube.says_maintenance
        }
        new = {key: its for key, its in cubes.items() if its[0] is not None}
        for index, spec in reversed(list(enumerate(self.specs))):
            stale = set()
            for part in self._covered(spec.parts) if spec.source == source else ():
                for cube in part.cubes:
                    key = fold(cube[0]), fold(cube[1])
                    if key in cubes and cubes[key][0] != spec.start:
                        stale.add(cube)
                    else:
                        new.pop(key, None)
            if stale:
                self._keep(index, self._without(spec.parts, stale))
        for start in sorted({start for start, _ in new.values() if start is not None}):
            parts = sorted(name for its, name in new.values() if its == start)
            data = {"parts": parts, "from": when(start), "for": ASSUMED_LENGTH, "source": source}
            self._nodes().append(self.file.new(data))
            seen.notes.append(
                f"Maintenance is scheduled on {listed(parts, 3)} from {when(start)}. Its length is "
                f"not given, and is assumed to be {ASSUMED_LENGTH}; you may edit `for`."
            )

    def _without(self, texts: Sequence[str], gone: Collection[Address]) -> list[str]:
        kept = []
        for text in texts:
            part = covered_by(self.fleet, text)
            if any(address in gone for address in (*part.cubes, *part.switches)):
                kept += [cube_name(self.fleet, cube) for cube in part.cubes if cube not in gone]
            else:
                kept.append(text)
        return kept

    def _keep(self, index: int, parts: list[str]) -> None:
        nodes = self._nodes()
        if parts:
            self.file.set(nodes[index], "parts", parts)
            return
        del nodes[index]
        if not nodes:
            self.file.set(self.file.root, "maintenance", [])

    def _covered(self, texts: Iterable[str]) -> list[Covered]:
        return list(dict.fromkeys(covered_by(self.fleet, text) for text in texts))

    def _nodes(self) -> Any:
        self.editor.is_edited = True
        return self.file.own_list(self.file.root, "maintenance")


def _but_for_width(entry: Window | Campaign) -> object:
    return (entry.name, entry.deadline, entry.length) if isinstance(entry, Campaign) else entry


def _described(entry: Window | Campaign) -> str:
    if isinstance(entry, Window):
        return f"a window of {length_text(entry.length)} on {entry.name} from {when(entry.start)}"
    return f"a campaign on {entry.name} by {when(entry.deadline)}"
