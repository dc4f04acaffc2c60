"""A cluster's nodes and Slices, read as cubes, their health and their holders."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from tpuplan.integrations.gke.homes import commonest, pod_names, without_stale
from tpuplan.integrations.gke.nesting import nesting_of
from tpuplan.integrations.gke.nodes import BLOCK, CUBE, Node, read_node
from tpuplan.integrations.gke.rules import PREFIX
from tpuplan.integrations.gke.slices import read_slice
from tpuplan.model.fleet import Fleet, Pod, State
from tpuplan.model.manager import Reported
from tpuplan.model.observation import Observation, SeenCube, SeenPod
from tpuplan.model.partitions import NO_NODE
from tpuplan.reading.plain_data import dig
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold
from tpuplan.text.words import counted, listed, quoted
from tpuplan.topology.cube import CUBE_HOSTS, WHOLE_CUBE

_SOUND = ("HEALTHY", "DEGRADED")
_FAILED = ("UNHEALTHY", "UNSET", "INCOMPLETE")  # any other word is no evidence either way


class ClusterView:
    """Takes objects one by one. `pods` are the fleet's that belong to this cluster."""

    def __init__(self, fleet: Fleet, pods: Sequence[Pod], tolerate: Sequence[str] = ()) -> None:
        self.fleet, self.pods, self.tolerate = fleet, pods, tolerate
        self.seen = Observation(
            states=frozenset((State.DEGRADED, State.CORDONED)), covers_fleet=False
        )
        self.in_blocks: defaultdict[tuple[str, str], list[Node]] = defaultdict(list)
        self.members: dict[tuple[str, str], list[Node]] = {}  # by folded pod and cube
        self.generations: dict[str, str] = {}
        self.slices: dict[str, Reported] | None = None  # None until a list of them is seen
        self.passed_over: Counter[str] = Counter()
        self.names: set[str] = set()

    def expect_slices(self) -> dict[str, Reported]:
        self.slices = self.slices or {}
        return self.slices

    def take(self, item: Any, kind: str) -> None:
        """`kind` is that of the list, for the API's items, which do not say their own."""
        kind = dig(item, "kind") or kind
        if kind == "Slice":
            report = read_slice(item)
            if self.expect_slices().setdefault(report.name, report) is not report:
                raise BadValue("duplicate-name", f"Slice {report.name} is listed twice; keep one")
        elif kind != "Node":
            message = "this item is no node or Slice; save `kubectl get nodes,slices -o json`"
            raise BadValue("bad-type", message)
        else:
            self.add(read_node(item))

    def add(self, node: Node | str) -> None:
        if isinstance(node, str):
            self.passed_over[node] += 1
            return
        if node.name in self.names:
            raise BadValue("duplicate-host", f"node {node.name} is listed twice; keep one")
        if (
            other := self.generations.setdefault(fold(node.pod), node.generation)
        ) != node.generation:
            both = f"{other} and {node.generation}"
            raise BadValue("conflict", f"block {node.pod} has both {both} nodes; check the labels")
        self.in_blocks[fold(node.pod), fold(node.cube)].append(node)
        self.names.add(node.name)

    def pod_names(self) -> dict[tuple[str, str], str]:
        return pod_names(self.fleet, self.in_blocks.values())

    def observation(self) -> Observation:
        seen = self.seen
        seen.notes += [
            f"Passed over {counted(n, 'node')} {why}."
            for why, n in sorted(self.passed_over.items())
        ]
        if not self.in_blocks and (self.passed_over or not self.slices or not self.pods):
            message = f"no node has the labels {PREFIX}{BLOCK} and {CUBE}; is dynamic slicing on?"
            raise BadValue("missing-key", message)
        self._gather()
        for key, pod in seen.pods.items():
            cubes = {cube: nodes for (home, cube), nodes in self.members.items() if home == key}
            nodes = [node for its in cubes.values() for node in its]
            pod.zone = commonest(node.zone for node in nodes)
            pod.reservation = commonest(node.reservation for node in nodes)
            pod.cubes = {cube: self._cube(pod, its) for cube, its in cubes.items()}
            self._note_common_taints(pod, nodes)
        for known in self.pods:
            self._absences(known)
        if self.slices is not None:
            self._holders(self.slices)
        return seen

    def _gather(self) -> None:
        for key, name in sorted(self.pod_names().items()):
            nodes = self.members[fold(name), key[1]] = sorted(without_stale(self.in_blocks[key]))
            if stale := sorted(node.name for node in set(self.in_blocks[key]).difference(nodes)):
                self.seen.notes.append(
                    f"Passed over {listed(stale)}, as cube {nodes[0].cube} has a newer node in "
                    "that place; delete the old one."
                )
            if fold(name) not in self.seen.pods:
                like = [known] if (known := self.fleet.pod(name)) else self.pods[:1]
                keys = *(key for its in like for key in its.tolerate), *self.tolerate
                pod = SeenPod(name, nodes[0].generation, "gke", tolerate=tuple(dict.fromkeys(keys)))
                self.seen.pods[fold(name)] = pod

    def _note_common_taints(self, pod: SeenPod, nodes: list[Node]) -> None:
        for key in nodes[0].taints:
            is_ours_to_judge = key not in pod.tolerate and not key.startswith("node.kubernetes.io/")
            if is_ours_to_judge and all(key in node.taints for node in nodes):
                self.seen.notes.append(
                    f"Every node of {pod.name} has the taint {quoted(key)}, so all its cubes are "
                    f"cordoned. If your jobs tolerate it, import with --tolerate {shlex.quote(key)}"
                )

    def _cube(self, home: SeenPod, nodes: list[Node]) -> SeenCube:
        first, pod = nodes[0], self.fleet.pod(home.name)
        known = pod.cube(first.cube) if pod else None
        cube = SeenCube(
            first.cube, held_by=min(filter(None, (n.held_by for n in nodes)), default=None)
        )
        cube.partitions = nesting_of(first.cube, nodes, known.partitions if known else None)
        if cube.partitions:
            _faults_by_partition(cube, nodes)
        else:
            self._faults_by_cube(cube, nodes)
        levels = None if cube.partitions else 1
        closed = [f"{n.name} {why}" for n in nodes if (why := n.closed_by(home.tolerate))]
        if len(nodes) > CUBE_HOSTS:
            closed.append(f"it has {len(nodes)} ready nodes, and a cube has {CUBE_HOSTS}")
        if (other := commonest(node.reservation for node in nodes)) not in (None, home.reservation):
            mend = "delete it from the fleet file, and it is imported into a pod of its own"
            closed.append(f"it is of the reservation {other}, and its pod is not; {mend}")
        if unknown := list(_unknown_states(nodes, levels)):
            cube.health_is_unknown()
        if closed := closed + unknown:
            cube.state, cube.why_closed = State.CORDONED, closed[0]
        cube.degraded = any(node.states[0] == "DEGRADED" for node in nodes)
        self._maintenance(cube, nodes)
        return cube

    def _maintenance(self, cube: SeenCube, nodes: list[Node]) -> None:
        labels = {node.maintenance for node in nodes} - {""}
        times = {label for label in labels if re.fullmatch("[0-9]{9,10}", label)}
        cube.maintenance_at = min(map(int, times), default=None)
        # A node that is missing may be the one that had the label.
        cube.says_maintenance = bool(times) or (not labels and len(nodes) == CUBE_HOSTS)
        if odd := min(labels - times, default=None):
            self.seen.notes.append(
                f"Cube {cube.name} has maintenance at {quoted(odd)}, which is no Unix time; "
                "plan it with `tpuplan mark FLEET maintenance`."
            )

    def _faults_by_cube(self, cube: SeenCube, nodes: list[Node]) -> None:
        for node in nodes:
            if node.trouble:
                # No label gives a host's position. Unless the operator has, the whole cube is down.
                known = self.fleet.host(node.name)
                number = known[2] if known and fold(known[1].name) == fold(cube.name) else None
                cube.fault(number, f"{node.name} {node.trouble}")
        if len(nodes) < CUBE_HOSTS:
            cube.fault(None, f"{CUBE_HOSTS - len(nodes)} of its {CUBE_HOSTS} nodes missing")
        if bad := sorted({node.states[0] for node in nodes}.intersection(_FAILED)):
            cube.fault(None, f"the partition is {listed(bad)}")

    def _absences(self, known: Pod) -> None:
        if fold(known.name) not in self.seen.pods:
            if known.managed and self.members:
                self.seen.notes.append(
                    f"No node is in pod {known.name}; its health is left as it was."
                )
            if known.managed and self.slices is not None:
                pod = SeenPod(known.name, known.generation.name, "gke", has_health=False)
                self.seen.pods[fold(known.name)] = pod
                pod.cubes = {fold(c.name): SeenCube(c.name, has_health=False) for c in known.cubes}
            return
        cubes = self.seen.pods[fold(known.name)].cubes
        in_service = [c for c in known.cubes if known.state_of(c) is not State.INSTALLING]
        gone = [cube for cube in in_service if fold(cube.name) not in cubes]
        working = [cube for cube in in_service if known.dead_chips(cube.name) != WHOLE_CUBE]
        newly = [cube for cube in gone if cube in working]
        is_cut_short = len(newly) > 1 and 2 * len(newly) >= len(working)
        for cube in gone:
            seen = cubes[fold(cube.name)] = SeenCube(cube.name, partitions=cube.partitions)
            if is_cut_short and cube in newly:
                seen.state, seen.held_by = State.CORDONED, cube.held_by
                seen.health_is_unknown()
            else:
                seen.fault(None, "all of its nodes missing")
        if is_cut_short:
            self.seen.notes.append(
                f"{len(newly)} of the {len(working)} working cubes of {known.name} have no node. "
                "That looks like a list cut short, so they are cordoned; `mark` the dead."
            )

    def _holders(self, slices: dict[str, Reported]) -> None:
        """Slices are the truth about who holds what, whatever their state."""
        homes: dict[str, tuple[SeenPod, SeenCube | None]] = {}
        for pod in self.seen.pods.values():
            pod.slices, known = [], self.fleet.pod(pod.name)
            for cube in pod.cubes.values():
                was = known.cube(cube.name) if known else None
                partitions = cube.partitions or (was.partitions if was else None)
                homes |= dict.fromkeys(partitions.masks if partitions else (), (pod, None))
                homes[cube.name], cube.held_by = (pod, cube), None
        first = min(self.seen.pods.values(), key=lambda pod: pod.name)
        for report in sorted(slices.values(), key=lambda report: report.name):
            places = [homes[name] for name in report.partitions if name in homes]
            # One on partitions that we do not know still takes up its name.
            for pod in {id(pod): pod for pod, _ in places}.values() or [first]:
                pod.slices = [*(pod.slices or ()), report]
            for _, held in places:
                if held:
                    held.held_by = held.held_by or report.name
        self._holders_by_label(slices, homes)

    def _holders_by_label(
        self, slices: dict[str, Reported], homes: dict[str, tuple[SeenPod, SeenCube | None]]
    ) -> None:
        """A Slice on a partition whose id is not known shows only by its nodes' label."""
        unplaced = {r.name for r in slices.values() if not homes.keys() >= set(r.partitions)}
        for (pod, cube), nodes in self.members.items() if unplaced else ():
            seen = self.seen.pods[pod].cubes[cube]
            seen.held_by = seen.held_by or min(
                (n.held_by for n in nodes if n.held_by in unplaced), default=None
            )


