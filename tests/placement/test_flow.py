"""The flow model over interchangeable pods, against brute force, HiGHS and closed forms."""

from collections import Counter
from random import Random

import pytest

import tpuplan
from tests.placement.integer_program import most_chips
from tests.placement.test_optimality import Exhaustive, random_case
from tests.support import fleet, pod
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.solver import flow_search, search
from tpuplan.placement.solver.assignment import carry_out
from tpuplan.placement.solver.instance import DisruptionBudget, Instance
from tpuplan.placement.solver.packing import Packing


def torus(name, cubes, **terms):
    return tpuplan.make_request(name, f"4x4x{4 * cubes}", **terms)


def instance_of(pods, failed, requests):
    return Instance(Occupancy(fleet(*pods, failed=failed)), requests, DisruptionBudget())


def chips_of(slices):
    chips = Counter()
    for placed in slices:
        chips[placed.request.priority] += placed.shape.chips
    return chips


def lopsided_case(seed, priorities=3):
    random = Random(seed)
    pods, failed = [], []
    for name in "abcdef"[: random.randint(5, 6)]:
        size = random.choice([4, 7, 10, 10, 11])
        where = {"zone": random.choice("yyz"), "reservation": random.choice("rrs")}
        pods.append(pod(name, size, spares=random.choice([0, 0, 1]), **where))
        failed += [f"link {name}/c{n + 1}/x00+" for n in range(random.choice([0, 0, 1, 3]))]
        failed += [f"host {name}/c4/h{random.randint(1, 16)}"] * (random.random() < 0.3)
        failed += [f"switch {name}/z11"] * (random.random() < 0.1)
    rules = [{"pods": ["a", "b"]}, {"zone": "y"}, {"reservation": "r"}, {"count": 2}]
    rules += [{"count": 3, "min_count": 2}, {}, {}, {}, {}]
    shapes = ["4x4x12", "4x4x16", "4x4x20", "4x4x24"] * 3 + ["2x4x4", "2x2x4", "2x2x1"]
    requests = [
        tpuplan.make_request(
            f"r{number}",
            random.choice(shapes),
            priority=random.randrange(priorities),
            resilient=random.random() < 0.7,
            **random.choice(rules),
        )
        for number in range(13)
    ]
    return pods, failed, requests


def by_the_flow_alone(instance):
    """From an empty fleet, so that no heuristic and no other model can hide a fault."""
    packing, bounds = Packing(instance), Counter()
    for priority in instance.priorities:
        packing, bounds[priority], _ = flow_search.most_chips_by_flow(packing, priority, 10**6, 5)
    carry_out(packing, instance.occupancy)
    return list(instance.occupancy.slices.values()), +bounds


@pytest.mark.parametrize("seed", range(8))
def test_lopsided_fleets_get_the_chips_that_highs_finds(seed, monkeypatch):
    pods, failed, requests = case = lopsided_case(seed)
    best = most_chips(*case)
    plan = tpuplan.allocate(fleet(*pods, failed=failed), requests).plan
    assert (chips_of(plan.slices), plan.solver.status) == (best, "optimal")
    for pods_to_mend in flow_search._PODS_TO_MEND, ():  # with none, CP-SAT solves the whole flow
        monkeypatch.setattr(flow_search, "_PODS_TO_MEND", pods_to_mend)
        slices, bounds = by_the_flow_alone(instance_of(*case))
        assert chips_of(slices) == bounds == best


@pytest.mark.parametrize("seed", range(4))
def test_a_priority_for_each_request_gets_the_chips_that_highs_finds(seed):
    pods, failed, requests = case = lopsided_case(seed, priorities=1000)
    plan = tpuplan.allocate(fleet(*pods, failed=failed), requests).plan
    assert (chips_of(plan.slices), plan.solver.status) == (most_chips(*case), "optimal")


@pytest.mark.parametrize("seed", range(25))
def test_the_flow_places_as_many_chips_as_brute_force(seed):
    pods, failed, requests = random_case(seed)
    exhaustive = Exhaustive(pods, failed)
    high, low, *_ = exhaustive.best(requests, [], exhaustive.alive)
    slices, bounds = by_the_flow_alone(instance_of(pods, failed, requests))
    assert chips_of(slices) == bounds == +Counter({1: high, 0: low})


def test_a_hundred_pods_are_proved_to_waste_a_cube_each():
    """No sum of these sizes is odd, and 14 is an 8 and a 6. Largest first takes the 10s."""
    pods = [pod(f"p{n}", 15) for n in range(100)]
    requests = [torus(f"a{n}", 8) for n in range(100)] + [torus(f"b{n}", 6) for n in range(150)]
    requests += [torus(f"c{n}", 10) for n in range(20)]
    packing, report = search.best_packing(instance_of(pods, [], requests), 5)
    assert (packing.chips[0], report.status) == (100 * 14 * 64, "optimal")


