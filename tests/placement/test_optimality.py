"""The solver against an exhaustive search over real cubes and real chips."""

from itertools import combinations, product
from random import Random

import pytest

import tpuplan
from tests.support import fleet, pod

BLOCKS = {"2x2x1": (2, 2, 1), "2x2x4": (2, 2, 4), "2x4x4": (2, 4, 4)}
TORI = {"4x4x4": 1, "4x4x8": 2, "4x4x12": 3}
CHIPS = frozenset(product(range(4), repeat=3))


def random_case(seed):
    random = Random(seed)
    pods, failed = [], []
    for name in "ab"[: random.randint(1, 2)]:
        count = random.randint(1, 4 if not pods else 3)
        pods.append(
            pod(name, count, random.choice(["v4", "v4", "v5p"]), spares=random.choice([0, 0, 0, 1]))
        )
        for cube in range(1, count + 1):
            failed += random.choice(
                [[]] * 4
                + [[f"host {name}/c{cube}/h{random.randint(1, 16)}"], [f"link {name}/c{cube}/x00+"]]
                * 2
                + [[f"link {name}/c{cube}/x00+", f"link {name}/c{cube}/y00-"]]
            )
        failed += [f"switch {name}/z11"] * (random.random() < 0.15)
    requests = [
        tpuplan.make_request(
            f"r{index}",
            (shape := random.choice([*TORI, *TORI, *BLOCKS])),
            priority=random.randint(0, 1),
            resilient=random.random() < 0.7,
            count=2 if shape in ("4x4x4", "4x4x8") and random.random() < 0.25 else 1,
            pods=["a"] * (random.random() < 0.2),
        )
        for index in range(random.randint(2, 5))
    ]
    return pods, failed, requests


class Exhaustive:
    def __init__(self, pods, failed):
        self.pods = {p["name"]: p for p in pods}
        self.cubes = [(p["name"], f"c{n}") for p in pods for n in range(1, p["cubes"] + 1)]
        self.links = {
            c: sum(f.startswith(f"link {c[0]}/{c[1]}/") for f in failed) for c in self.cubes
        }
        self.down = {name: f"switch {name}/z11" in failed for name in self.pods}
        self.alive = {
            c: frozenset(
                (x, y, z)
                for x, y, z in CHIPS
                if f"host {c[0]}/{c[1]}/h{1 + z + 4 * (y // 2) + 8 * (x // 2)}" not in failed
            )
            for c in self.cubes
        }
        self.healthy = [c for c in self.cubes if self.alive[c] == CHIPS and not self.links[c]]

    def spots(self, request, name, free):
        here = [c for c in self.cubes if c[0] == name]
        if block := BLOCKS.get(str(request.shape)):
            for cube in here:
                starts = product(*(range(0, 4, side) for side in block))
                boxes = (
                    frozenset(
                        product(*(range(o, o + s) for o, s in zip(start, block, strict=True)))
                    )
                    for start in starts
                )
                fitting = [box for box in boxes if box <= free[cube]]
                # Blocks that share their enclosing larger blocks' fate are alike.
                kinds = {
                    (
                        frozenset(c for c in CHIPS if c[0] // 2 == min(b)[0] // 2) <= free[cube],
                        frozenset(
                            c
                            for c in CHIPS
                            if (c[0] // 2, c[1] // 2) == (min(b)[0] // 2, min(b)[1] // 2)
                        )
                        <= free[cube],
                        min(b)[0] // 2,
                    ): b
                    for b in fitting
                }
                yield from ({cube: box} for box in kinds.values())
        elif request.resilient or not self.down[name]:
            usable = [c for c in here if free[c] == CHIPS and self.links[c] <= request.resilient]
            yield from (dict.fromkeys(c, CHIPS) for c in combinations(usable, request.shape.cubes))

    def score(self, placed, free):
        """`placed` is (request, cubes) for each slice. None if it takes a spare."""
        left = {
            name: sum(c[0] == name and free[c] == CHIPS for c in self.healthy) for name in self.pods
        }
        for name, p in self.pods.items():
            if left[name] < min(p["spares"], sum(c[0] == name for c in self.healthy)):
                return None
        usable = [max(0, left[name] - p["spares"]) for name, p in self.pods.items()]
        tori = [cubes for request, cubes in placed if request.shape.is_whole_cubes]
        return (
            *(sum(r.shape.chips for r, _ in placed if r.priority == level) for level in (1, 0)),
            -sum(any(self.links[c] or self.down[c[0]] for c in cubes) for cubes in tori),
            -sum(self.links[c] for cubes in tori for c in cubes),
            sum(usable),
            -sum(map(bool, usable)),
        )

    def best(self, requests, placed, free, members=0, generation=None):
        if not requests:
            return self.score(placed, free) or ()
        request = requests[0]
        if members == request.count:
            return self.best(requests[1:], placed, free)
        scores = [] if members else [self.best(requests[1:], placed, free)]
        for name, p in self.pods.items():
            if name in (request.pods or self.pods) and generation in (None, p["generation"]):
                for spot in self.spots(request, name, free):
                    rest = free | {cube: free[cube] - chips for cube, chips in spot.items()}
                    now = [*placed, (request, list(spot))]
                    scores.append(self.best(requests, now, rest, members + 1, p["generation"]))
        return max(scores, default=())


@pytest.mark.parametrize("seed", range(120))
def test_every_goal_is_as_good_as_brute_force(seed):
    pods, failed, requests = random_case(seed)
    search = Exhaustive(pods, failed)
    plan = tpuplan.allocate(fleet(*pods, failed=failed), requests).plan
    placed = [(s.request, [(s.pod, cube) for cube in s.cubes]) for s in plan.slices]
    free = search.alive | {cube: frozenset() for _, cubes in placed for cube in cubes}
    assert search.score(placed, free) == search.best(requests, [], search.alive)
    assert plan.solver.status == "optimal"


def test_the_solver_beats_first_fit_on_a_tight_case():
    requests = [
        tpuplan.make_request(n, s)
        for n, s in zip("abc", ["4x8x8", "4x4x12", "4x4x12"], strict=True)
    ]
    six_cubes = fleet(pod(cubes=6))
    assert [s.name for s in tpuplan.allocate(six_cubes, requests).plan.slices] == ["b", "c"]
    rushed = tpuplan.allocate(six_cubes, requests, options=tpuplan.Options(effort=0)).plan.solver
    assert (rushed.status, rushed.chips, rushed.bound) == ("feasible", 256, 384)
    assert rushed.gap == pytest.approx(1 / 3, abs=1e-6)
