"""`sync --max-stops`: as many as it allows, and the rest wait."""

import pytest

import tpuplan
from tests.live.turns import TURN, errors, is_wired_as_planned, mark, planned, turn_at
from tests.repeating import nothing, repeated
from tests.support import ask, run_json, write_requests
from tpuplan.files.plan.store import PlanStore

A, B, C = THREE = [ask(name, "4x4x4", cubes=[f"c{n}"]) for n, name in enumerate("abc", 1)]


def start(rig, *requests):
    write_requests(*requests)
    assert turn_at(0).ok


def moved():
    return [name for name, s in planned().items() if s["cubes"][0] not in ("c1", "c2", "c3")]


def blocked(result):
    return [(problem["code"], problem["slice"]) for problem in result["problems"]]


def test_as_many_as_allowed_and_the_lowest_priorities_first(rig):
    start(rig, A | {"priority": 1}, B, C)
    mark("draining", "east/c1", "east/c2", "east/c3")
    assert blocked(run_json(TURN, "--max-stops 2", code=3)) == [("too-many-stops", "a")]
    assert moved() == ["b", "c"] and is_wired_as_planned(rig)
    run_json(TURN, "--max-stops 2")
    assert moved() == ["a", "b", "c"] and is_wired_as_planned(rig)


def test_the_hour_slides_and_outlasts_restarts_and_a_clock_that_is_put_back(sonic):
    def after(minutes):
        turn_at(minutes, options=tpuplan.Options(max_stops=2), hourly=True)
        return len(moved())

    start(sonic, *THREE)
    mark("draining", "east/c1")
    assert after(0) == 1
    mark("draining", "east/c2", "east/c3")
    assert [after(minutes) for minutes in (30, 59, -600, -541, -539)] == [2, 2, 2, 2, 3]


def test_the_loop_counts_by_the_hour(rig, monkeypatch):
    start(rig, *THREE)
    mark("draining", "east/c1", "east/c2", "east/c3")
    for _ in range(2):
        turns = repeated(monkeypatch, nothing, flags="--max-stops 1")
        assert moved() == ["a"] and "allows 1 in an hour" in turns[0][-1] and turns[1] == []


def test_a_plan_that_was_not_written_uses_up_no_stop(sonic):
    def busy(*_, **__):
        raise tpuplan.TpuplanError([tpuplan.Problem("busy", "wait")])

    start(sonic, A)
    mark("draining", "east/c1")
    limit = {"options": tpuplan.Options(max_stops=1), "hourly": True}
    with pytest.MonkeyPatch.context() as fault:
        fault.setattr(PlanStore, "save", busy)
        assert errors(turn_at(1, **limit)) == [("busy", None)]
    assert turn_at(2, **limit).ok and planned()["a"]["cubes"] != ["c1"]


def test_a_protected_slice_holds_up_no_other_stop_and_no_new_slice(rig):
    start(rig, A | {"protected": True}, B, C)
    mark("failed", "east/c1/x00+")
    write_requests(A | {"protected": True, "resilient": False}, B, ask("new", "4x4x4"))
    assert blocked(run_json(TURN, "--prune --max-stops 1", code=3)) == [("protected", "a")]
    assert list(planned()) == ["a", "b", "new"] and planned()["a"]["cubes"] == ["c1"]


def test_a_gang_is_freed_whole_and_a_smaller_stop_goes_first(sonic):
    start(sonic, A, B, ask("gang", "4x4x4", count=3))
    write_requests(A)
    result = run_json(TURN, "--prune --max-stops 2", code=3)
    assert [name for _, name in blocked(result)] == ["gang/1", "gang/2", "gang/3"]
    assert list(planned()) == ["a", "gang/1", "gang/2", "gang/3"]


@pytest.mark.parametrize(("most", "placed"), [(1, 0), (2, 1), (3, 1), (4, 2)])
def test_nobody_is_evicted_for_a_request_that_still_cannot_run(sonic, most, placed):
    low = [ask(f"s{n}", "4x4x4") for n in range(6)]
    start(sonic, *low)
    write_requests(*low, *(ask(name, "4x4x8", priority=5) for name in "uv"))
    turn_at(1, options=tpuplan.Options(preempt=True, max_stops=most))
    names = list(planned())
    assert sum(name in "uv" for name in names) == placed
    assert sum(name.startswith("s") for name in names) == 6 - 2 * placed


def test_a_stop_that_is_of_no_use_alone_lets_the_next_have_its_turn(sonic):
    start(sonic, A, ask("rest", "4x4x20", priority=1))
    mark("draining", "east/c1")
    write_requests(A)
    assert blocked(run_json(TURN, "--prune --max-stops 1", code=3)) == [("too-many-stops", "a")]
    assert list(planned()) == ["a"]


@pytest.mark.parametrize("flags", ["--release b --release c", "--fresh", "--replace a --replace b"])
def test_flags_keep_to_the_limit_too(sonic, flags):
    start(sonic, *THREE)
    before = planned()
    moves = [r | {"cubes": [f"c{n}"]} for n, r in enumerate(THREE, 4)]
    write_requests(*([A] if "release" in flags else moves))
    result = run_json(TURN, flags, "--max-stops 1", code=1 if "fresh" in flags else 3)
    now = planned()
    gone = [name for name, s in before.items() if now.get(name, {}).get("cubes") != s["cubes"]]
    assert len(gone) == ("fresh" not in flags) and "too-many-stops" in dict(blocked(result))
