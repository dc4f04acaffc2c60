"""The most chips at each priority, by HiGHS on a model with a variable for each request and pod."""

from collections import Counter, defaultdict

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from tests.placement.layouts import CHIPS, Floor, blocks

BLOCKS = {32: (2, 4, 4), 16: (2, 2, 4), 4: (2, 2, 1)}


def most_chips(pods, failed, requests):
    """By priority, from the highest. Sub-cube slices must have one of the shapes of `BLOCKS`."""
    floor, program = Floor(pods, failed), Program()
    placed, chips = defaultdict(list), defaultdict(Counter)
    for request in requests:
        domains = defaultdict(list)
        for home in floor.pods:
            if may_run(request, floor, home):
                count = program.variable(request.count)
                domains[floor.domain(home)].append(count)
                placed[home].append((request, count))
                chips[request.priority][count] = request.shape.chips
        chosen = [program.variable(1) for _ in domains]
        program.at_most(dict.fromkeys(chosen, 1), 1)
        for is_here, counts in zip(chosen, domains.values(), strict=True):
            program.at_most(dict.fromkeys(counts, 1) | {is_here: -request.count}, 0)
            least = request.min_count or request.count
            program.at_most(dict.fromkeys(counts, -1) | {is_here: least}, 0)
    for home, entries in placed.items():
        keep_within_the_pod(program, floor, home, entries)
    best = {}
    for priority in sorted(chips, reverse=True):
        best[priority] = program.maximum(chips[priority])
        program.at_most({count: -n for count, n in chips[priority].items()}, -best[priority])
    return +Counter(best)


def may_run(request, floor, home):
    pod = floor.pods[home]
    return (
        home in floor.homes(request)
        and request.zone in (None, pod.get("zone"))
        and request.reservation in (None, pod.get("reservation"))
        and (not request.shape.is_whole_cubes or floor.down[home] <= request.resilient)
    )


def keep_within_the_pod(program, floor, home, entries):
    cubes = [cube for at, cube in floor.cubes.items() if at[0] == home]
    healthy = max(0, floor.healthy(home, floor.cubes) - floor.pods[home].get("spares", 0))
    whole = healthy + sum(cube.free == CHIPS and cube.links == 1 for cube in cubes)
    tori = [(r, count) for r, count in entries if r.shape.is_whole_cubes]
    split = program.variable(whole)
    program.at_most({count: r.shape.cubes for r, count in tori} | {split: 1}, whole)
    program.at_most({count: r.shape.cubes for r, count in tori if not r.resilient}, healthy)
    for size, sides in BLOCKS.items():
        free = sum(b <= cube.free for cube in cubes if cube.free != CHIPS for b in blocks(sides))
        large = {count: r.shape.chips for r, count in entries if size <= r.shape.chips < 64}
        program.at_most(large | {split: -64}, size * free)


class Program:
    def __init__(self):
        self.tops, self.rows, self.limits = [], [], []

    def variable(self, most):
        self.tops.append(most)
        return len(self.tops) - 1

    def at_most(self, terms, limit):
        self.rows.append(terms)
        self.limits.append(limit)

    def maximum(self, terms):
        result = milp(
            -self._dense(terms),
            constraints=LinearConstraint(np.array([*map(self._dense, self.rows)]), ub=self.limits),
            integrality=np.ones(len(self.tops)),
            bounds=Bounds(0, self.tops),
            options={"mip_rel_gap": 0},
        )
        assert result.success
        return round(-result.fun)

    def _dense(self, terms):
        row = np.zeros(len(self.tops))
        row[list(terms)] = list(terms.values())
        return row
