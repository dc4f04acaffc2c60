"""What holds of the cycle as a whole: it is pure, it ends settled, and its engines agree."""

from dataclasses import replace
from random import Random

import pytest

import tpuplan
from tests.support import allocate, ask, by_name, cubes, fleet, pod, write_fleet
from tpuplan import Options
from tpuplan.placement.claims import Claim, ClaimKind
from tpuplan.placement.cycle import decide
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import Policy

SHAPES = "2x2x1", "2x2x4", "2x4x4", "4x4x4", "4x4x4", "4x4x8", "4x4x8", "4x4x12"


def some_request(random, name, priorities=(0, 1, 2, 3), **keys):
    count = random.choice([1, 1, 1, 2, 3])
    terms = {
        "priority": random.choice(priorities),
        "count": count,
        "min_count": random.choice([None, None, random.randint(1, count)]),
        "resilient": random.random() < 0.8,
        "protected": random.random() < 0.08,
    }
    return tpuplan.make_request(name, random.choice(SHAPES), **terms | keys)


def busy(random):
    pods = [
        pod(name, random.randint(3, 7), zone=random.choice("nnns"), spares=random.choice([0, 0, 1]))
        for name in "abc"[: random.randint(1, 3)]
    ]
    failed = random.choice([[], [], ["link a/c2/x00+"], ["host a/c1/h6"]])
    requests = [some_request(random, f"s{number}") for number in range(5 * len(pods))]
    plan = tpuplan.allocate(fleet(*pods, failed=failed), requests, options=Options(effort=0)).plan
    return pods, failed, requests, plan


def where(plan):
    return {placed.name: (placed.spot, placed.state) for placed in plan.slices}


@pytest.mark.parametrize("seed", range(60))
def test_a_second_run_with_the_same_flags_changes_nothing(seed):
    random = Random(seed)
    pods, failed, requests, plan = busy(random)
    places = [(home, f"c{n + 1}") for home in pods for n in range(home["cubes"])]
    for home, cube in random.sample(places, random.randint(0, 3)):
        failed = [*failed, f"host {home['name']}/{cube}/h{random.randint(1, 16)}"]
    if random.random() < 0.3:
        pods[0]["cubes"] = cubes(pods[0]["cubes"], c3={"state": "draining"})
    names = sorted({s.request.name for s in plan.slices if not s.request.protected})
    replaced = random.sample(names, min(len(names), random.choice([0, 0, 1, 2])))
    requests = [
        some_request(random, r.name, protected=False) if r.name in replaced else r for r in requests
    ]
    requests += [some_request(random, f"new{n}", (1, 3, 5)) for n in range(random.randint(0, 3))]
    options = Options(
        preempt=random.random() < 0.7,
        max_moves=random.choice([0, 0, 1, 3]),
        replace=tuple(replaced),
        force=True,
    )
    now = fleet(*pods, failed=failed)
    first = tpuplan.allocate(now, requests, previous=plan, options=options)
    running = {placed.request.name for placed in first.plan.slices}
    again = replace(options, max_moves=0, replace=tuple(running.intersection(replaced)))
    second = tpuplan.allocate(now, requests, previous=first.plan, options=again)
    assert where(second.plan) == where(first.plan) and not second.changed
    priorities = {request.name: request.priority for request in requests}
    for stop in first.stops:
        assert "preempted" not in stop.cause or priorities[stop.heir] > stop.priority


@pytest.mark.parametrize("seed", range(80))
def test_for_one_claim_the_greedy_engine_evicts_just_what_the_solver_does(seed):
    """With no effort, the solver is never called."""
    random = Random(seed)
    pods, failed, _, plan = busy(random)
    tori = [s for s in plan.slices if s.shape.is_whole_cubes and s.request.priority > 1]
    if tori and random.random() < 0.4:
        placed = random.choice(tori)
        failed, asked, name = (
            [*failed, f"cube {placed.pod}/{placed.held[0]}"],
            [],
            placed.request.name,
        )
    else:
        asked, name = [some_request(random, "new", (2, 9))], "new"
    now = fleet(*pods, failed=failed)
    greedy, solver = (
        tpuplan.allocate(now, asked or None, previous=plan, options=Options(preempt=True, effort=e))
        for e in (0, 5)
    )
    victims = ({s.name for s in run.stops if s.heir == name} for run in (greedy, solver))
    assert next(victims) == next(victims)


