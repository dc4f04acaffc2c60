"""The arc-flow graph: a pod is a path down from its free cubes, and each arc on it is one torus.

Pods meet at a node as soon as nothing tells their remainders apart, so the graph's size depends on
the kinds of slice and the size of a pod, and hardly on the number of pods.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tpuplan.placement.inventory.free_counts import FreeCounts
from tpuplan.placement.solver.instance import Slot

Pool = tuple[Slot, ...]  # stands for all the pods that offer just these sub-cube slots
SlotInPool = tuple[Slot, Pool]


class Arc(NamedTuple):
    tail: int
    head: int
    place: SlotInPool | None  # none on the way to the next layer


class _Stage(NamedTuple):
    """The layers that some pods have still to pass, and their pool.

    A layer is the tori that may go to the same pods. The narrowest come first, so that a pod of a
    zone or of a pinned request joins the others once it has passed what sets it apart.
    """

    layers: tuple[int, ...]
    pool: Pool


class _Cubes(NamedTuple):
    healthy: int
    degraded: int


class TooManyArcs(Exception):
    """The pods are too unlike for a flow to pay."""


def pool_of(pod: str, slots: Sequence[Slot]) -> Pool:
    return tuple(slot for slot in slots if not slot.need.cubes and pod in slot.eligible)


class FlowGraph:
    """Nodes are numbers. Every arc is listed after all those that leave its head."""

    def __init__(
        self, rooms: Mapping[str, FreeCounts], most: Mapping[Slot, int], most_arcs: int
    ) -> None:
        self._most = most
        self._layers = _layers([slot for slot in most if slot.need.cubes])
        self._nodes: defaultdict[_Stage, dict[_Cubes, int]] = defaultdict(dict)
        self._kinds: dict[_Stage, set[bool]] = {}
        self.node_count = 0
        self.arcs: list[Arc] = []
        self.sources: defaultdict[int, list[str]] = defaultdict(list)  # the pods that start there
        self._starts: dict[int, tuple[_Stage, _Cubes]] = {}
        for pod, room in rooms.items():
            layers = tuple(n for n, slots in enumerate(self._layers) if pod in slots[0].eligible)
            stage = _Stage(layers, pool_of(pod, list(most)))
            cubes = self._as_seen_from(stage, _Cubes(room.healthy, room.degraded))
            self.sources[source := self._enter(stage, cubes)].append(pod)
            self._starts[source] = stage, cubes
        for depth in range(len(self._layers), 0, -1):
            for stage in [stage for stage in self._nodes if len(stage.layers) == depth]:
                self._connect(stage)
                if len(self.arcs) > most_arcs:
                    raise TooManyArcs
        self.arcs.reverse()

    def longest_paths(
        self, worth: Mapping[SlotInPool, float]
    ) -> dict[int, tuple[float, list[SlotInPool]]]:
        """The most that a pod of each source can be worth, and the tori that make it so."""
        lengths = [0.0] * self.node_count
        first: list[Arc | None] = [None] * self.node_count
        for arc in self.arcs:
            tail, head, place = arc
            if (length := lengths[head] + (worth[place] if place else 0)) > lengths[tail]:
                lengths[tail], first[tail] = length, arc
        paths = {}
        for source in self.sources:
            places, step = [], first[source]
            while step:
                places += [step.place] if step.place else []
                step = first[step.head]
            paths[source] = lengths[source], places
        return paths

    def longest_path_among(
        self, source: int, tori: Sequence[SlotInPool], worth: Mapping[SlotInPool, float]
    ) -> list[SlotInPool]:
        """The same for one source, with each of these tori taken once at most."""
        stage, start = self._starts[source]
        open_to = {(slot, stage.pool) for layer in stage.layers for slot in self._layers[layer]}
        best: dict[_Cubes, tuple[float, list[SlotInPool]]] = {start: (0, [])}
        for place in filter(open_to.__contains__, tori):
            for cubes, (length, places) in list(best.items()):
                head = _after(cubes, place[0])
                if head and (head not in best or length + worth[place] > best[head][0]):
                    best[head] = length + worth[place], [*places, place]
        return max(best.values(), key=lambda entry: entry[0])[1]

    def _enter(self, stage: _Stage, cubes: _Cubes) -> int:
        return self._node(self._nodes[stage], self._as_seen_from(stage, cubes))

    def _as_seen_from(self, stage: _Stage, cubes: _Cubes) -> _Cubes:
        """Unless both kinds of torus lie ahead, degraded cubes are as good as any, or of no use."""
        if stage not in self._kinds:
            slots = (slot for layer in stage.layers for slot in self._layers[layer])
            self._kinds[stage] = {slot.need.resilient for slot in slots}
        if len(kinds := self._kinds[stage]) == 2:
            return cubes
        return _Cubes(cubes.healthy + cubes.degraded * (True in kinds), 0)

    def _node(self, nodes: dict[_Cubes, int], cubes: _Cubes) -> int:
        if cubes not in nodes:
            nodes[cubes] = self.node_count
            self.node_count += 1
        return nodes[cubes]

    def _connect(self, stage: _Stage) -> None:
        nodes = self._nodes[stage]
        leaving: defaultdict[_Cubes, list[Arc]] = defaultdict(list)
        for slot in self._layers[stage.layers[0]]:
            place, tails = (slot, stage.pool), list(nodes)
            for _ in range(self._most[slot]):
                heads = {tail: head for tail in tails if (head := _after(tail, slot))}
                tails = [head for head in dict.fromkeys(heads.values()) if head not in nodes]
                for tail, head in heads.items():
                    leaving[tail].append(Arc(nodes[tail], self._node(nodes, head), place))
                if not tails:
                    break
        onward = stage._replace(layers=stage.layers[1:])
        for cubes in sorted(nodes, key=sum, reverse=True):
            self.arcs += leaving[cubes]
            if onward.layers:
                self.arcs.append(Arc(nodes[cubes], self._enter(onward, cubes), None))


def _layers(tori: Sequence[Slot]) -> list[list[Slot]]:
    """Largest first within a layer, which spares the arcs for the same slices in other orders."""
    layers = defaultdict(list)
    for slot in sorted(tori, key=lambda slot: (-slot.need.chips, not slot.need.resilient)):
        layers[slot.eligible].append(slot)
    return sorted(layers.values(), key=lambda slots: len(slots[0].eligible))


def _after(cubes: _Cubes, slot: Slot) -> _Cubes | None:
    """Only a resilient torus can use degraded cubes, so counting them first loses nothing."""
    degraded = min(cubes.degraded, slot.need.cubes) if slot.need.resilient else 0
    healthy = cubes.healthy - (slot.need.cubes - degraded)
    return _Cubes(healthy, cubes.degraded - degraded) if healthy >= 0 else None