def _unknown_states(nodes: list[Node], levels: int | None) -> Iterator[str]:
    for node in nodes:
        for state in node.states[:levels]:
            if not state:
                yield f"{node.name} has no state label"
            elif state not in _SOUND + _FAILED:
                yield f"{node.name} has the state {quoted(state)}, so its health is not known"


def _faults_by_partition(cube: SeenCube, nodes: list[Node]) -> None:
    """One dead node costs only the partitions that hold it, whose own states then say no more."""
    assert cube.partitions is not None
    masks, present, dead = cube.partitions.masks, {node.ids[-1]: node for node in nodes}, 0
    for leaf, name in zip(cube.partitions.levels[-1], cube.partitions.nodes, strict=True):
        node, name = present.get(leaf), "its node" if name == NO_NODE else name
        if node is None or node.trouble:
            cube.fault(leaf, f"{node.name} {node.trouble}" if node else f"{name} is missing")
            dead |= masks[leaf]
    for level in reversed(range(len(nodes[0].states))):
        for node in nodes:
            partition = node.ids[level - 1] if level else None
            mask = masks.get(partition, 0) if partition is not None else WHOLE_CUBE
            if node.states[level] in _FAILED and mask and not mask & dead:
                cube.fault(partition, f"the partition is {node.states[level]}")
                dead |= mask
