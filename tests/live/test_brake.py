"""A false alarm cuts nothing: the light on the switches says so, not tpuplan."""

import json
import random
from pathlib import Path

import pytest

import tpuplan
from tests.live.turns import TURN, errors, is_wired_as_planned, mark, planned, report, turn_at
from tests.support import (
    ask,
    codes,
    cubes,
    pod,
    run,
    run_json,
    tables,
    write,
    write_fleet,
    write_requests,
)
from tpuplan.live.held_pods import with_pods_held

EAST = [ask(f"e{n}", "4x4x4", pods=["east"], cubes=[f"c{n}"]) for n in range(1, 9)]
WEST = ask("w", "4x4x4", pods=["west"], cubes=["c1"])
HELD = [("brake", "east")]


def start(rig, *requests, count=16):
    rig.fleet("east", "west", count=count)
    write_requests(*(requests or (*EAST, WEST)))
    assert turn_at(0).ok
    rig.calls.clear()


def parts(numbers, part="h1", pod="east"):
    return [f"{pod}/c{number}/{part}" for number in numbers]


def in_east(rig):
    return {circuit for circuit in rig.lit() if circuit[0] == "east"}


def test_every_second_host_of_the_starter_fleet_is_marked_failed(rig):
    run("init starter")
    Path("starter/requests.yaml").rename("requests.yaml")
    rig.fleet(count=64)
    assert turn_at(0).ok
    lit, plan, success = rig.lit(), planned(), report()["last_success"]
    hosts = [f"host east/c{c}/h{h}" for c in range(1, 65) for h in range(2, 17, 2)]
    rig.fleet(count=64, failed=hosts)
    result = run(TURN)
    assert (result.exit_code, result.stdout) == (1, "Not in sync: 1 blocker.\n")
    assert "`tpuplan allocate`" in " ".join(result.stderr.split())
    assert (len(lit), rig.lit(), planned()) == (2016, lit, plan)
    assert (report()["last_success"], report()["blockers"][0]["code"]) == (success, "brake")
    rig.fleet(count=64)
    assert turn_at(1).ok and rig.lit() == lit


def test_one_cube_with_11_small_slices_dies(rig):
    small = [ask(f"s{n}", "2x2x1", pods=["east"], cubes=["c1"]) for n in range(11)]
    start(rig, *small, WEST)
    mark("failed", "east/c1")
    assert len(run_json(TURN, "--dry-run")["restarts"]) == 11
    assert codes(run_json(TURN, "--max-restarts 10", code=1)) == ["too-many-restarts"]
    run_json(TURN)
    assert all(planned()[s["name"]]["cubes"] not in (["c1"], [None]) for s in small)


@pytest.mark.parametrize("part", ["h1", "x00+", "z12-"])
def test_one_pod_is_held_while_the_other_is_repaired_and_filled(rig, part):
    start(rig)
    lit, before = in_east(rig), planned()
    mark("failed", *parts(range(1, 6), part), "west/c1/h1")
    write_requests(*EAST, WEST, ask("new", "4x4x8"), ask("waits", "4x4x4", pods=["east"]))
    assert codes(run_json(TURN, code=3)) == ["brake"]
    now = planned()
    assert all(now[r["name"]] == before[r["name"]] for r in EAST) and "waits" not in now
    assert now["new"]["pod"] == "west" and now["w"]["cubes"] != ["c1"]
    assert in_east(rig) == lit and is_wired_as_planned(rig)
    assert {call.pod for call in rig.writes} == {"west"}


@pytest.mark.parametrize(
    ("count", "running", "failed", "is_held"),
    [
        (8, 4, 4, False),  # not more than four
        (20, 12, 5, False),  # just a quarter, and under half of the chips
        (19, 12, 5, True),
        (20, 10, 5, False),  # just half of the chips
        (20, 9, 5, True),
    ],
)
def test_the_limits_of_a_pod(sonic, count, running, failed, is_held):
    start(sonic, ask("a", "4x4x4", count=running, pods=["east"]), count=count)
    mark("failed", *(f"east/{s['cubes'][0]}" for s in list(planned().values())[:failed]))
    assert errors(turn_at(1)) == HELD * is_held


@pytest.mark.parametrize("failed", [16, 17])
def test_the_whole_fleet_is_held_although_no_pod_is(sonic, failed):
    names = [f"p{n}" for n in range(5)]
    sonic.fleet(*names, count=8)
    write_requests(*(ask(name, "4x4x16", pods=[name]) for name in names))
    assert turn_at(0).ok
    sonic.calls.clear()
    mark("failed", *[f"{s['pod']}/{c}" for s in planned().values() for c in s["cubes"]][:failed])
    assert errors(turn_at(1)) == [("brake", None)] * (failed > 16)
    assert bool(sonic.writes) == (failed == 16)


@pytest.mark.parametrize(("gap", "is_held"), [(2, True), (3, False)])
def test_an_alarm_that_trickles_in(sonic, gap, is_held):
    start(sonic)
    for number in range(1, 6):
        mark("failed", *parts([number]))
        last = turn_at(number * gap)
        assert errors(last) == HELD * (is_held and number == 5)
    assert (planned()["e5"]["cubes"] == ["c5"]) == is_held


def trickle(rig):
    start(rig)
    mark("failed", *parts(range(1, 5)))
    assert turn_at(1).ok
    mark("failed", *parts([5]))
    assert errors(turn_at(2)) == HELD
    rig.calls.clear()


def test_it_holds_whatever_the_clock_does_until_the_marks_are_gone(sonic):
    trickle(sonic)
    for minutes in (13, 10**6, -(10**6), 14, 30):
        assert errors(turn_at(minutes)) == HELD
    mark("ok", *parts([5]))
    assert turn_at(31).ok and not sonic.writes


