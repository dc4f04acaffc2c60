"""The inventory: pods, cubes, cabling and failures."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from tpuplan.model.control import ClusterControl, SwitchControl
from tpuplan.model.generation import Generation
from tpuplan.model.maintenance import Address, Campaign, Window
from tpuplan.model.manager import DEFAULT_OWNER, Manager, Reported
from tpuplan.model.partitions import NO_NODE, Partitions
from tpuplan.model.reliability import DEFAULT_RELIABILITY, Reliability
from tpuplan.text.names import fold
from tpuplan.topology.cube import WHOLE_CUBE, Side


class State(StrEnum):
    READY = "ready"
    INSTALLING = "installing"
    CORDONED = "cordoned"
    DRAINING = "draining"
    DEGRADED = "degraded"


# Looking a member up on its enum costs as much as the rest of a check on one cube.
_READY, _DEGRADED = State.READY, State.DEGRADED


class Part(StrEnum):
    HOST = "host"
    CHIP = "chip"
    CUBE = "cube"
    LINK = "link"
    PORT = "port"
    SWITCH = "switch"
    PARTITION = "partition"


class Fibre(NamedTuple):
    cube: str
    switch: str
    side: Side

    def __str__(self) -> str:
        return f"{self.cube}/{self.switch}{self.side}"


@dataclass(frozen=True)
class Failure:
    """A failed part, with what it takes out: chips of a cube, a fibre, or a switch."""

    part: Part
    address: str
    pod: str
    cube: str | None = None
    chips: int = 0
    fibre: Fibre | None = None
    switch: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Cube:
    name: str
    port: int | None
    hosts: tuple[str, ...] = ()
    state: State = State.READY
    held_by: str | None = None
    degraded: bool = False  # beside another state
    partitions: Partitions | None = None
    note: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Pod:
    name: str
    generation: Generation
    cubes: tuple[Cube, ...]
    spares: int = 0
    state: State = State.READY
    manager: Manager | None = None
    patches: tuple[tuple[Fibre, int], ...] = ()
    failures: tuple[Failure, ...] = ()
    zone: str | None = None
    reservation: str | None = None
    control: SwitchControl | None = None
    cluster: ClusterControl | None = None  # the `control` of a managed pod
    slices: tuple[Reported, ...] | None = None  # None if its manager's were not read
    tolerate: tuple[str, ...] = ()  # taints that close none of its cubes
    note: str | None = field(default=None, compare=False)

    @property
    def serves_workloads(self) -> bool:
        return bool(self.cluster and self.cluster.workloads)

    @property
    def is_controlled(self) -> bool:
        return bool(self.control or self.cluster)

    @property
    def owner(self) -> str:
        return self.cluster.owner if self.cluster else DEFAULT_OWNER

    def partition(self, name: str) -> tuple[str, int] | None:
        """The cube and the chips of a partition, which may be a whole cube."""
        cube = self.cube(name)
        return (cube.name, WHOLE_CUBE) if cube else self._partitions.get(name)

    @cached_property
    def has_partitions(self) -> bool:
        """Whether every cube that could take a sub-cube slice has ids for its blocks."""
        return bool(self._partitions) and all(
            cube.partitions
            or self.state_of(cube) is not State.READY
            or self.dead_chips(cube.name) == WHOLE_CUBE
            for cube in self.cubes
        )

    @cached_property
    def reported(self) -> dict[str, Reported]:
        return {report.name: report for report in self.slices or ()}

    @cached_property
    def _partitions(self) -> dict[str, tuple[str, int]]:
        return {
            name: (cube.name, mask)
            for cube in self.cubes
            for name, mask in (cube.partitions.masks.items() if cube.partitions else ())
        }

    @property
    def gang_domain(self) -> tuple[str, str]:
        """What all the pods of one gang share: a generation and a zone."""
        return self.generation.name, fold(self.zone or "")

    @property
    def managed(self) -> str | None:
        return self.manager.name if self.manager else None

    def cube(self, name: str) -> Cube | None:
        return self._cubes_as_spelt.get(name) or self._cubes_by_name.get(fold(name))

    def port_of(self, fibre: Fibre) -> int | None:
        return self.patched.get(fibre) or self.ports[fibre.cube]

    def fibre_on(self, switch: str, side: Side, port: int) -> Fibre | None:
        if patched := self._patches_by_port.get((switch, side, port)):
            return patched
        cube = self.cubes_by_port.get(port)
        if cube is None or Fibre(cube.name, switch, side) in self.patched:
            return None
        return Fibre(cube.name, switch, side)

    def state_of(self, cube: Cube) -> State:
        """The stricter of a cube's own state and its pod's."""
        if self.state is _READY and cube.state is _READY:
            return _READY
        for state in (State.INSTALLING, State.DRAINING, State.CORDONED):
            if state in (self.state, cube.state):
                return state
        return State.READY

    def failures_of(self, cube: str) -> list[Failure]:
        return self._failures_by_cube.get(cube, [])

    def dead_chips(self, cube: str) -> int:
        return self._dead_chips.get(cube, 0)

    def bad_links(self, cube: Cube) -> int:
        return self._known_bad_links.get(cube.name, 0) + self.has_unknown_link(cube)

    def has_bad_link(self, names: Iterable[str]) -> bool:
        """Whether any of these cubes has one."""
        harmed = self._with_bad_links
        return bool(harmed) and not harmed.isdisjoint(map(fold, names))

    def has_unknown_link(self, cube: Cube) -> bool:
        """A cube marked degraded has a bad link that nobody has found, beside any listed."""
        return cube.degraded or _DEGRADED in (cube.state, self.state)

    @cached_property
    def ports(self) -> dict[str, int | None]:
        return {cube.name: cube.port for cube in self.cubes}

    @cached_property
    def cubes_by_port(self) -> dict[int, Cube]:
        return {cube.port: cube for cube in self.cubes if cube.port}

    @cached_property
    def holders(self) -> set[str]:
        """The folded names that its cubes are `held_by`, and those of its manager's slices."""
        return {fold(cube.held_by) for cube in self.cubes if cube.held_by} | self.reported.keys()

    @cached_property
    def patched(self) -> dict[Fibre, int]:
        return dict(self.patches)

    @cached_property
    def bad_fibres(self) -> frozenset[Fibre]:
        return frozenset(failure.fibre for failure in self.failures if failure.fibre)

    @cached_property
    def switches_down(self) -> tuple[str, ...]:
        return tuple(sorted({failure.switch for failure in self.failures if failure.switch}))

    @cached_property
    def _dead_chips(self) -> dict[str | None, int]:
        masks: dict[str | None, int] = {}
        for failure in self.failures:
            masks[failure.cube] = masks.get(failure.cube, 0) | failure.chips
        return masks

    @cached_property
    def _known_bad_links(self) -> Counter[str]:
        return Counter(fibre.cube for fibre in self.bad_fibres)

    @cached_property
    def _with_bad_links(self) -> set[str]:
        return {fold(cube.name) for cube in self.cubes if self.bad_links(cube)}

    @cached_property
    def untroubled(self) -> set[str]:
        """The cubes that are ready and nobody else's, with nothing failed in or about them."""
        if self.state is not _READY or self.slices:
            return set()
        ready = (c for c in self.cubes if c.state is _READY and not c.degraded)
        return {c.name for c in ready if c.held_by is None} - self._failures_by_cube.keys()

    @cached_property
    def _cubes_as_spelt(self) -> dict[str, Cube]:
        return {cube.name: cube for cube in self.cubes}

    @cached_property
    def _cubes_by_name(self) -> dict[str, Cube]:
        return {fold(cube.name): cube for cube in self.cubes}

    @cached_property
    def _patches_by_port(self) -> dict[tuple[str, Side, int], Fibre]:
        return {(fibre.switch, fibre.side, port): fibre for fibre, port in self.patches}

    @cached_property
    def _failures_by_cube(self) -> dict[str | None, list[Failure]]:
        by_cube = defaultdict(list)
        for failure in self.failures:
            by_cube[failure.cube].append(failure)
        return dict(by_cube)