def test_deciding_leaves_the_snapshot_as_it_was():
    now = fleet(pod(cubes=3), failed=["cube east/c1"])
    plan = tpuplan.allocate(fleet(pod(cubes=3)), [tpuplan.make_request("a", "4x4x8")]).plan
    snapshot = Occupancy(now)
    snapshot.add(plan.slices[0])
    claim = Claim(ClaimKind.PLACE, tpuplan.make_request("b", "4x4x4", priority=1))
    found = decide(snapshot, [claim], Policy(Options(preempt=True)))
    assert list(found.occupancy.slices) == ["b"]
    assert (snapshot.slices, snapshot.spaces["east"].healthy) == ({"a": plan.slices[0]}, {"c3"})


def test_a_gang_that_is_replaced_grows_before_a_lower_priority_is_placed():
    low = ask("low", "4x4x12")
    write_fleet(pod())
    allocate(ask("g", "4x8x8", priority=9, count=3, min_count=1), low, code=3)
    gang = ask("g", "4x4x4", priority=9, count=3, min_count=1)
    result = allocate(gang, low, flags="--replace g", code=3)
    assert list(by_name(result["slices"])) == ["g/1", "g/2", "g/3"]


def test_evictions_cascade():
    write_fleet(pod("a", 2), pod("b", 2))
    allocate(ask("mid", "4x4x8", priority=5), ask("low", "4x4x8"))
    result = allocate(ask("top", "4x4x8", priority=9, pods=["a"]), flags="--preempt", code=3)
    assert {s["name"]: s["pod"] for s in result["slices"]} == {"top": "a", "mid": "b"}
    assert {s["name"]: s["cause"].partition(";")[0] for s in result["stops"]} == {
        "mid": "preempted for top",
        "low": "preempted for mid",
    }


def stopped(result):
    return {stop["name"]: stop["cause"] for stop in result["stops"]}


def test_a_gang_gives_cubes_only_for_as_many_chips_as_cannot_run_without_them():
    write_fleet(pod(cubes=7))
    gang, lone = ask("gang", "4x4x8", count=2), ask("lone", "4x4x12")
    slices = by_name(allocate(gang, lone)["slices"])
    dead = [f"cube east/{slices[name]['cubes'][0]}" for name in ("gang/1", "lone")]
    write_fleet(pod(cubes=7), failed=dead)
    states = {s["name"]: s["state"] for s in allocate(code=4)["slices"]}
    assert states == {"gang/1": "ok", "gang/2": "ok", "lone": "broken"}


def test_a_slice_is_not_drained_and_then_evicted_in_one_run():
    write_fleet(pod(cubes=cubes(2)))
    allocate(ask("low", "4x4x4"))
    write_fleet(pod(cubes=cubes(2, c1={"state": "draining"})))
    result = allocate(flags="--slice high=4x4x4 --priority 1 --preempt")
    assert not stopped(result) and result["blocked_drains"][0]["slice"] == "low"


def test_a_member_that_lacks_only_a_switch_does_not_keep_its_gang_from_a_repair():
    homes = pod("a", 1), pod("b", 2)
    write_fleet(*homes)
    gang = ask("gang", "4x4x4", count=2, resilient=False)
    write_fleet(*homes, failed=["cube b/c2"])
    allocate(gang)
    write_fleet(*homes, failed=["switch a/x00", "cube b/c1"])
    assert all(None not in placed["cubes"] for placed in allocate(code=4)["slices"])


def test_an_evicted_slice_comes_back_as_its_file_now_asks():
    write_fleet(pod(cubes=3))
    allocate(ask("low", "4x4x12"))
    asked = ask("low", "4x4x4"), ask("high", "4x4x8", priority=1)
    result = allocate(*asked, flags="--preempt")
    assert by_name(result["slices"])["low"]["shape"] == "4x4x4" and not result["unmet"]


def test_the_cause_of_an_eviction_names_no_place_that_the_slice_never_had():
    write_fleet(pod(cubes=3))
    allocate(ask("low", "4x4x8"))
    write_fleet(pod(cubes=3), failed=["cube east/c1"])
    result = allocate(flags="--slice high=4x4x8 --priority 1 --preempt", code=3)
    assert "now on" not in str([*result["events"][0:2], *result["unplaced"]])