def test_a_persons_allocate_releases_it_and_starts_the_count_again(rig):
    trickle(rig)
    run_json("allocate fleet.yaml --dry-run")
    assert errors(turn_at(3)) == HELD
    run_json("allocate fleet.yaml")
    assert turn_at(3).ok and is_wired_as_planned(rig) and planned()["e5"]["cubes"] != ["c5"]
    mark("failed", *parts([6]))
    assert turn_at(4).ok


def test_one_true_failure_among_false_ones_is_repaired_when_those_are_gone(sonic):
    start(sonic)
    mark("failed", *parts(range(1, 9)))
    assert errors(turn_at(1)) == HELD
    mark("ok", *parts(range(2, 9)))
    assert turn_at(2).ok and planned()["e1"]["cubes"] != ["c1"]


def test_marks_that_change_no_plan_count_and_allocate_releases_those_too(sonic):
    start(sonic, *(r | {"shape": "2x2x1"} for r in EAST))
    mark("failed", *parts(range(1, 6), "x00+"))
    assert errors(turn_at(1)) == errors(turn_at(20)) == HELD
    assert not run_json("allocate fleet.yaml")["changed"]
    assert turn_at(21).ok and turn_at(22).ok


def test_failures_that_a_plan_has_followed_are_no_news_to_a_first_turn(sonic):
    sonic.fleet("east", "west", count=16, failed=[f"link {p}" for p in parts(range(1, 9), "x00+")])
    sonic.run(*EAST)
    assert turn_at(0).ok


@pytest.mark.parametrize(
    ("switches", "resilient", "is_held"), [(1, True, False), (2, True, True), (1, False, True)]
)
def test_one_dead_switch_counts_only_for_what_it_breaks(sonic, switches, resilient, is_held):
    start(sonic, *(r | {"resilient": resilient} for r in EAST))
    mark("failed", *["east/x00", "east/y00"][:switches])
    assert errors(turn_at(1)) == HELD * is_held
    assert planned()["e1"]["state"] == ("ok" if is_held else "degraded")


def test_nothing_stops_in_a_held_pod_and_nothing_is_adopted_there(sonic):
    start(sonic)
    before = planned()
    mark("failed", *parts(range(1, 6)))
    mark("draining", "east/c6")
    urgent, pinned = ask("urgent", "4x4x4", pods=["east"], priority=9), {"cubes": ["c12"]}
    write_requests(*EAST[:7], urgent, EAST[0] | {"name": "pinned"} | pinned)
    options = tpuplan.Options(prune=True, preempt=True, max_moves=3, max_stops=9)
    assert errors(turn_at(1, options=options)) == HELD
    assert planned() == {name: entry for name, entry in before.items() if name != "w"}


def test_an_edit_that_would_rewire_a_held_pod_holds_them_all(sonic):
    start(sonic)
    before = tables()
    sonic.homes[0]["cubes"][7]["port"] = 99
    write_fleet(*sonic.homes, failed=[f"host {part}" for part in parts(range(1, 6))])
    assert errors(turn_at(1)) == [*HELD, ("brake", None)]
    assert tables() == before


@pytest.mark.parametrize("seed", range(25))
def test_a_held_pod_keeps_its_plan_whatever_fails_or_is_mended(seed):
    def fleet(failures):
        def one():
            cube, switch = f"east/c{chance.randint(1, 9)}", chance.choice(["x00", "z00", "z01"])
            links = [f"link {cube}/{switch}{side}" for side in "+-+"]
            return chance.choice([f"host {cube}/h1", f"switch east/{switch}", *links])

        state = chance.choice(["degraded", "installing", "draining"])
        odd = {f"c{chance.randint(1, 9)}": {"state": state}} if failures else {}
        failed = sorted({one() for _ in range(failures)})
        return tpuplan.load_fleet(
            write_fleet(pod(cubes=cubes(9, **odd)), pod("west", 3), failed=failed)
        )

    chance, shapes = random.Random(seed), ["4x4x4", "4x4x8", "4x4x12", "2x2x1", "4x4x8"]
    asked = [
        tpuplan.make_request(f"s{n}", shape, resilient=chance.random() < 0.6)
        for n, shape in enumerate(shapes)
    ]
    plan = tpuplan.allocate(fleet(0), asked).plan
    plan = tpuplan.allocate(fleet(chance.randint(1, 5)), previous=plan).plan
    held = with_pods_held(fleet(chance.randint(1, 9)), plan, ["east"])
    options = tpuplan.Options(frozen=frozenset(["east"]))
    after = tpuplan.allocate(held, previous=plan, options=options)
    assert (after.plan.slices, after.events, after.changes) == (plan.slices, (), ())


def damaged_forms(text):
    data = json.loads(text)
    yield from ("", "[]", "null", text[:-9], "[" * 10**5, "\ud800".encode(errors="surrogatepass"))
    for key in data:
        yield json.dumps({k: v for k, v in data.items() if k != key})
        yield from (json.dumps(data | {key: bad}) for bad in (None, 7, [[]], [{}], [float("nan")]))
    for key in ("troubles", "holds"):
        yield from (json.dumps(data | {key: [data[key][0] | {k: []}]}) for k in data[key][0])


def test_a_damaged_memory_is_named_and_releases_nothing(sonic):
    trickle(sonic)
    memory = Path("plan/applied/memory.json")
    for form in damaged_forms(memory.read_text()):
        write(memory, form)
        assert codes(run_json(TURN, code=1)) == ["damaged-state"], form
    memory.unlink()
    memory.mkdir()
    assert codes(run_json(TURN, code=1)) == ["damaged-state"] and not sonic.writes
