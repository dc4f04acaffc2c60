"""Exact distances and all-to-all load of a whole torus, which looks the same from every chip."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from math import gcd
from typing import NamedTuple

import numpy as np

from tpuplan.topology.chip_graph import Floats, Ints
from tpuplan.topology.cube import Point
from tpuplan.topology.torus import Torus

_AXIS_BITS = 20


class _CheapestPaths(NamedTuple):
    """The cost of the cheapest known path to each chip, and its three hop counts, packed."""

    cost: Floats
    tally: Ints

    def plus(self, hops: int | Ints, axis: int, weights: Point) -> "_CheapestPaths":
        return _CheapestPaths(
            self.cost + hops * float(weights[axis]), self.tally + hops * (1 << _AXIS_BITS * axis)
        )

    def at(self, chips: Ints) -> "_CheapestPaths":
        return _CheapestPaths(self.cost[chips], self.tally[chips])

    def or_else(self, other: "_CheapestPaths") -> "_CheapestPaths":
        tally = np.where(other.cost < self.cost, other.tally, self.tally)
        return _CheapestPaths(np.minimum(self.cost, other.cost), tally)


def _steps_in_plane(torus: Torus) -> Ints:
    """For each chip of the plane x = 0, the chip one lap along x, or one step along y or z."""
    (_, height, depth), (xy, xz, yz) = torus.shape, torus.twist
    y, z = np.indices((height, depth)).reshape(2, -1)
    laps, ys = np.divmod(y + np.array([[xy], [1], [0]]), height)
    steps: Ints = ys * depth + (z + np.array([[xz], [0], [1]]) + laps * yz) % depth
    return steps


def _cheapest_paths(torus: Torus, weights: Point) -> _CheapestPaths:
    """From chip 0 to every chip. Steps commute, so a path is one run along each axis.

    All the runs are worked out in the plane x = 0, where a step along x is a whole lap, and a run
    is a sum of jumps of 1, 2, 4... steps.
    """
    width, rings = torus.shape.x, torus.rings
    ahead = _steps_in_plane(torus)
    behind = np.argsort(ahead, axis=1)

    def run(paths: _CheapestPaths, axis: int, step: Ints, hops: int) -> _CheapestPaths:
        while hops <= rings[axis] // 2:
            paths = paths.or_else(paths.at(step).plus(hops, axis, weights))
            step, hops = step[step], 2 * hops
        return paths

    plane = _CheapestPaths(np.full(ahead.shape[1], np.inf), np.zeros_like(ahead[0]))
    plane.cost[0] = 0
    for axis in (1, 2):
        plane = run(run(plane, axis, ahead[axis], 1), axis, behind[axis], 1)
    x = np.arange(width)[:, None]
    forwards = run(plane, 0, behind[0], width).plus(x, 0, weights)
    return forwards.or_else(run(plane, 0, ahead[0], width).at(ahead[0]).plus(width - x, 0, weights))


def distances(torus: Torus) -> Floats:
    """The hops from chip 0 to every chip."""
    return _cheapest_paths(torus, (1, 1, 1)).cost.ravel()


def hops_by_axis(torus: Torus, weights: Point) -> Point:
    """The hops on each axis, summed over cheapest paths from one chip to all the others."""
    tally = _cheapest_paths(torus, weights).tally
    x, y, z = (int((tally >> _AXIS_BITS * axis & (1 << _AXIS_BITS) - 1).sum()) for axis in range(3))
    return x, y, z


def link_load(
    torus: Torus, weights: Point = (1, 1, 1), give_up_at: Fraction | None = None
) -> tuple[Fraction, Point]:
    """The least load on the busiest link, and the axis weights that prove it.

    If every chip routes alike, each one-way link of an axis carries half of one chip's hops on it.
    Any weights give a lower bound, through the cheapest paths; a mix of the routings met so far
    gives an upper bound, through the weights that are worst for them. The two meet in a few rounds.
    With `give_up_at`, a lower bound that reaches it is returned at once.
    """
    routings: list[Point] = []
    upper = None
    while True:
        routing = hops_by_axis(torus, weights)
        lower = Fraction(_dot(weights, routing), 2 * sum(weights))
        if upper is not None and lower >= upper:
            return upper, weights
        if give_up_at is not None and lower >= give_up_at:
            return lower, weights
        upper, weights = _worst_weights(routings, routing)
        routings.append(routing)


def _worst_weights(earlier: Sequence[Point], newest: Point) -> tuple[Fraction, Point]:
    """Maximise the cheapest routing's cost, exactly. The newest is cheapest at some optimum."""
    walls = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
    walls += [(x - newest[0], y - newest[1], z - newest[2]) for x, y, z in earlier]
    corners = []
    for (a, b, c), (d, e, f) in combinations(walls, 2):
        x, y, z = b * f - c * e, c * d - a * f, a * e - b * d
        if x + y + z:
            scale = gcd(x, y, z) * (1 if x + y + z > 0 else -1)
            corner = x // scale, y // scale, z // scale
            if all(_dot(wall, corner) >= 0 for wall in walls):
                corners.append((Fraction(_dot(corner, newest), 2 * sum(corner)), corner))
    return max(corners)


def _dot(a: Point, b: Point) -> int:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
