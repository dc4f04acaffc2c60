"""Whether tori can be shared out among pods: the solver's question, asked a million times.

`tori` has a row of (cubes, is strict, slices) for each kind, the largest first. `rooms` has the
cubes of each pod that a resilient torus can use, and below them those that a strict one can.
A yes always comes from a packing that was found.
"""

import numpy as np

from tpuplan.capacity.sizing.sampling.faults import stream, uniform
from tpuplan.network.compiled import Array, compiled

_TURNS_A_POD, _PODS_EMPTIED = 40, 3
_NOISE = 0.1  # in the value of a cube, so that loads which are nearly full get their turn


@compiled
def packs(tori: Array, rooms: Array, seed: np.uint64) -> tuple[bool, int]:
    """Also gives the steps that it took."""
    kinds, pods = len(tori), rooms.shape[1]
    held = np.zeros((pods + 1, kinds), np.int64)  # the last row holds what has no pod yet
    steps = 100 + 5 * kinds * pods
    if _first_fit(tori, rooms, held):
        return True, steps
    if _is_ruled_out(tori, rooms):
        return False, 3 * steps
    is_packed, more = _repack(tori, rooms, held, seed)
    return is_packed, steps + more


@compiled
def _repack(tori: Array, rooms: Array, held: Array, seed: np.uint64) -> tuple[bool, int]:
    """Empty a few pods and fill them again, and keep the change unless more is left waiting."""
    kinds, pods, widest, steps = len(tori), rooms.shape[1], 0, 0
    for pod in range(pods):
        widest = max(widest, rooms[0, pod])
    best, patterns = np.zeros(widest + 1), np.zeros((kinds, widest + 1), np.int64)
    values = np.zeros(kinds)
    emptied = min(pods, _PODS_EMPTIED)
    chosen, before = np.zeros(emptied + 1, np.int64), np.zeros((emptied + 1, kinds), np.int64)
    chosen[emptied] = pods
    for turn in range(_TURNS_A_POD * pods):
        here = stream(seed, turn)
        gap = 1 + int(uniform(here, -2) * ((pods - 1) // max(1, emptied - 1)))
        for index in range(emptied):
            chosen[index] = (int(uniform(here, -3) * pods) + index * gap) % pods
        for index in range(emptied, -1, -1):
            for kind in range(kinds):
                before[index, kind] = held[chosen[index], kind]
                held[pods, kind] += before[index, kind] * (index < emptied)
        for index in range(emptied):
            for kind in range(kinds):
                noise = _NOISE * uniform(here, index * kinds + kind)
                values[kind] = tori[kind, 0] * (1 + noise)
            steps += _fill(tori, rooms, held, chosen[index], values, best, patterns)
        loss = waiting = 0
        for kind in range(kinds):
            waiting += held[pods, kind]
            loss += (held[pods, kind] - before[emptied, kind]) * tori[kind, 0]
        if not waiting:
            return True, steps
        if loss > 0:
            for index in range(emptied + 1):
                for kind in range(kinds):
                    held[chosen[index], kind] = before[index, kind]
    return False, steps


@compiled
def _first_fit(tori: Array, rooms: Array, held: Array) -> bool:
    pods, waiting = rooms.shape[1], 0
    for kind in range(len(tori)):
        held[pods, kind] = tori[kind, 2]
    for pod in range(pods):
        room, strict_room = rooms[0, pod], rooms[1, pod]
        for kind in range(len(tori)):
            size, is_strict = tori[kind, 0], tori[kind, 1]
            free = min(room, strict_room) if is_strict else room
            if held[pods, kind] and size <= free:
                held[pod, kind] = taken = min(held[pods, kind], free // size)
                held[pods, kind] -= taken
                room -= taken * size
                strict_room -= taken * size * is_strict
    for kind in range(len(tori)):
        waiting += held[pods, kind]
    return not waiting


@compiled
def _is_ruled_out(tori: Array, rooms: Array) -> bool:
    """Counted in whole units of any size, the pods must hold as many as the slices do."""
    for only_strict in range(2):
        for index in range(-1, len(tori)):
            unit, spare = 1 if index < 0 else tori[index, 0], 0
            for pod in range(rooms.shape[1]):
                spare += rooms[only_strict, pod] // unit
            for kind in range(len(tori)):
                if tori[kind, 1] >= only_strict:
                    spare -= tori[kind, 0] // unit * tori[kind, 2]
            if spare < 0:
                return True
    return False


@compiled
def _fill(
    tori: Array, rooms: Array, held: Array, pod: int, values: Array, best: Array, patterns: Array
) -> int:
    """Give an empty pod the most valuable load of all that waits: a bounded knapsack."""
    kinds, pods, room, steps = len(tori), rooms.shape[1], rooms[0, pod], 0
    for load in range(room + 1):
        best[load] = -1.0 if load else 0.0
    for is_strict in range(1, -1, -1):  # the strict first, while the load is theirs alone
        for kind in range(kinds):
            if tori[kind, 1] != is_strict:
                continue
            size = tori[kind, 0]
            for load in range(room, -1, -1):
                patterns[kind, load], count = 0, 1
                while load <= rooms[is_strict, pod] and count <= held[pods, kind]:
                    if count * size > load:
                        break
                    before = best[load - count * size]
                    if before >= 0 and before + count * values[kind] > best[load]:
                        best[load], patterns[kind, load] = before + count * values[kind], count
                    count += 1
                steps += count
    load = 0
    for other in range(room + 1):
        load = other if best[other] > best[load] else load
    for is_strict in range(2):
        for kind in range(kinds - 1, -1, -1):
            if tori[kind, 1] == is_strict:
                held[pod, kind] = patterns[kind, load]
                held[pods, kind] -= held[pod, kind]
                load -= held[pod, kind] * tori[kind, 0]
    return steps
