"""An import's observation, merged into a fleet file. What the operator wrote stays."""

from collections.abc import Iterator
from typing import Any

from tpuplan.files.fleet.spec import CubeSpec, FailureSpec, FleetSpec, PodSpec
from tpuplan.files.reading.document import Document
from tpuplan.files.writing.editing import Editable
from tpuplan.model.fleet import Fleet, State
from tpuplan.model.observation import Observation, SeenCube, SeenPod
from tpuplan.model.problem import refusal
from tpuplan.text.names import fold, natural
from tpuplan.text.words import listed
from tpuplan.topology.cube import CUBE_HOSTS

_EMPTY = "format: tpuplan/fleet/v1\n"


def refreshed(old: tuple[Document, Fleet] | None, seen: Observation, source: str) -> str:
    return _Refresh(old, seen, source).text()


class _Refresh:
    def __init__(self, old: tuple[Document, Fleet] | None, seen: Observation, source: str) -> None:
        self.document = old[0] if old else None
        self.fleet = old[1] if old else Fleet(())
        self.spec = self.document.parse(FleetSpec) if self.document else None
        self.file = Editable(self.document.text if self.document else _EMPTY)
        self.seen, self.source = seen, source
        self.nodes = self.file.own_list(self.file.root, "pods")
        self.pods = list(zip(self.spec.pods if self.spec else (), self.nodes, strict=True))
        self.edits = 0

    def text(self) -> str:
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
                self._add_cubes(self.nodes[-1], list(pod.cubes.values()))
        self._refresh_failures()
        return self.file.text() if self.edits or not self.document else self.document.text

    def _refresh_pod(self, spec: PodSpec, node: Any, pod: SeenPod) -> None:
        if pod.generation != spec.generation.name:
            message = (
                f"pod {spec.name} is {spec.generation.name} here and {pod.generation} in the "
                "import; mend one"
            )
            raise refusal("conflict", message, self.document and self.document.path)
        cubes = _listed(spec)
        updates = [self._updates(cube, pod.cubes.get(fold(cube.name)), spec.name) for cube in cubes]
        known = {fold(cube.name) for cube in cubes}
        new = [cube for key, cube in pod.cubes.items() if key not in known]
        if not new and not any(updates):
            return
        # Neither a count nor what an alias shares can hold one cube's state.
        if self.document and self.document.tree.has_aliases and not self.edits:
            for other, other_node in self.pods:
                self._spell_out(other, other_node)
        if not isinstance(node[self.file.key(node, "cubes")], list):
            self._spell_out(spec, node)
        self.edits += 1
        for cube_node, update in zip(self.file.own_list(node, "cubes"), updates, strict=True):
            for key, value in update.items():
                self.file.set(cube_node, key, value)
        self._add_cubes(node, new)

    def _spell_out(self, spec: PodSpec, node: Any) -> None:
        self.file.set(node, "cubes", [])
        for cube in _listed(spec):
            self.file.own_list(node, "cubes").append(self.file.new(_written(cube)))

    def _add_cubes(self, pod_node: Any, cubes: list[SeenCube]) -> None:
        for cube in sorted(cubes, key=lambda cube: (cube.port or 0, natural(cube.name))):
            self.edits += 1
            update = self._updates(CubeSpec.model_validate({"name": cube.name}), cube, "")
            self.file.own_list(pod_node, "cubes").append(
                self.file.new({"name": cube.name} | update)
            )

    def _updates(self, cube: CubeSpec, seen: SeenCube | None, pod: str) -> dict[str, Any]:
        """The keys of a cube that change; None removes one."""
        seen, updates = seen or SeenCube(cube.name), dict[str, Any]()
        if seen.port and not cube.port:
            updates["port"] = seen.port
        elif seen.port and seen.port != cube.port:
            self.seen.notes.append(
                f"Cube {pod}/{cube.name} keeps port {cube.port}; the import says {seen.port}."
            )
        if len(seen.hosts) == CUBE_HOSTS and not cube.hosts:
            updates["hosts"] = [name for _, name in sorted(seen.hosts.items())]
        return updates | self._health_updates(cube, seen, pod)

    def _health_updates(self, cube: CubeSpec, seen: SeenCube, pod: str) -> dict[str, Any]:
        before = cube.sources.model_dump(exclude_none=True) if cube.sources else {}
        ours = {key for key, source in before.items() if source == self.source}
        if cube.state not in self.seen.states:  # the operator has written over ours
            ours.discard("state")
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
        for key, value in new.items():
            if value != old[key] and (key in ours or not old[key]):
                updates[key] = value
            elif value and value != old[key]:
                self.seen.notes.append(
                    f"Cube {pod}/{cube.name} keeps your {key} {old[key]}; the import says {value}."
                )
        sources = {key: source for key, source in before.items() if key not in updates}
        sources |= {key: self.source for key, value in updates.items() if value}
        return updates | ({"sources": sources or None} if sources != before else {})

    def _refresh_failures(self) -> None:
        wanted = {
            (part, fold(address)): (address, note) for part, address, note in self._seen_failures()
        }
        specs = self.spec.failures if self.spec else []
        stale = []
        for index, spec in enumerate(specs):
            if spec.source == self.source:
                part = "host" if spec.host else "cube"
                address = spec.host or spec.cube or ""
                still = wanted.pop((part, fold(address)), None)
                if still is None and self._is_covered(spec):
                    stale.append(index)
                elif still and still[1] not in ("", spec.note):
                    self.edits += 1
                    self.file.set(
                        self.file.own_list(self.file.root, "failures")[index], "note", still[1]
                    )
        if stale or wanted:
            self.edits += 1
            nodes = self.file.own_list(self.file.root, "failures")
            for index in reversed(stale):
                del nodes[index]
            for (part, _), (address, note) in sorted(wanted.items()):
                entry = {part: address} | ({"note": note} if note else {}) | {"source": self.source}
                nodes.append(self.file.new(entry))
            if not nodes:
                self.file.set(self.file.root, "failures", [])

    def _is_covered(self, spec: FailureSpec) -> bool:
        pod = (spec.host or spec.cube or "").split("/")[0]
        return self.seen.covers_fleet or fold(pod) in self.seen.pods

    def _seen_failures(self) -> Iterator[tuple[str, str, str]]:
        for pod in self.seen.pods.values():
            for cube in pod.cubes.values():
                for host, notes in cube.faults.items():
                    address = f"{pod.name}/{cube.name}" + (f"/h{host}" if host else "")
                    yield "host" if host else "cube", address, listed(filter(None, notes), 3)


def _unless_ready(state: State) -> str | None:
    return None if state is State.READY else state.value


def _listed(spec: PodSpec) -> list[CubeSpec]:
    if not isinstance(spec.cubes, int):
        return spec.cubes
    return [
        CubeSpec.model_validate({"name": f"c{n + 1}", "port": n + 1}) for n in range(spec.cubes)
    ]


def _written(cube: CubeSpec) -> dict[str, Any]:
    entry = {
        key: getattr(cube, key) for key in CubeSpec.model_fields if key in cube.model_fields_set
    }
    entry |= {"hosts": list(cube.hosts)} if cube.hosts else {}
    return entry | ({"sources": cube.sources.model_dump(exclude_none=True)} if cube.sources else {})
