"""`kubectl get nodes -o json`, read as cubes and their health."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from tpuplan.files.reading.json_file import JsonFile
from tpuplan.model.fleet import Fleet, State
from tpuplan.model.observation import Observation, SeenCube, SeenPod
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold, parse_name
from tpuplan.text.words import counted, listed, quoted
from tpuplan.topology.cube import CUBE_HOSTS, HOST_CHIPS

_PREFIX = "cloud.google.com/"
_GENERATIONS = {"tpu-v4-podslice": "v4", "tpu-v5p-slice": "v5p", "tpu7x": "tpu7x"}
_BLOCK, _PARTITION = "gce-topology-block", "gke-tpu-partition-4x4x4-id"


class _Node(NamedTuple):
    name: str
    generation: str
    pod: str
    cube: str
    partition_state: str
    held_by: str | None
    is_cordoned: bool
    trouble: str | None


def read_nodes(path: Path, fleet: Fleet | None) -> Observation:
    file = JsonFile(path)
    items = _dig(file.data, "items")
    if not isinstance(items, list):
        raise file.fatal(
            1, 1, "bad-type", "this is not a list of nodes; save `kubectl get nodes -o json`"
        )
    seen = Observation(states=frozenset((State.DEGRADED, State.CORDONED)), covers_fleet=False)
    members: defaultdict[tuple[str, str], list[_Node]] = defaultdict(list)
    passed_over: Counter[str] = Counter()
    names: set[str] = set()
    for index, item in enumerate(items):
        try:
            if isinstance(node := _node(item), str):
                passed_over[node] += 1
                continue
            pod = seen.pods.setdefault(fold(node.pod), SeenPod(node.pod, node.generation, "gke"))
            cube = members[fold(node.pod), fold(node.cube)]
            _check_new(node, pod, cube, names)
            cube.append(node)
            names.add(node.name)
        except BadValue as error:
            file.report(("items", index), error.code, str(error))
    file.raise_errors()
    seen.notes += [
        f"Passed over {counted(n, 'node')} {why}." for why, n in sorted(passed_over.items())
    ]
    if not members:
        message = (
            f"no node has the labels {_PREFIX}{_BLOCK} and {_PARTITION}; is dynamic slicing on?"
        )
        raise file.fatal(1, 1, "missing-key", message)
    for (pod_key, cube_key), nodes in members.items():
        seen.pods[pod_key].cubes[cube_key] = _cube(sorted(nodes), fleet)
    _note_absences(seen, fleet)
    return seen


def _dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _node(item: Any) -> _Node | str:
    """A node, or why it is passed over."""
    name, labels = _dig(item, "metadata", "name"), _dig(item, "metadata", "labels")
    if not isinstance(name, str) or item.get("kind", "Node") != "Node":
        raise BadValue(
            "bad-type", "this item is not a named node; save `kubectl get nodes -o json`"
        )

    def label(key: str) -> str:
        return str(_dig(labels, _PREFIX + key) or "").strip()

    accelerator = label("gke-tpu-accelerator").lower()
    if accelerator not in _GENERATIONS:
        return (
            f"of {quoted(accelerator)}, which has no optical switches that tpuplan knows"
            if accelerator
            else "with no TPU"
        )
    if not label(_BLOCK) or not label(_PARTITION):
        return "with a TPU but no block or partition label"
    conditions = _dig(item, "status", "conditions")
    ready = (
        [_dig(c, "status") for c in conditions if _dig(c, "type") == "Ready"]
        if isinstance(conditions, list)
        else []
    )
    chips = str(_dig(item, "status", "allocatable", "google.com/tpu") or 0)
    trouble = None
    if [str(status).lower() for status in ready] != ["true"]:
        trouble = "is not ready"
    elif chips != str(HOST_CHIPS):
        trouble = f"offers {chips} of its {HOST_CHIPS} chips"
    return _Node(
        parse_name(name),
        _GENERATIONS[accelerator],
        parse_name(label(_BLOCK)),
        parse_name(label(_PARTITION)),
        label("gke-tpu-partition-4x4x4-state").upper(),
        parse_name(label("gke-tpu-slice")) if label("gke-tpu-slice") else None,
        str(_dig(item, "spec", "unschedulable")).lower() == "true",
        trouble,
    )


def _check_new(node: _Node, pod: SeenPod, cube: list[_Node], names: set[str]) -> None:
    if node.name in names:
        raise BadValue("duplicate-host", f"node {node.name} is listed twice; keep one")
    if node.generation != pod.generation:
        raise BadValue(
            "conflict",
            f"block {pod.name} has both {pod.generation} and {node.generation} nodes; "
            "check the labels",
        )
    if len(cube) == CUBE_HOSTS:
        raise BadValue(
            "bad-hosts", f"partition {node.cube} has more than {CUBE_HOSTS} nodes; check the labels"
        )


def _cube(nodes: list[_Node], fleet: Fleet | None) -> SeenCube:
    cube = SeenCube(
        nodes[0].cube, held_by=min(filter(None, (n.held_by for n in nodes)), default=None)
    )
    states = {node.partition_state for node in nodes}
    for node in nodes:
        if node.trouble:
            # No label gives a host's position. Unless the operator has, the whole cube is down.
            known = fleet.host(node.name) if fleet else None
            number = known[2] if known and fold(known[1].name) == fold(cube.name) else None
            cube.fault(number, f"{node.name} {node.trouble}")
    if len(nodes) < CUBE_HOSTS:
        cube.fault(None, f"{CUBE_HOSTS - len(nodes)} of its {CUBE_HOSTS} nodes missing")
    if bad := sorted(states - {"", "HEALTHY", "DEGRADED"}):
        cube.fault(None, f"the partition is {listed(bad)}")
    if any(node.is_cordoned for node in nodes):
        cube.state = State.CORDONED
    cube.degraded = "DEGRADED" in states
    return cube


def _note_absences(seen: Observation, fleet: Fleet | None) -> None:
    for pod in fleet.pods if fleet else ():
        if fold(pod.name) not in seen.pods:
            if pod.managed:
                seen.notes.append(f"No node is in pod {pod.name}; its health is left as it was.")
            continue
        cubes = seen.pods[fold(pod.name)].cubes
        for cube in pod.cubes:
            if fold(cube.name) not in cubes and pod.state_of(cube) is not State.INSTALLING:
                cubes[fold(cube.name)] = SeenCube(
                    cube.name, faults={None: ["all of its nodes missing"]}
                )
