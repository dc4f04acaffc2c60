"""The first in line: the room that it holds, who may use it, and when each request starts."""

import csv
from heapq import heappop, heappush
from pathlib import Path
from random import Random

import pytest

import tpuplan
from tests.clock import ZERO, allocate_at, at, events, running, status_at
from tests.support import allocate, ask, by_name, fleet, pod, run, snapshot, write, write_fleet


def starts(hours=0):
    return {entry["name"]: entry["expected_start"] for entry in status_at(hours)["waiting"]}


def add(hours, name, shape, flags="", code=0, **terms):
    """Each from a file of its own, so that no run drops another's request."""
    write(f"{name}.yaml", f"format: tpuplan/requests/v1\nslices: [{ask(name, shape, **terms)}]\n")
    return allocate_at(hours, flags=f"{name}.yaml {flags}", code=code)


def test_small_jobs_of_a_lower_priority_do_not_starve_a_large_one():
    write_fleet(pod(cubes=4))
    allocate(*(ask(f"s{n}", "4x4x4") for n in range(4)))
    add(0, "big", "4x4x16", priority=100, code=3)
    for n in range(3):
        refused = add(0, f"t{n}", "4x4x4", f"--release s{n}", code=3)
        assert "held for big, which is first in line" in refused["unplaced"][0]["reason"]
    assert running(allocate(flags="--release s3")).keys() == {"big"}
    assert "held for big" not in run("status fleet.yaml").stdout
    assert running(allocate(flags="--release big")).keys() == {"t0", "t1", "t2"}


@pytest.mark.parametrize(
    ("terms", "holder", "is_placed"),
    [
        ({"priority": 4}, {}, False),
        ({"priority": 5}, {}, True),
        ({"priority": 6}, {}, True),
        ({"priority": 4, "duration": "1s"}, {}, False),
        ({"priority": 4}, {"hold": False}, True),
    ],
)
def test_with_no_start_time_room_is_held_only_against_lower_priorities(terms, holder, is_placed):
    write_fleet(pod(cubes=3))
    allocate(ask("a", "4x4x8"))
    add(0, "big", "4x4x12", priority=5, code=3, **holder)
    assert (
        "new" in running(add(0, "new", "4x4x4", code=3 * (not is_placed), **terms))
    ) == is_placed


@pytest.mark.parametrize(
    ("terms", "is_placed"),
    [
        ({"duration": "5h"}, True),
        ({"duration": "301m"}, False),
        ({}, False),
        ({"priority": 6}, True),
    ],
)
def test_with_a_start_time_only_what_ends_by_then_may_pass(terms, is_placed):
    write_fleet(pod(cubes=3))
    allocate_at(0, ask("a", "4x4x8", duration="6h"))
    add(1, "big", "4x4x12", priority=5, code=3)
    result = add(1, "new", "4x4x4", code=3 * (not is_placed), **{"priority": 5} | terms)
    assert ("new" in running(result)) == is_placed
    if not is_placed:
        assert "should start at 2030-01-01T06:00Z" in result["unplaced"][0]["reason"]
        assert events(allocate_at(6)) == {"a": "finished", "big": "placed"}


def test_room_that_the_first_will_not_need_is_free_for_any_length():
    write_fleet(pod(cubes=5))
    allocate_at(0, ask("a", "4x4x12", duration="6h"))
    add(0, "big", "4x4x16", priority=5, code=3)
    add(0, "one", "4x4x4")
    add(0, "two", "4x4x4", code=3)
    assert starts() == {"big": at(6), "two": None}


def test_one_that_could_never_fit_or_only_by_stopping_a_protected_slice_holds_nothing():
    write_fleet(pod(cubes=3))
    allocate(ask("keep", "4x4x4", protected=True))
    add(0, "whole", "4x4x12", priority=9, code=3)
    assert "small" in running(add(0, "small", "4x4x4"))


def test_it_holds_the_pod_in_which_it_lacks_least_and_other_pods_have_their_own_line():
    write_fleet(pod("a", 4), pod("b", 4), pod("new", 2, "v5p"))
    allocate(
        ask("x", "4x4x12", pods=["a"]),
        ask("y", "4x4x4", pods=["b"]),
        ask("z", "4x4x4", pods=["new"]),
    )
    add(0, "big", "4x4x16", priority=9, generation="v4", code=3)
    add(0, "other", "4x4x8", priority=1, generation="v5p", code=3)
    holds = {entry["name"]: entry["holds"] for entry in status_at(0)["waiting"]}
    assert holds == {"big": ["b"], "other": ["new"]}
    assert by_name(add(0, "s1", "4x4x4")["slices"])["s1"]["pod"] == "a"
    add(0, "s2", "4x4x4", code=3)


def test_a_repair_takes_the_room_that_is_held():
    write_fleet(pod(cubes=3))
    allocate(ask("a", "4x4x8"))
    add(0, "big", "4x4x8", priority=9, code=3)
    write_fleet(pod(cubes=3), failed=["host east/c1/h1"])
    assert events(allocate()) == {"a": "repaired"}


def test_equals_start_in_the_order_in_which_they_began_to_wait():
    write_fleet(pod(cubes=1))
    allocate_at(0, ask("a", "4x4x4", duration="1h"))
    for name in "zebra", "moose", "ant":
        add(0, name, "4x4x4", duration="2h", code=3)
    assert list(starts().items()) == [("zebra", at(1)), ("moose", at(3)), ("ant", at(5))]
    assert [list(running(allocate_at(h))) for h in (1, 3, 5)] == [["zebra"], ["moose"], ["ant"]]


