"""Chips placed, against a largest-first first-fit that shares no code with the product's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

import tpuplan
from benchmarks.harness import Bench, Row
from benchmarks.inputs import CUBES, EVERY_SIZE, USUAL_SHAPES, busy_fleet, large_slices
from tpuplan.topology.cube import free_blocks

TIGHT_CASES = 30


def rows(bench: Bench) -> Iterator[Row]:
    for pods, seeds in ((1, 10), (4, 10), (25, 5), (64, 5), (256, 3)):
        ours, theirs, gaps = [], [], []
        for seed in range(seeds):
            paths = busy_fleet(bench.folder, pods, seed)
            fleet, requests = tpuplan.load_fleet(paths[0]), tpuplan.load_requests(paths[1])
            plan = tpuplan.allocate(fleet, requests).plan
            ours.append(_by_priority([s.request for s in plan.slices]))
            theirs.append(_by_priority(first_fit(fleet, requests)))
            gaps.append(plan.solver.gap or 0)
        worse = sum(a < b for a, b in zip(ours, theirs, strict=True))
        measured = (
            f"{gaps.count(0)} of {seeds} proved; worst gap {max(gaps):.2%}; {worse} below first-fit"
        )
        allowed = 0.001 if pods > 64 else 0
        target = "gap 0.1%" if allowed else "proved"
        yield Row(
            f"chips placed, busy pods: {pods}", measured, target, not worse and max(gaps) <= allowed
        )
    yield _tight(bench)
    for pods, seeds in ((25, 3), (64, 2), (256, 1)):
        yield _large_slices(bench, pods, seeds)


def _large_slices(bench: Bench, pods: int, seeds: int) -> Row:
    """Each generation and set of sizes: on equal pods, lopsided ones, and those with rules too."""
    gaps = []
    kinds = product(range(seeds), CUBES, (USUAL_SHAPES, EVERY_SIZE), range(3))
    for seed, generation, shapes, level in kinds:
        paths = large_slices(
            bench.folder,
            pods,
            seed,
            generation=generation,
            shapes=shapes,
            lopsided=level > 0,
            rules=level > 1,
        )
        fleet, requests = tpuplan.load_fleet(paths[0]), tpuplan.load_requests(paths[1])
        gaps.append(tpuplan.allocate(fleet, requests).plan.solver.gap or 0)
    measured = f"{gaps.count(0)} of {len(gaps)} proved; worst gap {max(gaps):.2%}"
    return Row(f"chips placed, large slices, pods: {pods}", measured, "proved", not max(gaps))


def _tight(bench: Bench) -> Row:
    """Four pods asked for 110% of their healthy cubes in slices of 6 to 32, at one priority."""
    gains, proved = [], 0
    for seed in range(TIGHT_CASES):
        random = Random(seed)
        fleet = tpuplan.load_fleet(busy_fleet(bench.folder, 4, seed)[0])
        requests: list[tpuplan.Request] = []
        while sum(request.shape.cubes for request in requests) < 1.1 * 4 * 55:
            shape = random.choice(["4x8x12", "8x8x8", "8x8x12", "8x8x16", "8x12x16", "8x16x16"])
            requests.append(tpuplan.make_request(f"job{len(requests)}", shape))
        plan = tpuplan.allocate(fleet, requests).plan
        proved += plan.solver.status == "optimal"
        ours = sum(placed.shape.chips for placed in plan.slices)
        gains.append(ours / sum(request.chips for request in first_fit(fleet, requests)) - 1)
    measured = (
        f"better in {sum(gain > 0 for gain in gains)}; {sum(gains) / len(gains):.1%} more chips "
        f"on average, {max(gains):.1%} at most; {proved} proved"
    )
    return Row(
        f"{TIGHT_CASES} tight cases, against first-fit", measured, "never fewer", min(gains) >= 0
    )


def first_fit(fleet: tpuplan.Fleet, requests: Sequence[tpuplan.Request]) -> list[tpuplan.Request]:
    pods = []
    for pod in fleet.pods:
        dead = [pod.dead_chips(cube.name) for cube in pod.cubes]
        free = Counter(chips for mask in dead if mask for chips, _ in free_blocks(2**64 - 1 - mask))
        pods.append(free + Counter({64: dead.count(0)}))
    placed = []
    for request in sorted(requests, key=lambda r: (-r.priority, -r.chips)):
        block, count = min(request.chips, 64), request.shape.cubes
        for free in pods:
            if sizes := [size for size in free if size >= block and free[size] >= count]:
                size = min(sizes)
                free[size] -= count
                while size > block:
                    size //= 2
                    free[size] += 1
                placed.append(request)
                break
    return placed


def _by_priority(requests: Sequence[tpuplan.Request]) -> list[int]:
    return [sum(r.chips for r in requests if r.priority == level) for level in (2, 1, 0)]