def large_slices(seed):
    random = Random(seed)
    sizes = [64 - int(40 * random.random() ** 2) for _ in range(64)]
    pods = [pod(f"p{n}", size, zone=f"z{n % 2}") for n, size in enumerate(sizes)]
    failed = [f"link p{n}/c1/x00+" for n in range(0, 64, 7)]
    rules = [{"pods": ["p3"]}, {"zone": "z0"}, {"count": 3}, {"resilient": False}] + [{}] * 60
    requests = []
    while sum(request.chips for request in requests) < 1.1 * 64 * sum(sizes):
        cubes, terms = random.choice([6, 8, 12, 16, 24, 32]), random.choice(rules)
        requests.append(torus(f"r{len(requests)}", cubes, priority=random.randrange(3), **terms))
    return pods, failed, requests


def test_large_slices_on_many_pods_are_proved_and_a_rushed_bound_is_true():
    instance = instance_of(*large_slices(seed=0))
    best, report = search.best_packing(instance, 5)
    assert report.status == "optimal"
    for effort in 0, 0.002, 0.01:
        rushed, report = search.best_packing(instance, effort)
        if report.status == "optimal":
            assert effort
            assert rushed.chips == best.chips
        else:
            assert report.chips <= best.chips[report.priority] <= report.bound


def test_pods_too_unlike_for_a_flow_are_left_to_the_model_by_pods(monkeypatch):
    monkeypatch.setattr(flow_search, "_MOST_ARCS", 0)
    pods = [pod(f"p{n}", 6) for n in range(5)]
    requests = [torus(f"a{n}", 4) for n in range(5)] + [torus(f"b{n}", 3) for n in range(10)]
    plan = tpuplan.allocate(fleet(*pods), requests).plan
    assert (chips_of(plan.slices), plan.solver.status) == ({0: 30 * 64}, "optimal")


@pytest.mark.parametrize(("flags", "stopped"), [({"preempt": True}, 6), ({"max_moves": 2}, 1)])
def test_the_flow_does_not_hide_what_evicting_or_moving_would_gain(flags, stopped):
    """Each pod has 5 of 6 cubes free. Two 3s fit in one only once its 1-cube tenant has gone."""
    six_pods = fleet(*(pod(f"p{n}", 6) for n in range(6)))
    tenants = [torus(f"t{n}", 1) for n in range(6)]
    spread = [torus(f"t{n}", 1, pods=[f"p{n}"]) for n in range(6)]
    plan = tpuplan.allocate(six_pods, spread).plan
    wanted = [torus(f"w{n}", 3, priority=1) for n in range(6 + stopped)]
    options = tpuplan.Options(**flags)
    after = tpuplan.allocate(six_pods, tenants + wanted, previous=plan, options=options).plan
    assert (chips_of(after.slices)[1], after.solver.status) == (len(wanted) * 192, "optimal")
    stayed = {(s.name, s.pod) for s in plan.slices} & {(s.name, s.pod) for s in after.slices}
    assert len(stayed) == 6 - stopped


def test_leave_to_preempt_does_not_hide_the_blocks_of_a_pod_that_lacks_its_spare():
    small = tpuplan.make_request("small", "2x2x1")
    plan = tpuplan.allocate(fleet(pod(cubes=1)), [small]).plan
    requests = [small, tpuplan.make_request("new", "2x2x4", priority=1)]
    options = tpuplan.Options(preempt=True)
    short = fleet(pod(cubes=2, spares=1), failed=["cube east/c2"])
    after = tpuplan.allocate(short, requests, previous=plan, options=options).plan
    assert {placed.name for placed in after.slices} == {"small", "new"}


def test_one_proof_refuses_all_the_lower_requests_that_are_no_easier(monkeypatch):
    solved = []
    by_flow = flow_search.most_chips_by_flow
    monkeypatch.setattr(
        flow_search, "most_chips_by_flow", lambda *a: solved.append(a[1]) or by_flow(*a)
    )
    pods = [pod(f"p{n}", 7) for n in range(5)]
    requests = [torus(f"r{n}", 4 + n % 2, priority=-n) for n in range(300)]
    plan = tpuplan.allocate(fleet(*pods), [*requests, torus("last", 3, priority=-300)]).plan
    assert {s.name for s in plan.slices} == {"r0", "r1", "r2", "r3", "r4", "last"}
    assert (plan.solver.status, solved) == ("optimal", [-5, -6])


def test_each_refusal_counts_the_cubes_above_and_below_its_own_priority():
    running = [torus(f"t{priority}", 1, priority=priority) for priority in (2, 4)]
    plan = tpuplan.allocate(two_cubes := fleet(pod(cubes=2)), running).plan
    waiting = [torus(f"w{priority}", 2, priority=priority) for priority in range(1, 6)]
    unplaced = tpuplan.allocate(two_cubes, running + waiting, previous=plan).plan.unplaced
    reasons = {entry.name: entry.reason for entry in unplaced}
    assert "2 used at higher priority" in reasons["w1"]
    assert all(f"1 used at {word}" in reasons["w2"] for word in ("higher", "equal"))
    assert all(f"1 used at {word}" in reasons["w3"] for word in ("higher", "lower"))
    assert all(f"1 used at {word}" in reasons["w4"] for word in ("equal", "lower"))
    assert "2 used at lower priority" in reasons["w5"]