def test_a_plan_without_durations_or_maintenance_holds_no_time():
    write_fleet(pod(cubes=1))
    allocate_at(0, ask("a", "4x4x4"), ask("b", "4x4x4"), code=3)
    first = snapshot()["plan.yaml"]
    allocate_at(99, ask("a", "4x4x4"), ask("b", "4x4x4"), flags="--out later", code=3)
    assert snapshot("later")["plan.yaml"] == first and b"2030" not in first


SHAPES = ["2x2x2", "2x4x4", "4x4x4", "4x4x4", "4x4x8", "4x4x8", "4x4x12", "4x4x16", "4x4x24"]


def trace(random, count):
    """Arrivals and lengths in seconds, such that no two events fall together."""
    now = 0
    for _ in range(count):
        now += 2**12 * random.randint(1, 12) + 2 * random.randrange(1000)
        length = 2**12 * random.randint(1, 60) + random.randrange(4000)
        yield now, length, random.choice(SHAPES), random.randrange(3)


def simulated_starts(jobs, queue):
    rows = "".join(f"{','.join(map(str, job))}\n" for job in jobs)
    write("jobs.csv", f"arrival (s),duration (s),shape,priority\n{rows}")
    flags = f"--jobs jobs.csv --no-faults --runs 1 --workers 1 --queue {queue} --per-job out.csv"
    assert run("simulate fleet.yaml", flags).exit_code == 0
    with Path("out.csv").open(encoding="utf-8-sig") as sheet:
        rows = [row for row in csv.DictReader(sheet) if row["wiring"] == "ocs"]
    return {f"j{row['job']}": float(row["start_s"]) for row in rows}


def replayed_starts(machine, jobs, *, with_lengths):
    """One arrival or end a step."""
    steps = [(job[0], f"j{number}", job) for number, job in enumerate(jobs, 1)]
    lengths, started, plan = {name: job[1] for _, name, job in steps}, {}, None
    while steps:
        now, name, job = heappop(steps)
        terms = {"priority": job[3], "duration": job[1] if with_lengths else None} if job else {}
        finish = () if job or with_lengths else (name,)
        options = tpuplan.Options(now=ZERO.timestamp() + now, queue=True, finish=finish)
        waiting = [entry.request for entry in plan.waiting] if plan else []
        asked = [*waiting, tpuplan.make_request(name, job[2], **terms)] if job else None
        plan = tpuplan.allocate(machine, asked, previous=plan, options=options).plan
        for new in {placed.name for placed in plan.slices} - started.keys():
            started[new] = now
            heappush(steps, (now + lengths[new], new, None))
    return started


@pytest.mark.parametrize("queue", ["easy", "priority"])
@pytest.mark.parametrize("seed", range(6))
def test_a_trace_through_allocate_gets_the_very_starts_of_simulate(seed, queue):
    machine = fleet(*(pod(f"p{n}", size) for n, size in enumerate([[8], [6, 4]][seed % 2])))
    jobs = list(trace(Random(seed), 40))
    expected = simulated_starts(jobs, queue)
    assert sum(expected[f"j{n}"] > job[0] for n, job in enumerate(jobs, 1)) > 5
    assert replayed_starts(machine, jobs, with_lengths=queue == "easy") == expected


def test_the_command_replays_a_trace_too():
    write_fleet(pod(cubes=4))
    jobs = [(0, 10, "4x4x12", 0), (1, 5, "4x4x16", 1), (2, 20, "4x4x4", 1), (3, 6, "4x4x4", 0)]
    expected = simulated_starts([(3600 * a, 3600 * d, *rest) for a, d, *rest in jobs], "easy")
    assert expected == {"j1": 0, "j2": 36000, "j3": 54000, "j4": 10800}
    for number, (hours, length, shape, priority) in enumerate(jobs, 1):
        code = 3 * (expected[f"j{number}"] > 3600 * hours)
        add(hours, f"j{number}", shape, priority=priority, duration=f"{length}h", code=code)
    assert starts(3) == {"j2": at(10), "j3": at(15)}
    assert [list(running(allocate_at(h))) for h in (9, 10, 15)] == [["j1"], ["j2"], ["j3"]]


@pytest.mark.parametrize("seed", range(6))
def test_every_expected_start_comes_true_if_nothing_else_arrives(seed):
    machine, plan, zero = fleet(pod("a", 6), pod("b", 4)), None, int(ZERO.timestamp())
    for number, (_, length, shape, priority) in enumerate(trace(Random(seed), 14)):
        asked = [tpuplan.make_request(f"j{number}", shape, priority=priority, duration=length)]
        asked += [entry.request for entry in plan.waiting] if plan else []
        options = tpuplan.Options(now=zero)
        plan = tpuplan.allocate(machine, asked, previous=plan, options=options).plan
    queue = tpuplan.status(machine, plan, now=zero).queue
    expected, started = {q.entry.name: q.expected_start for q in queue}, {}
    while plan.waiting:
        options = tpuplan.Options(now=min(placed.ends for placed in plan.slices), queue=True)
        plan = tpuplan.allocate(machine, previous=plan, options=options).plan
        started = {s.name: options.now for s in plan.slices if s.name in expected} | started
    assert expected and started == expected
