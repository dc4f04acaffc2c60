"""The proof of routing tables, from the switch programs. It shares nothing with the router."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tpuplan.model.circuit import PodTables
from tpuplan.model.fleet import Pod
from tpuplan.model.plan import Slice
from tpuplan.text.names import fold

RouteArray = NDArray[Any]
RouteFault = tuple[str, str]  # a code, and its words
_PORTS = ("x+", "x-", "y+", "y-", "z+", "z-")
_STRIDES = (16, 4, 1)
_AT_ONCE = 2**18  # entries


def wired_ports(pod: Pod, placed: Slice, programs: PodTables) -> RouteArray:
    """The chip behind each port, by cable or by a circuit of the programs; -1 for none."""
    chips = np.arange(64 * len(placed.cubes))
    behind = np.full((len(chips), 6), -1, "<i4")
    for axis, stride in enumerate(_STRIDES):
        inner = chips[chips // stride % 4 < 3]
        behind[inner, 2 * axis], behind[inner + stride, 2 * axis + 1] = inner + stride, inner
    first_chip = {fold(cube): 64 * place for place, cube in enumerate(placed.held)}
    for switch, circuits in programs.items():
        axis = "xyz".index(switch[0])
        u, v = (stride for stride in _STRIDES if stride != _STRIDES[axis])
        line = int(switch[1]) * u + int(switch[2]) * v
        for circuit in circuits:
            ends = (
                pod.fibre_on(switch, "+", circuit.north),
                pod.fibre_on(switch, "-", circuit.south),
            )
            plus, minus = (first_chip.get(fold(end.cube)) if end else None for end in ends)
            if plus is not None and minus is not None:
                a, b = plus + line + 3 * _STRIDES[axis], minus + line
                behind[a, 2 * axis], behind[b, 2 * axis + 1] = b, a
    return behind


def wiring_digest(behind: RouteArray) -> str:
    return sha256(behind.tobytes()).hexdigest()


def check_tables(
    behind: RouteArray, table: RouteArray, vcs: int, link_load: int, mean_hops: float
) -> Iterator[RouteFault]:
    """Each step relies on the one before, so only the first that fails is reported."""
    if fault := _bad_entry(behind, table, vcs):
        yield fault
        return
    chips = len(table)
    load, waits = np.zeros(6 * chips), np.zeros((chips, 8 * vcs, 8 * vcs), bool)
    for start in range(0, chips, step := max(1, _AT_ONCE // chips)):
        goals = np.arange(start, min(chips, start + step))
        if fault := _follow(behind, table[:, goals].T, goals, load, waits):
            yield fault
            return
    if cycle := _cycle(behind, waits):
        shown = " -> ".join(cycle if len(cycle) <= 17 else [*cycle[:15], "...", cycle[-1]])
        yield "deadlock", f"can deadlock, as {len(cycle) - 1} channels wait in a cycle: {shown}"
    if load.max() != link_load:
        yield "wrong-load", f"state a link load of {link_load:,}, and have {int(load.max()):,}"
    if abs((hops := load.sum() / (chips * (chips - 1))) - mean_hops) > 1e-3:
        yield "wrong-load", f"state {mean_hops:.4f} mean hops, and have {hops:.4f}"


def _bad_entry(behind: RouteArray, table: RouteArray, vcs: int) -> RouteFault | None:
    codes = np.arange(256)
    is_channel = (codes % 8 < 6) & (codes // 8 < vcs)
    for chip, row in enumerate(table):
        is_sound = (is_channel & (behind[chip, np.minimum(codes % 8, 5)] >= 0))[row]
        is_sound[chip] = row[chip] == 255
        if not is_sound.all():
            goal = int(is_sound.argmin())
            code, pair = int(row[goal]), f"from chip {chip} to chip {goal}"
            if goal != chip and is_channel[code]:
                return (
                    "missing-link",
                    f"lead {pair} by its port {_PORTS[code % 8]}, which has no link",
                )
            wanted = "255" if goal == chip else f"a port and a VC below {vcs}"
            return "bad-route", f"have {code} {pair}, and not {wanted}"
    return None


def _follow(
    behind: RouteArray, codes: RouteArray, goals: RouteArray, load: RouteArray, waits: RouteArray
) -> RouteFault | None:
    """Add the traffic and the dependencies of some destinations. `codes` has a row for each."""
    chips = len(behind)
    row, chip = np.nonzero(codes != 255)
    code = codes[row, chip]
    following = behind[chip, code % 8]
    goes_on = following != goals[row]
    waits[chip[goes_on], code[goes_on], codes[row, following][goes_on]] = True
    # Each round doubles the hops that `ahead` spans, and so the chips that `senders` counts.
    arrived = codes.size
    ahead, senders = np.full(arrived + 1, arrived), np.ones(arrived + 1)
    ahead[row * chips + chip] = row * chips + following
    for _ in range(chips.bit_length() + 1):
        senders += np.bincount(ahead, senders, arrived + 1)
        ahead = ahead[ahead]
        if ahead.min() == arrived:
            load += np.bincount(6 * chip + code % 8, senders[row * chips + chip], len(load))
            return None
    lost, start = divmod(int(np.argmax(ahead != arrived)), chips)
    return "no-arrival", f"send a packet from chip {start} to chip {goals[lost]} round in a loop"


def _cycle(behind: RouteArray, waits: RouteArray) -> list[str]:
    sorter: TopologicalSorter[tuple[int, int]] = TopologicalSorter()
    chip, held, wanted = np.nonzero(waits)
    for a, b, c, d in np.stack([chip, held, behind[chip, held % 8], wanted], 1).tolist():
        sorter.add((c, d), (a, b))
    try:
        sorter.prepare()
    except CycleError as error:
        return [f"chip {at} {_PORTS[code % 8]} vc{code // 8}" for at, code in error.args[1]]
    return []
