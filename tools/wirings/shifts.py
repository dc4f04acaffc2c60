"""The 48 shifts, annealed on the distances from one cube's chips to all the others."""

import numpy as np

from tpuplan.network.compiled import Array, compiled, count_bits
from tpuplan.network.routing.cube_steps import cube_steps

_LEVELS = 128


def search_shifts(cubes: int, moves: int, seed: int, length: Array) -> Array:
    """`length` is what a hop counts for, by position and port."""
    reached, switch, sign = cube_steps()
    random = np.random.default_rng([seed, cubes])
    shifts = random.integers(cubes, size=48)
    trials = np.stack([random.integers(48, size=moves), random.integers(1, cubes, size=moves)], 1)
    leeway = -np.log(random.random(moves)) * np.geomspace(2e-4, 5e-6, moves)
    _anneal(reached, switch, sign, length, cubes, shifts, trials, leeway)
    return shifts


@compiled
def _anneal(
    reached: Array,
    switch: Array,
    sign: Array,
    length: Array,
    cubes: int,
    shifts: Array,
    trials: Array,
    leeway: Array,
) -> None:
    within = np.empty((length.max() + 1, 64, 2 * cubes), np.uint64)
    now = shifts.copy()
    cost = best = _distance_sum(reached, switch, sign, length, now, within)
    for move in range(len(trials)):
        index, was = trials[move, 0], now[trials[move, 0]]
        now[index] = (was + trials[move, 1]) % cubes
        trial = _distance_sum(reached, switch, sign, length, now, within)
        if trial > cost * (1 + leeway[move]):
            now[index] = was
        elif (cost := trial) < best:
            best, shifts[:] = cost, now


@compiled
def _distance_sum(
    reached: Array, switch: Array, sign: Array, length: Array, shifts: Array, within: Array
) -> int:
    """Breadth first, with one bit a source. Rows are doubled, so a shift needs no modulo."""
    kept, cubes = len(within), within.shape[2] // 2
    within[:] = 0
    for position in range(64):
        within[0, position, 0] = within[0, position, cubes] = np.uint64(1) << np.uint64(position)
    total = lacking = 64 * 64 * cubes - 64
    for level in range(1, _LEVELS):
        lacking = 64 * 64 * cubes
        for position in range(64):
            row, last = within[level % kept, position], within[(level - 1) % kept, position]
            for cube in range(cubes):
                row[cube] = last[cube]
            for port in range(6):
                start = shifts[switch[position, port]] * sign[position, port] % cubes
                other = within[
                    (level - length[position, port]) % kept, reached[position, port], start:
                ]
                for cube in range(cubes):
                    row[cube] |= other[cube]
            twin = row[cubes:]
            for cube in range(cubes):
                twin[cube] = row[cube]
                lacking -= count_bits(row[cube])
        total += lacking
        if not lacking:
            break
    return int(total)
