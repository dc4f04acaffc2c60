"""An import's observation, merged into a fleet file. What the operator wrote stays."""

from dataclasses import replace
from typing import Any

from tpuplan.files.fleet.editor import FleetEditor, cubes_of
from tpuplan.files.fleet.maintenance_marks import MaintenanceMarker
from tpuplan.files.fleet.managed import partitions_data, read_partitions, reported_data
from tpuplan.files.fleet.refresh_failures import refresh_failures
from tpuplan.files.fleet.spec import CubeSpec, PodSpec
from tpuplan.model.fleet import Pod, State
from tpuplan.model.observation import Observation, SeenCube, SeenPod
from tpuplan.model.problem import refusal
from tpuplan.text.names import fold, natural
from tpuplan.text.words import counted, listed
from tpuplan.topology.cube import CUBE_HOSTS


def refresh(editor: FleetEditor, seen: Observation, source: str) -> None:
    _Refresh(editor, seen, source).run()


class _Refresh:
    def __init__(self, editor: FleetEditor, seen: Observation, source: str) -> None:
        self.editor, self.seen, self.source = editor, seen, source
        self.document, self.fleet, self.spec = editor.document, editor.fleet, editor.spec
        self.file, self.nodes, self.pods = editor.file, editor.pod_nodes, editor.pods
        self.renamed: dict[str, str] = {}  # hosts, by their old names
        self.reopened: list[str] = []  # cubes that are ready only because they are not listed

    def run(self) -> None:
        for spec, node in self.pods:
            pod = self.seen.pods.get(fold(spec.name))
            if pod or self.seen.covers_fleet:
                self._refresh_pod(spec, node, pod or SeenPod(spec.name, spec.generation.name))
        for pod in sorted(self.seen.pods.values(), key=lambda pod: natural(pod.name)):
            if not self.fleet.pod(pod.name):
                head = {"name": pod.name, "generation": pod.generation} | (
                    {"managed": pod.managed} if pod.managed else {}
                )
                self.nodes.append(self.file.new(head, flow=False))
                self._describe(None, self.nodes[-1], pod)
                self._add_cubes(self.nodes[-1], list(pod.cubes.values()))
                self._list_slices(None, self.nodes[-1], pod)
        if self.renamed:
            names = listed(f"{old} to {new}" for old, new in self.renamed.items())
            self.seen.notes.append(f"Renamed {counted(len(self.renamed), 'host')}: {names}.")
        MaintenanceMarker(self.editor).refresh(self.seen, self.source)
        mended = refresh_failures(self.editor, self.seen, self.source, self.renamed)
        if (dropped := mended + self.reopened) and self.seen.covers_fleet:
            self.seen.notes.append(f"No longer listed, so taken to be well: {listed(dropped)}.")

    def _refresh_pod(self, spec: PodSpec, node: Any, pod: SeenPod) -> None:
        if pod.generation != spec.generation.name:
            message = (
                f"pod {spec.name} is {spec.generation.name} here and {pod.generation} in the "
                "import; mend one"
            )
            raise refusal("conflict", message, self.document and self.document.path)
        self._describe(spec, node, pod)
        self._list_slices(self.fleet.pod(spec.name), node, pod)
        cubes = cubes_of(spec)
        updates = [self._updates(cube, pod.cubes.get(fold(cube.name)), spec.name) for cube in cubes]
        known = {fold(cube.name) for cube in cubes}
        new = [cube for key, cube in pod.cubes.items() if key not in known]
        if not new and not any(updates):
            return
        for cube_node, update in zip(self.editor.cube_nodes(spec, node), updates, strict=True):
            for key, value in update.items():
                self.file.set(cube_node, key, value)
        self._add_cubes(node, new)

    def _describe(self, spec: PodSpec | None, node: Any, pod: SeenPod) -> None:
        """What the file does not yet say of a pod."""
        updates: dict[str, Any] = {"zone": pod.zone, "reservation": pod.reservation}
        if cluster := pod.cluster:
            control: dict[str, Any] = {"driver": pod.managed}
            control |= {"context": cluster.context, "owner": cluster.owner}
            control |= {"workloads": True} if cluster.workloads else {}
            updates |= {"managed": pod.managed, "control": control}
            if spec and spec.control and cluster.workloads and not spec.control.workloads:
                self.file.set(node[self.file.key(node, "control")], "workloads", True)
                self.editor.is_edited = True
        if not set(pod.tolerate) <= set((spec and spec.tolerate) or ()):
            self.file.set(node, "tolerate", list(pod.tolerate))
            self.editor.is_edited = True
        for key, value in updates.items():
            if value and not getattr(spec, key, None):
                self.file.set(node, key, value)
                self.editor.is_edited = True

    def _list_slices(self, known: Pod | None, node: Any, pod: SeenPod) -> None:
        """A list that an import of nodes alone left standing would outrank what it saw."""
        if not pod.managed or (known and not known.managed and not pod.cluster):
            return
        old = known.slices if known else None
        before, after = (
            None if s is None else list(map(reported_data, s)) for s in (old, pod.slices)
        )
        if before != after:
            self.editor.is_edited = True
            self.file.set(node, "slices", [] if after is not None else None)
            if after:
                self.file.own_list(node, "slices").extend(after)

    def _add_cubes(self, pod_node: Any, cubes: list[SeenCube]) -> None:
        for cube in sorted(cubes, key=lambda cube: (cube.port or 0, natural(cube.name))):
            self.editor.is_edited = True
            update = self._updates(CubeSpec.model_validate({"name": cube.name}), cube, "")
            update |= {"note": cube.note} if cube.note else {}
            self.file.own_list(pod_node, "cubes").append(
                self.file.new({"name": cube.name} | update)
            )

    def _updates(self, cube: CubeSpec, seen: SeenCube | None, pod: str) -> dict[str, Any]:
        """The keys of a cube that change; None removes one."""
        updates: dict[str, Any] = {}
        if seen is None:
            if not self.seen.only_listed:
                updates = self._health_updates(cube, SeenCube(cube.name), pod)
            self.reopened += [f"{pod}/{cube.name}"] if updates else []
            return updates
        if seen.port and not cube.port:
            updates["port"] = seen.port
        elif seen.port and seen.port != cube.port:
            self.seen.notes.append(
                f"Cube {pod}/{cube.name} keeps port {cube.port}; the import says {seen.port}."
            )
        if len(seen.hosts) == CUBE_HOSTS and not cube.hosts:
            updates["hosts"] = [name for _, name in sorted(seen.hosts.items())]
        elif cube.hosts:
            names = [(old, seen.hosts.get(n, old)) for n, old in enumerate(cube.hosts, 1)]
            if renamed := {old: new for old, new in names if fold(old) != fold(new)}:
                updates["hosts"] = [renamed.get(old, old) for old in cube.hosts]
                self.renamed |= renamed
        known = read_partitions(cube.partitions) if cube.partitions else None
        if seen.partitions not in (None, known):
            updates["partitions"] = seen.partitions and partitions_data(seen.partitions)
        return updates | self._health_updates(cube, seen, pod)

    def _health_updates(self, cube: CubeSpec, seen: SeenCube, pod: str) -> dict[str, Any]:
        before = cube.sources.model_dump(exclude_none=True) if cube.sources else {}
        ours = {key for key, source in before.items() if source == self.source}
        if cube.state not in self.seen.states:  # the operator has written over ours
            ours.discard("state")
        seen = _with_kept(seen, cube, ours)
        old = {
            "state": _unless_ready(cube.state),
            "degraded": cube.degraded or None,
            "held_by": cube.held_by,
        }
        new = {
            "state": _unless_ready(seen.state),
            "degraded": seen.degraded or None,
            "held_by": seen.held_by,
        }
        if (
            seen.degraded
            and not new["state"]
            and ("state" in ours or old["state"] in (None, State.DEGRADED))
        ):
            new |= {"state": State.DEGRADED.value, "degraded": None}
        updates: dict[str, Any] = {}
        sources = dict(before)
        if cube.state is State.DEGRADED and "state" not in ours and seen.state is not State.READY:
            # That closes nothing, so it makes room. Its writer keeps it, under the other key.
            updates["degraded"], old["state"] = True, None
            del new["degraded"]
            sources.pop("degraded", None)
            sources |= {"degraded": before["state"]} if "state" in before else {}
        for key, value in new.items() if seen.has_health else [("held_by", new["held_by"])]:
            if value != old[key] and (key in ours or not old[key]):
                updates[key], sources[key] = value, value and self.source
            elif value and value != old[key]:
                self.seen.notes.append(
                    f"Cube {pod}/{cube.name} keeps your {key} {old[key]}; the import says {value}."
                )
        if seen.why_closed and updates.get("state"):
            self.seen.notes.append(f"Cube {seen.name} is cordoned: {seen.why_closed}.")
        sources = {key: source for key, source in sources.items() if source}
        return updates | ({"sources": sources or None} if sources != before else {})


def _with_kept(seen: SeenCube, cube: CubeSpec, ours: set[str]) -> SeenCube:
    """What a partial list does not state stays as its source last wrote it."""
    seen, kept = replace(seen), seen.kept_keys & ours
    if cube.state is State.DEGRADED:
        seen.degraded |= "state" in ours and "degraded" in seen.kept_keys
    elif "state" in kept:
        seen.close(cube.state)
    if "degraded" in kept:
        seen.degraded |= cube.degraded
    if "held_by" in kept:
        seen.held_by = seen.held_by or cube.held_by
    return seen


def _unless_ready(state: State) -> str | None:
    return None if state is State.READY else state.value
