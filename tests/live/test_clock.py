"""Time limits, maintenance and --on-ready on live switches, and a clock that is wrong."""

import shutil
from pathlib import Path

import pytest

import tpuplan
from tests.clock import ZERO, allocate_at, at, campaign, plan_work, status_at, window
from tests.live.rig import on
from tests.live.turns import TURN, errors, is_wired_as_planned, mark, planned
from tests.support import ask, codes, run, run_json, write, write_requests

SAY = 'echo "$TPUPLAN_SLICE|$TPUPLAN_POD|$TPUPLAN_CAUSE|$(wc -l < "$TPUPLAN_HOSTS")" >> told'
TELL = f"--on-ready '{SAY}'"


def turn(hours, max_stops=0, **keys):
    options = tpuplan.Options(max_stops=max_stops)
    moment = ZERO.timestamp() + 3600 * hours
    return tpuplan.sync(
        "fleet.yaml", ["requests.yaml"], options=options, clock=lambda: moment, **keys
    )


def told():
    lines = Path("told").read_text().splitlines() if Path("told").exists() else []
    Path("told").unlink(missing_ok=True)
    return sorted(tuple(line.split("|")) for line in lines)


def test_a_limit_counts_from_the_apply_and_its_end_runs_the_hook(sonic):
    allocate_at(0, ask("job", "4x4x8", duration="6h", protected=True))
    assert not allocate_at(50)["changed"]
    fleet = tpuplan.load_fleet("fleet.yaml")
    for hours in 100, 103:
        assert tpuplan.apply(fleet, "plan", clock=lambda h=hours: ZERO.timestamp() + 3600 * h).ok
    assert status_at(104)["slices"][0]["ends"] == at(106)
    saved = []
    assert turn(105.9).ok and sonic.lit()
    assert turn(106, before_stop=lambda name, _: saved.append(name)).ok
    assert saved == ["job"] and not sonic.lit()
    assert turn(107).ok and not planned()


def test_on_ready_runs_once_for_each_start_repair_and_interruption(rig):
    write_requests(on("a", 1, 2), ask("tiny", "2x2x2"))
    run_json(TURN, TELL)
    assert [(t[0], t[1], t[2][:6], t[3]) for t in told()] == [
        ("a", "east", "adopte", "32"),
        ("tiny", "east", "placed", "2"),
    ]
    run_json(TURN, TELL)
    assert not told()
    mark("failed", "east/c1/h1")
    run_json(TURN, TELL)
    ((name, _, cause, _),) = told()
    assert name == "a" and cause.startswith("repaired: host east/c1/h1")
    rig.wipe("x00")
    run_json(TURN, TELL)
    assert [(t[0], t[2][:11]) for t in told()] == [("a", "interrupted")]


def test_a_start_that_failed_or_was_missed_is_owed_until_the_hook_succeeds(sonic):
    write_requests(on("a", 1))
    assert codes(run_json(TURN, "--on-ready false", code=5)) == ["on-ready"]
    write_requests(on("a", 1), on("b", 2))
    run_json(TURN)
    run_json("apply fleet.yaml --yes", TELL)
    assert [entry[0] for entry in told()] == ["a", "b"]
    write("plan/applied/starts.json", "[")
    assert codes(run_json(TURN, TELL, code=1)) == ["damaged-state"]


def test_jobs_that_were_running_before_they_were_adopted_are_not_launched_again(sonic):
    sonic.run(ask("theirs", "4x4x8"))
    shutil.rmtree("plan")
    small = ask("small", "2x2x2", cubes=["c3"], origin=[0, 0, 0])
    write_requests(on("found", 1, 2), small, ask("new", "4x4x4"), ask("tiny", "2x2x1"))
    run_json(TURN, TELL)
    assert [name for name, *_ in told()] == ["new", "tiny"]
    mark("failed", "east/c1/h1", "east/c3/h1")
    run_json(TURN, TELL)
    assert {"found", "small"} <= {name for name, *_ in told()}


def test_taking_over_a_plan_that_was_loaded_by_hand_launches_and_cuts_nothing(sonic):
    sonic.run(ask("a", "4x4x8"), ask("tiny", "2x2x2"))
    shutil.rmtree("plan")
    sonic.plan(ask("a", "4x4x8"), ask("tiny", "2x2x2"))
    (problem,) = sonic.apply(TELL, code=1)["problems"]
    assert "--take-over --pod east, which keeps them and removes no circuit" in problem["message"]
    assert not sonic.apply(f"--take-over --pod east {TELL}")["changed"] and not told()
    sonic.apply(TELL)
    assert not told()


def test_a_slice_with_no_light_is_not_announced(sonic):
    write_requests(on("a", 1))
    sonic.spoil("add", 500, "z33")
    assert run(TURN, TELL, "--timeout 0.02s").exit_code == 5 and not told()
    sonic.mend()
    run_json(TURN, TELL)
    assert len(told()) == 1


