"""Streams of faults in time order. A seed gives the same stream whatever the policy."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

from tpuplan.model.fleet import Fleet, State
from tpuplan.model.reliability import CUBE_LINKS, Lifetime
from tpuplan.model.scenario import FaultTrace, Scenario
from tpuplan.topology.cube import CUBE_HOSTS, SWITCHES


class Component(NamedTuple):
    kind: str
    pod: str
    cube: str  # empty for a switch
    number: int  # from 0


class Fault(NamedTuple):
    start: float
    end: float
    part: Component


def cubes_in_service(fleet: Fleet) -> list[tuple[str, str]]:
    return [
        (p.name, c.name)
        for p in fleet.pods
        for c in p.cubes
        if p.state_of(c) is not State.INSTALLING
    ]


def faults(scenario: Scenario, seed: str) -> Iterator[Fault]:
    cubes = cubes_in_service(scenario.fleet)
    pods = [(pod.name, "") for pod in scenario.fleet.pods]
    homes = {
        "host": (cubes, CUBE_HOSTS),
        "link": (cubes, CUBE_LINKS),
        "switch": (pods, len(SWITCHES)),
    }
    streams = [
        _random_faults(kind, *homes[kind], lifetime, Random(f"{seed} {kind}"))
        for kind, lifetime in scenario.lifetimes.items()
    ]
    if scenario.trace:
        streams += _replays(scenario.trace, cubes, Random(f"{seed} trace"))
    return heapq.merge(*streams)


def host_fault_rate(scenario: Scenario) -> float:
    """Faults a second of one working host."""
    if trace := scenario.trace:
        return len(trace.outages) / (trace.servers * trace.length)
    return 1 / scenario.lifetimes["host"].mtbf if "host" in scenario.lifetimes else 0


def trace_availability(trace: FaultTrace) -> float:
    down, down_until = 0.0, defaultdict[str, float](float)
    for start, end, node in trace.outages:
        down += max(0, end - max(start, down_until[node]))
        down_until[node] = max(end, down_until[node])
    return 1 - down / (trace.servers * trace.length)


def _random_faults(
    kind: str, homes: Sequence[tuple[str, str]], each: int, lifetime: Lifetime, random: Random
) -> Iterator[Fault]:
    """Exponential lives and repairs, in the steady state from the first moment."""
    parts = len(homes) * each
    down_until: dict[int, float] = {}

    def fault(index: int, start: float) -> Fault:
        down_until[index] = start + random.expovariate(1) * lifetime.mttr
        return Fault(start, down_until[index], Component(kind, *homes[index // each], index % each))

    yield from sorted(fault(i, 0) for i in range(parts) if random.random() > lifetime.availability)
    now = 0.0
    while True:  # faults strike all parts alike, and pass over those that are already down
        now += random.expovariate(parts / lifetime.mtbf)
        if down_until.get(index := random.randrange(parts), 0) <= now:
            yield fault(index, now)


def _replays(
    trace: FaultTrace, cubes: Sequence[tuple[str, str]], random: Random
) -> list[Iterator[Fault]]:
    """Hosts are dealt at random into copies of the trace. All but the first start elsewhere."""
    if trace.hosts is not None:
        present = set(cubes)
        own = {
            n: Component("host", *host) for n, host in trace.hosts.items() if host[:2] in present
        }
        return [_replay(trace, own, 0)]
    hosts = [Component("host", *cube, number) for cube in cubes for number in range(CUBE_HOSTS)]
    random.shuffle(hosts)
    nodes = sorted({outage.node for outage in trace.outages})
    replays = []
    for start in range(0, len(hosts), trace.servers):
        places = random.sample(range(start, start + trace.servers), len(nodes))
        dealt = {node: hosts[i] for node, i in zip(nodes, places, strict=True) if i < len(hosts)}
        replays.append(_replay(trace, dealt, random.uniform(0, trace.length) if start else 0))
    return replays


def _replay(trace: FaultTrace, hosts: dict[str, Component], skipped: float) -> Iterator[Fault]:
    outages = [outage for outage in trace.outages if outage.node in hosts]
    for lap in count() if outages else ():
        shift = lap * trace.length - skipped
        for start, end, node in outages:
            if end + shift >= 0:
                yield Fault(max(0, start + shift), end + shift, hosts[node])
