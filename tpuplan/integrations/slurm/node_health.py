"""The nodes that `sinfo` lists, as the health of the hosts that a fleet names."""

from collections import defaultdict
from pathlib import Path

from tpuplan.integrations.slurm.node_states import Health
from tpuplan.integrations.slurm.sinfo import Listing, SlurmNode, read_sinfo
from tpuplan.model.fleet import Fleet, State
from tpuplan.model.host_index import HostIndex
from tpuplan.model.observation import Observation, SeenCube, SeenPod
from tpuplan.model.problem import refusal
from tpuplan.text.names import fold, natural
from tpuplan.text.words import counted, listed
from tpuplan.topology.cube import CUBE_HOSTS


def observe_sinfo(path: Path, fleet: Fleet) -> Observation:
    hosts = HostIndex(fleet)
    if not hosts.names:
        message = (
            "sinfo gives no cubes, so it needs a fleet that names its hosts; "
            "pass --out FLEET, and give each cube its `hosts`"
        )
        raise refusal("missing-key", message, path)
    listing = read_sinfo(path, hosts)
    members = defaultdict[tuple[str, str], dict[int, SlurmNode]](dict)
    foreign = []
    for name, node in listing.nodes.items():
        if place := hosts.find(name):
            nodes = members[place[0].name, place[1].name]
            nodes[place[2]] = max(node, nodes.get(place[2], node))
        else:
            foreign.append(name)
    foreign.sort(key=natural)
    if not members and not listing.is_reasons:
        cause = f"it lists {listed(foreign, 3)}" if foreign else "it lists no node"
        message = (
            f"the file names no host of the fleet, such as {hosts.names[0]}: {cause}; "
            "save `sinfo` on their cluster"
        )
        raise listing.source.fatal(1, 1, "unknown-part", message)
    is_whole = listing.is_reasons and listing.is_ended
    seen = Observation(
        states=frozenset((State.CORDONED, State.INSTALLING)),
        covers_fleet=is_whole,
        only_listed=not is_whole,
        read_as=_format(listing),
    )
    for (pod_name, name), nodes in members.items():
        pod = fleet.pod(pod_name)
        assert pod is not None
        cubes = seen.pods.setdefault(fold(pod.name), SeenPod(pod.name, pod.generation.name)).cubes
        cubes[fold(name)] = _cube(name, nodes, is_whole)
        seen.named |= {fold(f"{pod.name}/{name}/h{number}") for number in nodes}
    seen.notes += _notes(listing, members, foreign)
    unlisted = [
        host
        for pod in fleet.pods
        for cube in pod.cubes
        for number, host in enumerate(cube.hosts, 1)
        if number not in members.get((pod.name, cube.name), ())
    ]
    if is_whole:
        seen.notes.append(
            "`sinfo -R` lists only nodes that are out; the rest are taken to be healthy."
        )
    elif unlisted:
        cut = "" if listing.is_ended else "The last line has no end, so it may be cut short. "
        seen.notes.append(
            f"{cut}Not listed, so left as before: {counted(len(unlisted), 'host')} "
            f"({listed(unlisted, 3)})."
        )
    return seen


def _cube(name: str, nodes: dict[int, SlurmNode], is_whole: bool) -> SeenCube:
    cube = SeenCube(name)
    unsaid = {number for number, node in nodes.items() if node.health is Health.UNSAID}
    cube.lists_only(set(range(1, CUBE_HOSTS + 1) if is_whole else nodes) - unsaid)
    for number, node in sorted(nodes.items()):
        if node.health is Health.FAILED:
            cube.fault(number, ": ".join(filter(None, (node.state, node.reason))))
        elif node.health > Health.WELL:
            cube.close(State.CORDONED)
        if node.health is Health.OUT:
            cube.kept_faults.add(number)
    if _is_future(nodes):
        cube.close(State.INSTALLING)
    return cube


def _is_future(nodes: dict[int, SlurmNode]) -> bool:
    return sum(node.health is Health.FUTURE for node in nodes.values()) == CUBE_HOSTS


def _format(listing: Listing) -> str:
    if listing.form:
        return listing.form
    flag = " -R" if listing.is_reasons else " -s" if listing.is_summary else ""
    return f"Slurm's `sinfo{flag}`" + ("" if listing.has_header else ", with no header")


def _notes(
    listing: Listing, members: dict[tuple[str, str], dict[int, SlurmNode]], foreign: list[str]
) -> list[str]:
    notes, closed, future = [], [], []
    for pod, name in sorted(members, key=lambda home: natural("/".join(home))):
        nodes = members[pod, name].values()
        states = {n.state or "out" for n in nodes if Health.WELL < n.health < Health.FAILED}
        if _is_future(members[pod, name]):
            future.append(f"{pod}/{name}")
        elif states:
            closed.append(f"{pod}/{name} ({', '.join(sorted(states))})")
    if future:
        notes.append(f"Taken as installing, as all the nodes are future: {listed(future)}.")
    if closed:
        notes.append(f"Taken as cordoned, as Slurm starts nothing on a node: {listed(closed)}.")
    if any(
        n.health is Health.OUT and not n.state for its in members.values() for n in its.values()
    ):
        notes.append("This list does not tell down from drained; `sinfo` and `sinfo -R -l` do.")
    unsaid = [name for name, node in listing.nodes.items() if node.health is Health.UNSAID]
    if listing.is_summary:
        notes.append("A summary hides nodes that do not respond, so it mends none; `sinfo` does.")
    elif unsaid := sorted(set(unsaid).difference(foreign), key=natural):
        notes.append(f"No word on their health, so left as before: {listed(unsaid, 3)}.")
    if foreign:
        notes.append(
            f"Passed over {counted(len(foreign), 'node')} that the fleet does not name: "
            f"{listed(foreign, 3)}."
        )
    if listing.skipped:
        notes.append(f"Passed over {counted(listing.skipped, 'line')} with no host of the fleet.")
    return notes