def test_sync_makes_as_many_stops_for_a_window_as_it_may_in_an_hour(sonic):
    write_requests(on("low", 1), on("high", 2, priority=1), on("wide", 3, 4, 5, priority=2))
    turn(0)
    plan_work(window("east/c1 east/c2 east/c3", 10, 8))
    assert turn(9).ok
    assert errors(turn(9.5)) == [("too-many-stops", name) for name in ("high", "low", "wide")]
    assert len(turn(9.6, 2, hourly=True).allocation.stops) == 2
    assert ("maintenance-late", "wide") in errors(turn(10.5, 2, hourly=True))
    assert turn(10.7, 2, hourly=True).ok and planned()["wide"]["state"] == "paused"
    assert len(sonic.lit()) == 48
    assert status_at(11)["maintenance"]["ready"] == ["east/c1", "east/c2", "east/c3"]
    assert turn(18).ok and is_wired_as_planned(sonic)


def test_a_cube_is_not_called_ready_until_the_plan_is_applied(sonic):
    write_requests(on("a", 1))
    turn(0)
    plan_work(campaign("east/c1", 7))
    allocate_at(1)
    assert status_at(1)["maintenance"]["ready"] == []
    sonic.apply()
    assert status_at(1)["maintenance"]["ready"] == ["east/c1"]


def test_a_deadline_that_cannot_be_met_is_a_blocker(sonic):
    write_requests(on("a", 1))
    turn(0)
    plan_work(campaign("east", 3, at_once=1))
    assert ("maintenance-late", None) in errors(turn(1, 5))


@pytest.mark.parametrize("is_answered", [False, True])
def test_a_clock_that_jumps_ends_and_pauses_nothing_but_repairs_go_on(
    sonic, monkeypatch, is_answered
):
    def live_turn(hours, steady):
        monkeypatch.setattr("time.time", lambda: ZERO.timestamp() + 3600 * hours)
        monkeypatch.setattr("tpuplan.live.clock.monotonic", lambda: 3600 * steady)
        return tpuplan.sync("fleet.yaml", ["requests.yaml"], options=tpuplan.Options(max_stops=9))

    write_requests(on("timed", 1, duration="6h"), on("wide", 2, 3, 4))
    plan_work(window("east/c2 east/c3 east/c4", 100, 8))
    assert live_turn(0, 0).ok
    mark("failed", "east/c1/h1")
    for _ in range(2):
        assert errors(live_turn(101, 1)) == [("wrong-clock", None)]
    assert planned()["timed"]["cubes"] != ["c1"] and is_wired_as_planned(sonic)
    assert planned()["wide"]["state"] == "ok"
    if is_answered:
        run("allocate fleet.yaml")
        assert live_turn(101, 1).ok and planned()["wide"]["state"] == "paused"
    else:
        assert live_turn(2, 2).ok and planned().keys() == {"timed", "wide"}
        assert live_turn(8.1, 8.1).ok and planned().keys() == {"wide"}


def test_a_clock_that_is_set_back_is_a_blocker_and_harms_no_limit(sonic):
    write_requests(on("timed", 1, duration="6h"))
    turn(100)
    assert errors(turn(0)) == [("wrong-clock", None)]
    assert turn(105).ok and "timed" in planned()
    assert turn(106).ok and not planned()


def test_a_job_that_finishes_itself_neither_releases_the_brake_nor_stops_another(sonic):
    sonic.fleet(count=12)
    write_requests(on("a", 1, 2, 3, 4), on("b", 5, 6), on("c", 7), on("d", 8), on("e", 9))
    turn(0)
    before = planned()
    mark("draining", "east/c7")
    mark("failed", *(f"east/c{number}/h1" for number in range(2, 7)))
    for name in "de":
        assert [e["slice"] for e in run_json("allocate fleet.yaml --finish", name)["events"]] == [
            name
        ]
        assert errors(turn(1)) == [("brake", "east")]
    assert planned() == {name: before[name] for name in "abc"}


def test_a_slice_whose_stop_is_held_up_makes_the_window_late_and_is_not_started_again(sonic):
    write_requests(on("a", 1, 2, 3, 4, 5, 6))
    started = []
    hooks = {"before_stop": lambda *_: "no", "on_ready": lambda name, *_: started.append(name)}
    turn(0, **hooks)
    plan_work(window("east/c1", 10, 2))
    late = turn(10.5, 1, **hooks)
    assert late.allocation.maintenance.ready == () and ("maintenance-late", None) in errors(late)
    assert not status_at(10.5)["maintenance"]["on_time"]
    assert turn(12, 1, **hooks).ok and started == ["a"]


def test_apply_starts_nothing_on_a_cube_whose_window_has_begun(sonic):
    sonic.plan(on("a", 1))
    run("mark fleet.yaml maintenance east/c1 --from now --for 1h")
    assert codes(sonic.apply(code=1)) == ["maintenance-late"] and not sonic.lit()
