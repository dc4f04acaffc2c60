"""Streams of faults in time order. A seed gives the same stream whatever the policy."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import chain, count
from random import Random
from typing import NamedTuple

from tpuplan.capacity.simulation.spells import Spells
from tpuplan.model.components import component, cubes_in_service
from tpuplan.model.fault_trace import Component, FaultTrace
from tpuplan.model.reliability import CUBE_LINKS
from tpuplan.model.scenario import Scenario
from tpuplan.topology.cube import CUBE_HOSTS, SWITCHES


class Fault(NamedTuple):
    start: float
    end: float
    part: Component


def faults(scenario: Scenario, seed: str) -> Iterator[Fault]:
    cubes = cubes_in_service(scenario.fleet)
    pods = [(pod.name, "") for pod in scenario.fleet.pods]
    homes = {
        "host": (cubes, CUBE_HOSTS),
        "link": (cubes, CUBE_LINKS),
        "switch": (pods, len(SWITCHES)),
        "cube": (cubes, 1),
    }
    streams = [_random_faults(kind, *homes[kind], scenario, seed) for kind in scenario.lifetimes]
    if trace := scenario.reliability.trace:
        streams += _replays(trace, cubes, Random(f"{seed} trace"))
    return heapq.merge(*streams)


def _random_faults(
    kind: str, homes: Sequence[tuple[str, str]], each: int, scenario: Scenario, seed: str
) -> Iterator[Fault]:
    """A part's draws go by its name, so they are the same in any fleet that has it."""
    spells = Spells(scenario.lifetimes[kind], scenario.pattern, has_offenders=kind == "host")
    streams, horizon = [], scenario.horizon
    for pod, cube in homes:
        for number in range(each):
            outages = spells.outages(f"{seed} {kind} {pod}/{cube}/{number}", horizon)
            if first := next(outages, None):  # most links never fail, and need no memory
                part = component(kind, pod, cube, number)
                streams.append(_faults_of(part, chain([first], outages)))
    return heapq.merge(*streams)


def _faults_of(part: Component, outages: Iterator[tuple[float, float]]) -> Iterator[Fault]:
    return (Fault(start, end, part) for start, end in outages)


def _replays(
    trace: FaultTrace, cubes: Sequence[tuple[str, str]], random: Random
) -> list[Iterator[Fault]]:
    """Hosts are dealt at random into copies of the trace. All but the first start elsewhere."""
    if trace.parts is not None:
        return [_replay(trace, trace.parts, 0)]
    hosts = [component("host", *cube, number) for cube in cubes for number in range(CUBE_HOSTS)]
    random.shuffle(hosts)
    nodes = sorted({outage.node for outage in trace.outages})
    replays, servers = [], trace.watched["host"]
    for start in range(0, len(hosts), servers):
        places = random.sample(range(start, start + servers), len(nodes))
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
