"""An operator's word on a part, written into the fleet file."""

from enum import StrEnum
from typing import Any

from tpuplan.files.fleet.editor import FleetEditor, cubes_of
from tpuplan.files.fleet.maintenance import covered_by
from tpuplan.files.fleet.maintenance_marks import MaintenanceMarker
from tpuplan.files.fleet.spec import FailureSpec, PodSpec
from tpuplan.model.address import find_cube, find_pod, resolve, resolve_any
from tpuplan.model.commands import Commands
from tpuplan.model.fleet import Failure, Part, Pod, State
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold
from tpuplan.text.words import listed


class Mark(StrEnum):
    FAILED = "failed"
    OK = "ok"
    DRAINING = "draining"
    CORDONED = "cordoned"
    MAINTENANCE = "maintenance"
    SERVICED = "serviced"


class Marker:
    def __init__(self, editor: FleetEditor, mark: Mark, note: str | None) -> None:
        self.editor, self.file, self.fleet = editor, editor.file, editor.fleet
        self.mark, self.note = mark, " ".join((note or "").split())
        specs = editor.spec.failures if editor.spec else []
        self.listed = [(spec, self._resolved(spec)) for spec in specs]
        self.mended: list[int] = []
        self.cleared: list[Pod | Failure] = []
        self.done: list[str] = []
        self.notes: list[str] = []

    def mark_all(self, addresses: list[str]) -> None:
        targets = dict.fromkeys(map(self._target, addresses))
        for target in targets:
            if isinstance(target, Pod):
                self._pod(target)
            elif self.mark is Mark.FAILED:
                self._fail(target)
            elif self.mark is Mark.OK:
                self._mend(target)
            else:
                self._close(target)
        if self.mended:
            self.editor.remove_failures(self.mended)
            self.editor.tidy_failures()
        if self.mark is Mark.OK:
            self._cancel_maintenance(list(targets))
            self._say_what_is_left([target for target in targets if isinstance(target, Failure)])

    def _cancel_maintenance(self, targets: list[Pod | Failure]) -> None:
        """Only where `ok` had nothing else to clear: a mend must not lose next week's power cut."""
        planner, idle = MaintenanceMarker(self.editor), []
        planned = {cube for entry in self.fleet.campaigns for cube in entry.cubes}
        planned.update(part for w in self.fleet.windows for part in (*w.cubes, *w.switches))
        for target, said in zip(targets, list(self.done), strict=True):
            if isinstance(target, Failure) and target.part not in (Part.CUBE, Part.SWITCH):
                continue
            text = (
                f"pod={target.name}"
                if isinstance(target, Pod)
                else f"{target.part}={target.address}"
            )
            part = covered_by(self.fleet, text)
            if planned.isdisjoint((*part.cubes, *part.switches)):
                continue
            named = (t for t in targets if isinstance(t, Failure) and t != target)
            down = (f for _, f in self.listed if f)
            is_about_a_failure = any(
                (f.pod, f.cube) in part.cubes for f in (*named, *down) if f.part is not Part.CUBE
            )
            if target in self.cleared or is_about_a_failure:
                self.notes.append(
                    f"The maintenance of {part.name} stays planned; `ok` cancels it once nothing "
                    "there is marked."
                )
            else:
                idle.append(part)
                self.done.remove(said)
        planner.cancel(idle)
        self.done += planner.done
        self.notes += planner.notes

    def _target(self, address: str) -> Pod | Failure:
        pod = self.fleet.pod(address.removeprefix("pod="))
        if pod and (address.startswith("pod=") or not self.fleet.host(address)):
            return pod
        part = resolve_any(self.fleet, address)
        if self.mark not in (Mark.DRAINING, Mark.CORDONED) or part.part is Part.CUBE:
            return part
        if not part.cube:
            raise BadValue(
                "bad-value",
                f"{part.address} is in no cube, and only cubes and pods are {self.mark}; "
                f"mark it `failed`, or mark the pod {part.pod}",
            )
        self.notes.append(
            f"Only a whole cube can be {self.mark}: {address} is in {part.pod}/{part.cube}."
        )
        return resolve(self.fleet, Part.CUBE, f"{part.pod}/{part.cube}")

    def _fail(self, part: Failure) -> None:
        """An import's entry does not count: its next run could take that one away."""
        own = [index for index in self._entries(part) if not self.listed[index][0].source]
        if not own:
            entry = {part.part.value: part.address} | ({"note": self.note} if self.note else {})
            self.editor.failure_nodes().append(self.file.new(entry))
        elif self.note not in ("", self.listed[own[0]][0].note):
            self.file.set(self.editor.failure_nodes()[own[0]], "note", self.note)
        self.done.append(
            f"{part.part} {part.address} {'was already' if own else 'is'} marked failed"
        )

    def _mend(self, part: Failure) -> None:
        entries = self._entries(part)
        self.mended += entries
        sources = [self.listed[index][0].source for index in entries]
        was_closed = part.part is Part.CUBE and self._set_state(part, None, sources)
        self.cleared += [part] * bool(entries or was_closed)
        verb = "is marked ok" if entries or was_closed else "was not marked"
        self.done.append(f"{part.part} {part.address} {verb}")
        if imports := list(dict.fromkeys(filter(None, sources))):
            self.notes.append(
                f"The import `{listed(imports)}` reported {part.address}, and may bring that back "
                "on its next run."
            )

    def _close(self, cube: Failure) -> None:
        verb = "is" if self._set_state(cube, self.mark.value, []) else "was already"
        self.done.append(f"cube {cube.address} {verb} marked {self.mark}")

    def _set_state(self, part: Failure, state: str | None, imports: list[str | None]) -> bool:
        """Make a cube's state the operator's. Adds to `imports` those that had written it."""
        pod, node = self._pod_entry(part.pod)
        index, cube = next((i, c) for i, c in enumerate(cubes_of(pod)) if c.name == part.cube)
        sources = cube.sources.model_dump(exclude_none=True) if cube.sources else {}
        if state and cube.state is State.INSTALLING:
            message = f"{part.address} is not in service yet; mark it `ok` first"
            raise BadValue("conflict", message)
        updates: dict[str, Any] = {}
        if cube.state != (state or State.READY) or "state" in sources:
            updates["state"] = state
        if state and cube.state is State.DEGRADED:  # its bad link is still there
            updates["degraded"] = True
            sources |= {"degraded": sources["state"]} if "state" in sources else {}
        elif not state and cube.degraded:
            updates["degraded"] = None
        if self.note not in ("", cube.note) and (state or updates):
            updates["note"] = self.note
        imports += [sources.pop(key, None) for key in ("state", "degraded")[: 1 if state else 2]]
        if updates and cube.sources:
            updates["sources"] = sources or None
        for key, value in updates.items():
            self.file.set(self.editor.cube_nodes(pod, node)[index], key, value)
        return bool(updates)

    def _pod(self, pod: Pod) -> None:
        if self.mark is Mark.FAILED:
            message = (
                f"a whole pod cannot be marked failed; mark {pod.name} `draining`, or its parts"
            )
            raise BadValue("bad-value", message)
        state = State.READY if self.mark is Mark.OK else State(self.mark)
        if state is not State.READY and pod.state in (State.INSTALLING, State.DEGRADED):
            raise BadValue("conflict", f"pod {pod.name} is {pod.state}; mark it `ok` first")
        node = self._pod_entry(pod.name)[1]
        if is_new := state is not pod.state:
            self.cleared.append(pod)
            self.file.set(node, "state", None if state is State.READY else state.value)
        if self.note:
            self.file.set(node, "note", self.note)
        self.editor.is_edited |= is_new or bool(self.note)
        self.done.append(f"pod {pod.name} {'is' if is_new else 'was already'} marked {self.mark}")

    def _say_what_is_left(self, parts: list[Failure]) -> None:
        left = [f for index, (_, f) in enumerate(self.listed) if index not in self.mended]
        cleared = {(part.pod, part.cube) for part in parts if part.part is Part.CUBE}
        for pod_name, name in dict.fromkeys((part.pod, part.cube) for part in parts if part.cube):
            pod, address = find_pod(self.fleet, pod_name), f"{pod_name}/{name}"
            if others := [f.address for f in left if (f.pod, f.cube) == (pod_name, name)]:
                self.notes.append(f"Still failed in {address}: {listed(dict.fromkeys(others))}.")
            state = State.READY if (pod_name, name) in cleared else find_cube(pod, name).state
            for place, now in ((address, state), (pod_name, pod.state)):
                if now is not State.READY:
                    mend = f"`{Commands(self.fleet.path).mark('ok', place)}` ends that"
                    self.notes.append(f"{place} is still {now}; {mend}.")

    def _entries(self, part: Failure) -> list[int]:
        key = part.part, part.address
        return [index for index, (_, f) in enumerate(self.listed) if (f.part, f.address) == key]

    def _resolved(self, spec: FailureSpec) -> Failure:
        part = next(part for part in Part if getattr(spec, part) is not None)
        return resolve(self.fleet, part, getattr(spec, part))

    def _pod_entry(self, name: str) -> tuple[PodSpec, Any]:
        return next(entry for entry in self.editor.pods if fold(entry[0].name) == fold(name))