@dataclass(frozen=True)
class Fleet:
    """Pods in name order and cubes in port order, so that no result follows a file's order."""

    pods: tuple[Pod, ...]
    managers: tuple[Manager, ...] = ()  # all that may have written a `held_by`
    history: bool = True
    rehearsal: bool = False  # it stands in for a real fleet, whose plan it must not change
    windows: tuple[Window, ...] = ()  # by their starts
    campaigns: tuple[Campaign, ...] = ()  # by their deadlines, and only those with work left
    reliability: Reliability = DEFAULT_RELIABILITY
    path: str | None = field(default=None, compare=False)  # of its file, for commands to suggest

    def pod(self, name: str) -> Pod | None:
        return self._pods_by_name.get(fold(name))

    def host(self, name: str) -> tuple[Pod, Cube, int] | None:
        """The pod, cube and number of a named host."""
        return self._hosts_by_name.get(fold(name))

    def node(self, name: str) -> tuple[Pod, Cube, str] | None:
        """The pod, cube and smallest partition of a host whose position is not known."""
        return self._nodes_by_name.get(fold(name))

    def hosts_like(self, name: str) -> list[str]:
        """The hosts whose name is this one with a domain added, or taken off."""
        short = fold(name).partition(".")[0]
        return [
            cube.hosts[number - 1]
            for key, (_, cube, number) in self._hosts_by_name.items()
            if key == short or key.startswith(f"{fold(name)}.")
        ]

    def with_failures(self, failures: Iterable[Failure]) -> "Fleet":
        known = {pod.name: {(f.address, f.part): f for f in pod.failures} for pod in self.pods}
        for failure in failures:
            known[failure.pod].setdefault((failure.address, failure.part), failure)
        pods = (
            replace(pod, failures=tuple(f for _, f in sorted(known[pod.name].items())))
            for pod in self.pods
        )
        return replace(self, pods=tuple(pods))

    def with_switches_out(self, switches: Iterable[Address]) -> "Fleet":
        """A switch that a plan has taken out for a window is down, until a plan brings it back."""
        out = [
            Failure(
                Part.SWITCH, f"{pod.name}/{switch}", pod.name, switch=switch, note="maintenance"
            )
            for name, switch in switches
            if (pod := self.pod(name))
        ]
        return self.with_failures(out) if out else self

    def holder_names(self, slice_names: Iterable[str]) -> set[str]:
        """Every name by which a cube's `held_by` may mean one of these slices."""
        forms: list[Callable[[str], str]] = [
            fold,
            *(manager.resource_name for manager in self.managers),
        ]
        return {form(name) for name in slice_names for form in forms}

    @cached_property
    def _nodes_by_name(self) -> dict[str, tuple[Pod, Cube, str]]:
        return {
            fold(name): (pod, cube, partition)
            for pod in self.pods
            for cube in pod.cubes
            if cube.partitions
            for name, partition in zip(
                cube.partitions.nodes, cube.partitions.levels[-1], strict=False
            )
            if name != NO_NODE
        }

    @cached_property
    def _pods_by_name(self) -> dict[str, Pod]:
        return {fold(pod.name): pod for pod in self.pods}

    @cached_property
    def _hosts_by_name(self) -> dict[str, tuple[Pod, Cube, int]]:
        return {
            fold(name): (pod, cube, number)
            for pod in self.pods
            for cube in pod.cubes
            for number, name in enumerate(cube.hosts, 1)
        }
