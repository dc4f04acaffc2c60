"""Evictions and moves, against a search of every set of slices that could be stopped."""

from itertools import chain, combinations, product
from random import Random

import pytest

import tpuplan
from tests.placement.layouts import Floor
from tests.support import allocate, ask, codes, fleet, pod, write_fleet

PRIORITIES = [8, 1, 0, -2]
FLAGS = [(True, 0), (True, 1), (True, 2), (False, 1), (False, 2)]


def busy_fleet(random):
    """Lopsided pods, filled a slice at a time. Then some slices leave, to make holes."""
    pods = [
        pod(name, size, zone=random.choice("nnns"), spares=int(random.random() < 0.15))
        for name, size in zip("abc", random.choice([(5, 2), (4, 3, 1), (4, 2, 2)]), strict=False)
    ]
    failed = random.choice([[], [], ["link a/c2/x00+"], ["host b/c1/h6"], ["switch b/z11"]])
    machine, plan = fleet(*pods, failed=failed), None
    for number in range(8):
        request = tpuplan.make_request(
            f"s{number}",
            random.choice(["2x2x4", "2x4x4", "4x4x4", "4x4x4", "4x4x8"]),
            priority=random.choice(PRIORITIES),
            count=random.choice([1, 1, 1, 2]),
            resilient=random.random() < 0.8,
            protected=random.random() < 0.15,
        )
        plan = tpuplan.allocate(machine, [request], previous=plan).plan
    names = sorted({placed.request.name for placed in plan.slices})
    options = tpuplan.Options(release=tuple(random.sample(names, len(names) // 3)), force=True)
    return pods, failed, tpuplan.allocate(machine, previous=plan, options=options).plan


def subsets(items, most=None):
    sizes = range(1 + (len(items) if most is None else most))
    return [chosen for size in sizes for chosen in combinations(items, size)]


def cost(evicted, moved):
    def chips(slices):
        return [sum(s.shape.chips for s in slices if s.request.priority == p) for p in PRIORITIES]

    return chips([*evicted, *moved]), chips(evicted), len(evicted) + len(moved)


def least_cost(pods, failed, running, ways, priority, options, *, broken=None):
    """Of the cheapest stops after which one of the ways fits. None if there are none."""
    fair = [s for s in running if not s.request.protected and s.name != broken]
    gangs = {s.request.name for s in fair if options.preempt and s.request.priority < priority}
    choices = []
    for names in subsets(sorted(gangs)):
        evicted = [s for s in fair if s.request.name in names]
        others = [s for s in fair if s.request.name not in names]
        choices += [(evicted, moved) for moved in subsets(others, options.max_moves)]
    for evicted, moved in sorted(choices, key=lambda choice: cost(*choice)):
        gone = {s.name for s in (*evicted, *moved)}
        floor = Floor(pods, failed, [s for s in running if s.name not in gone])
        again = [(s.request, homes_of(floor, s)) for s in moved]
        if any(floor.fits([*way, *again], spares=bool(broken)) for way in ways):
            return cost(evicted, moved)
    return None


def homes_of(floor, placed):
    is_alone = placed.request.count == 1
    return [h for h in floor.pods if is_alone or floor.domain(h) == floor.domain(placed.pod)]


def assert_costs(least, before, result, *claimants, may_be_less=False):
    was = {placed.name: placed for placed in before.slices}
    # Evictions cascade, so only those for the claim itself are compared.
    stops = [stop for stop in result.stops if stop.heir in claimants]
    evicted = [was[stop.name] for stop in stops if "preempted" in stop.cause]
    moved = [was[stop.name] for stop in stops if "preempted" not in stop.cause]
    assert not any(was[stop.name].request.protected for stop in result.stops)
    now = {placed.request.name for placed in result.plan.slices}
    if may_be_less or any(s.request.count > 1 and s.request.name in now for s in evicted):
        # A gang that is evicted and placed again may get some of its own cubes back.
        assert cost(evicted, moved) <= least
    else:
        assert cost(evicted, moved) == (least or cost([], []))


@pytest.mark.parametrize("seed", range(30))
def test_new_requests_stop_the_fewest_chips_at_each_priority_in_turn(seed):
    random = Random(seed)
    pods, failed, plan = busy_fleet(random)
    machine, floor = fleet(*pods, failed=failed), Floor(pods)
    for preempt, moves in random.sample(FLAGS, 3):
        options = tpuplan.Options(preempt=preempt, max_moves=moves)
        priority = random.choice([9, 9, 1])
        requests = [
            tpuplan.make_request(
                f"new{number}",
                random.choice(["2x4x4", "4x4x4", "4x4x8", "4x4x8", "4x4x12"]),
                priority=priority,
                count=random.choice([1, 1, 1, 2]),
                resilient=random.random() < 0.7,
            )
            for number in range(random.choice([1, 1, 2]))
        ]
        outcomes = []
        for admitted in subsets(requests):
            ways = [[*chain(*way)] for way in product(*map(floor.ways_to_admit, admitted))]
            if least := least_cost(pods, failed, plan.slices, ways, priority, options):
                outcomes.append((-sum(request.chips for request in admitted), least))
        result = tpuplan.allocate(machine, requests, previous=plan, options=options)
        chips = sum(s.shape.chips for s in result.plan.slices if s.name.startswith("new"))
        assert chips == -min(outcomes)[0]
        assert_costs(min(outcomes)[1], plan, result, "new0", "new1")


@pytest.mark.parametrize("seed", range(30))
def test_a_repair_stops_the_fewest_chips_at_each_priority_in_turn(seed):
    random = Random(seed)
    pods, failed, plan = busy_fleet(random)
    tori = [placed for placed in plan.slices if placed.shape.is_whole_cubes]
    for placed in sorted(tori, key=lambda placed: -placed.request.priority)[:2]:
        lost = placed.held[: random.randint(1, 2)]
        down = [*failed, *(f"cube {placed.pod}/{cube}" for cube in lost)]
        preempt, moves = random.choice(FLAGS)
        options = tpuplan.Options(preempt=preempt, max_moves=moves)
        result = tpuplan.allocate(fleet(*pods, failed=down), previous=plan, options=options)
        request, elsewhere = placed.request, set(homes_of(Floor(pods), placed)) - {placed.pod}
        ways = [[(request, [placed.pod], len(lost))], [(request, sorted(elsewhere))]]
        least = least_cost(
            pods, down, plan.slices, ways, request.priority, options, broken=placed.name
        )
        (now,) = (s for s in result.plan.slices if s.name == placed.name)
        assert (None not in now.cubes) == bool(least)
        # The search does not know that one that moves whole leaves cubes for those that it moves.
        assert_costs(least, plan, result, request.name, may_be_less=now.pod != placed.pod and moves)


def stopped(result):
    return [stop["name"] for stop in result["stops"]]


def test_two_cubes_at_a_low_priority_are_evicted_before_one_at_a_high_priority():
    write_fleet(pod(cubes=3))
    allocate(ask("dear", "4x4x4", priority=8), ask("cheap", "4x4x8", priority=-2))
    result = allocate(flags="--slice urgent=4x4x4 --priority 9 --preempt", code=3)
    assert stopped(result) == ["cheap"]


@pytest.mark.parametrize("first", [100, -1])
def test_the_lowest_priority_is_moved_whichever_pod_it_is_in(first):
    write_fleet(pod("a", 2), pod("b", 2))
    second = 99 - first
    allocate(ask(f"at{first}", "4x4x4", priority=first), ask("filler", "4x4x4"))
    allocate(ask(f"at{second}", "4x4x4", priority=second))
    allocate(flags="--release filler")
    assert stopped(allocate(flags="--slice wide=4x4x8 --max-moves 1")) == ["at-1"]


def test_making_a_degraded_slice_strict_is_a_stop_and_a_protected_one_refuses_it():
    write_fleet(pod(cubes=2))
    allocate(ask("llm", "4x4x4", protected=True))
    write_fleet(pod(cubes=2), failed=["link east/c1/x00+"])
    allocate()
    strict = ask("llm", "4x4x4", resilient=False)
    assert codes(allocate(strict, code=1)) == ["protected"]
    assert stopped(allocate(strict, flags="--force")) == ["llm"]


def test_a_slice_that_is_evicted_in_the_run_that_replaces_it_is_not_called_released():
    write_fleet(pod(cubes=2))
    allocate(ask("low", "4x4x8"))
    requests = ask("low", "4x4x8_T"), ask("high", "4x4x8", priority=1)
    result = allocate(*requests, flags="--replace low --preempt", code=3)
    assert ([entry["name"] for entry in result["restarts"]], result["released"]) == (["low"], [])


def test_a_slice_that_is_evicted_in_the_run_that_adopts_it_is_a_stop():
    write_fleet(pod(cubes=1))
    requests = ask("found", "4x4x4", cubes=["c1"]), ask("high", "4x4x4", priority=1)
    assert "too-many-stops" in codes(allocate(*requests, flags="--preempt --max-stops 0", code=1))
    assert stopped(allocate(*requests, flags="--preempt", code=3)) == ["found"]


def test_nobody_is_evicted_to_repair_a_member_that_the_same_run_drops():
    write_fleet(pod(cubes=3))
    allocate(ask("rl", "4x4x4", count=2, priority=1), ask("low", "4x4x4"))
    write_fleet(pod(cubes=3), failed=["cube east/c2"])
    requests = ask("rl", "4x4x4", priority=1), ask("low", "4x4x4"), ask("new", "4x4x4")
    assert stopped(allocate(*requests, flags="--replace rl --preempt", code=3)) == []


def test_nobody_is_moved_to_repair_a_slice_that_the_same_run_evicts():
    write_fleet(pod("a", 3), pod("b", 1))
    allocate(ask("mid", "4x4x8", priority=1), ask("small", "2x2x1", priority=5, cubes=["a/c3"]))
    write_fleet(pod("a", 3), pod("b", 1), failed=["cube a/c2"])
    urgent = ask("urgent", "4x4x4", priority=9, pods=["a"])
    result = allocate(urgent, flags="--preempt --max-moves 1", code=3)
    assert (stopped(result), result["unplaced"][0]["name"]) == ([], "mid")


def test_cubes_kept_for_a_broken_slice_are_not_kept_from_one_that_may_evict_it():
    write_fleet(pod(cubes=4))
    allocate(ask("low", "4x4x12"))
    write_fleet(pod(cubes=4), failed=["cube east/c1", "cube east/c2"])
    result = allocate(flags="--slice urgent=4x4x8 --priority 9 --preempt", code=3)
    assert [placed["name"] for placed in result["slices"]] == ["urgent"]


def test_preemption_does_not_take_the_spare_by_putting_its_victim_back():
    write_fleet(pod(cubes=2, spares=1))
    allocate(ask("low", "4x4x4", cubes=["c2"]))
    result = allocate(flags="--slice urgent=4x4x4 --priority 9 --preempt", code=3)
    assert stopped(result) == ["low"]


def test_an_evicted_gang_with_a_min_count_keeps_the_members_that_were_not_in_the_way():
    write_fleet(pod(cubes=3))
    allocate(ask("rl", "4x4x4", count=3, min_count=2))
    assert stopped(allocate(flags="--slice urgent=4x4x4 --priority 9 --preempt")) == ["rl/1"]
