"""Windows, campaigns, and cubes that keep failing."""

from collections import Counter
from pathlib import Path
from random import Random

import pytest

import tpuplan
from tests.clock import allocate_at, at, campaign, events, plan_work, running, status_at, window
from tests.support import ask, by_name, codes, pod, read, run, run_json, tables, write_fleet


def on(name, *numbers, **keys):
    cubes = [f"east/c{number}" for number in numbers]
    return ask(name, f"4x4x{4 * len(numbers)}", cubes=cubes, **keys)


def test_new_slices_and_repairs_avoid_a_window_while_there_is_other_room():
    write_fleet(pod(cubes=5))
    plan_work(window("east/c1 east/c4", 100, 8))
    assert running(allocate_at(0, ask("a", "4x4x8"))) == {"a": ["c2", "c3"]}
    run("mark fleet.yaml failed east/c2/h1")
    assert running(allocate_at(1)) == {"a": ["c5", "c3"]}
    assert set(running(allocate_at(2, flags="--slice b=4x4x8"))["b"]) == {"c1", "c4"}


def test_what_is_left_moves_shortly_before_once_and_whole():
    write_fleet(pod(cubes=6))
    allocate_at(0, on("a", 1, 2, 3))
    plan_work(window("east/c1", 10, 2), window("east/c2", 20, 2))
    assert not allocate_at(9)["events"]
    assert "too-many-stops" in codes(allocate_at(9.5, flags="--max-stops 0", code=1))
    result = allocate_at(9.5)
    assert running(result) == {"a": ["c4", "c5", "c3"]} and len(result["stops"]) == 1
    assert result["maintenance"]["ready"] == ["east/c1"]
    assert not allocate_at(20)["events"]


def test_with_no_other_cubes_it_pauses_keeps_its_cubes_and_resumes():
    write_fleet(pod(cubes=2))
    allocate_at(0, on("a", 1, 2))
    lit = tables()
    plan_work(window("east/c1", 10, 2))
    assert status_at(0)["maintenance"]["timeline"][0]["pauses"] == ["a"]
    paused = allocate_at(9.5)
    assert (events(paused), paused["slices"][0]["state"]) == ({"a": "paused"}, "paused")
    assert not any(tables().values())
    part = status_at(10, "--part east/c1")
    assert part["slices"] == [] and "until 2030-01-01T12:00Z" in part["maintenance"]
    allocate_at(11, flags="--slice b=4x4x4", code=3)
    assert events(allocate_at(12)) == {"a": "resumed"} and tables() == lit
    assert run("verify fleet.yaml plan").exit_code == 0


def test_a_job_that_ends_before_the_window_is_left_to_end():
    write_fleet(pod(cubes=1))
    plan_work(window("east", 10, 2))
    allocate_at(0, ask("a", "4x4x4", duration="10h"))
    assert not allocate_at(9.9)["events"]
    assert events(allocate_at(10)) == {"a": "finished"}


def test_a_window_on_a_switch_pauses_strict_slices_and_the_others_run_on():
    write_fleet(pod(cubes=5))
    allocate_at(0, on("firm", 1, 2, resilient=False), on("easy", 3, 4), ask("tiny", "2x2x1"))
    plan_work(window("east/x12", 10, 2))
    result = allocate_at(10)
    assert events(result) == {"firm": "paused", "easy": "degraded"}
    part = status_at(10, "--part east/x12")
    assert (part["safe_to_remove"], part["failures"]) == (True, [])
    assert events(allocate_at(12)) == {"firm": "resumed", "easy": "restored"}


@pytest.mark.parametrize("work", [window("east/c1", 10, 2), campaign("east/c1", 16)])
def test_a_protected_slice_is_named_from_the_first_day_and_needs_force(work):
    write_fleet(pod(cubes=2))
    allocate_at(0, on("a", 1, protected=True))
    plan_work(work)
    outlook = status_at(0)["maintenance"]
    assert not outlook["on_time"] and outlook["notes"][0]["slice"] == "a"
    late = allocate_at(10)
    assert not late["events"] and late["maintenance"]["notes"][0]["code"] == "maintenance-late"
    assert running(allocate_at(10, flags="--force")) == {"a": ["c2"]}


def test_a_campaign_takes_idle_cubes_first_and_gives_them_back_only_when_they_are_serviced():
    write_fleet(pod(cubes=4))
    allocate_at(0, on("a", 1, duration="20h"))
    plan_work(campaign("east", 1000, at_once=2))
    outlook = allocate_at(1)["maintenance"]
    assert outlook["ready"] == ["east/c2", "east/c3"] and len(outlook["due"]) == 4
    allocate_at(10, flags="--slice b=4x4x8", code=3)
    run("mark fleet.yaml serviced east/c2 east/c3")
    result = allocate_at(11)
    assert set(running(result)["b"]) == {"c2", "c3"}
    assert result["maintenance"]["ready"] == ["east/c4"]
    assert allocate_at(20)["maintenance"]["ready"] == ["east/c1", "east/c4"]


def test_a_slice_that_is_repaired_anyway_leaves_all_its_due_cubes():
    write_fleet(pod(cubes=6))
    allocate_at(0, on("a", 1, 2, 3))
    plan_work(campaign("east/c1 east/c2", 1000))
    run("mark fleet.yaml failed east/c3/h1")
    result = allocate_at(1)
    assert set(running(result)["a"]) == {"c4", "c5", "c6"} and not result["stops"]


def test_a_rollback_does_not_undo_a_service_or_put_a_slice_under_one():
    write_fleet(pod(cubes=2))
    allocate_at(0, on("a", 1))
    plan_work(campaign("east/c1", 7))
    assert running(allocate_at(1)) == {"a": ["c2"]}
    assert codes(run_json("rollback fleet.yaml --now", at(1), code=1)) == ["cannot-roll-back"]
    run("mark fleet.yaml serviced east/c1")
    assert run_json("rollback fleet.yaml --now", at(2))["maintenance"]["due"] == []


def test_a_deadline_that_cannot_be_met_is_said():
    write_fleet(pod(cubes=4))
    plan_work(campaign("east", 3.5, at_once=1))
    outlook = allocate_at(0, flags="--slice a=2x2x1", code=3)["maintenance"]
    assert not outlook["on_time"] and "cannot meet" in outlook["notes"][0]["message"]


def test_a_cube_that_is_called_serviced_under_a_slice_gets_a_word():
    write_fleet(pod(cubes=2))
    allocate_at(0, on("a", 1))
    plan_work(campaign("east", 1000))
    assert "still has a slice on east/c1" in run("mark fleet.yaml serviced east/c1").stdout


@pytest.mark.parametrize("seed", range(8))
def test_a_campaign_interrupts_no_slice_twice_and_ends_in_time(seed):
    random = Random(seed)
    write_fleet(pod("east", 12), pod("west", random.choice([1, 4])))
    shapes = "2x2x1", "2x4x4", "4x4x4", "4x4x8", "4x4x8", "4x4x12", "4x4x20"
    asked = [
        tpuplan.make_request(
            f"s{n}", random.choice(shapes), priority=random.randrange(3), count=1 + (n == 2)
        )
        for n in range(9)
    ]
    plan = tpuplan.allocate(tpuplan.load_fleet("fleet.yaml"), asked).plan
    width, stops, serviced = random.randint(1, 5), Counter(), []
    for hour in range(100):
        plan_work(campaign("east", 100, at_once=width, serviced=serviced))
        options = tpuplan.Options(now=at(hour))
        found = tpuplan.allocate(tpuplan.load_fleet("fleet.yaml"), previous=plan, options=options)
        plan, outlook = found.plan, found.maintenance
        stops.update(stop.name for stop in found.stops)
        busy = {f"{s.pod}/{cube}" for s in plan.slices if s.state != "paused" for cube in s.cubes}
        assert outlook.on_time and len(outlook.ready) <= width and busy.isdisjoint(outlook.ready)
        assert hour >= 100 - 4 - 2 * 12 or not stops, "nothing is stopped before it must be"
        serviced = [*serviced, *outlook.ready]
    assert len(set(serviced)) == len(serviced) == 12 and set(stops.values()) == {1}
    assert {placed.state for placed in plan.slices} == {"ok"}


def test_mark_writes_and_cancels_maintenance_and_keeps_comments():
    path = write_fleet(pod(cubes=3))
    path.write_text(f"# ours\n{path.read_text()}")
    run("mark fleet.yaml maintenance east --from '2030-01-05 07:00+01:00' --for 8h --note power")
    assert read(path)["maintenance"] == [
        {"parts": ["east"], "from": "2030-01-05T06:00Z", "for": "8h", "note": "power"}
    ]
    again = run_json("mark fleet.yaml maintenance east/c1 --from 2030-01-05T13:00Z --for 2h")
    assert "another window" in again["notes"][0]
    assert codes(run_json("validate fleet.yaml")) == ["overlapping-maintenance"]
    run("mark fleet.yaml ok east/c1")
    assert [entry["parts"] for entry in read(path)["maintenance"]] == [["east/c2", "east/c3"]]
    assert path.read_text().startswith("# ours\n")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("from: 2030-01-05T06:00, for: 1h", "no time zone"),
        ("from: 2030-01-05, by: 2030-01-06, for: 1h", "either `from`"),
        ("for: 1h", "either `from`"),
        ("from: 2030-01-05, for: 8", "unit"),
        ("from: 2030-01-05, for: 1h, at_once: 2", "for a campaign"),
    ],
)
def test_a_faulty_entry_is_named_with_its_line(entry, cause):
    path = write_fleet(pod())
    path.write_text(f"{path.read_text()}maintenance:\n  - {{parts: [east], {entry}}}\n")
    (problem,) = run_json("validate fleet.yaml", code=1)["problems"]
    assert cause in problem["message"] and problem["line"] == len(path.read_text().splitlines())


def test_windows_that_have_passed_get_one_note_and_do_nothing():
    write_fleet(pod(cubes=1))
    plan_work(window("east", 1, 1), window("east", 5, 1))
    result = allocate_at(10, ask("a", "4x4x4"))
    assert [note["code"] for note in result["notes"]] == ["past-window"] and running(result)


def test_the_history_has_each_failure_and_mend_and_cubes_that_keep_failing_go_last():
    write_fleet(pod(cubes=4))
    allocate_at(0, on("a", 4))
    for hours, cube in enumerate(["c1", "c2", "c1", "c1"]):
        run("mark fleet.yaml failed", f"east/{cube}/h3")
        allocate_at(2 * hours + 1)
        run("mark fleet.yaml ok", f"east/{cube}/h3")
        allocate_at(2 * hours + 2)
    assert Path("plan/history.jsonl").read_text().count("host east/c1/h3") == 6
    (flaky,) = status_at(9)["keep_failing"]
    assert (flaky["cube"], flaky["failures"]) == ("east/c1", 3)
    placed = [allocate_at(9, flags=f"--slice {name}=4x4x4") for name in "bc"][-1]
    assert running(placed) == {"a": ["c4"], "b": ["c3"], "c": ["c2"]}
    assert not status_at(7 * 24 + 2)["keep_failing"]
    assert run(flaky["command"].removeprefix("tpuplan")).exit_code == 0
    assert by_name(status_at(9)["pods"][0]["cubes"])["c1"]["use"] == "cordoned"


def test_ok_cancels_nothing_while_it_may_mean_a_failure():
    write_fleet(pod(cubes=2), failed=["host east/c1/h1"])
    plan_work(window("east/c1", 10, 2))
    for parts in "east/c1", "east/c1 east/c1/h1":
        run("mark fleet.yaml ok", parts)
        assert read("fleet.yaml")["maintenance"]


def test_a_second_campaign_on_the_same_cubes_brings_the_first_forward():
    write_fleet(pod(cubes=4))
    allocate_at(0, on("a", 1, 2, 3, 4))
    plan_work(campaign("east", 100), campaign("east", 101, 12))
    assert [len(step["parts"]) for step in status_at(0)["maintenance"]["timeline"]] == [4, 4, 4]
    assert not allocate_at(70)["events"] and events(allocate_at(71)) == {"a": "paused"}
    assert not status_at(90)["maintenance"]["on_time"]


def test_marking_a_campaign_again_changes_its_width():
    write_fleet(pod(cubes=4))
    for width in 1, 3:
        run("mark fleet.yaml maintenance east --by 2030-02-01 --for 1:00:00 --at-once", width)
    assert [(e["for"], e["at_once"]) for e in read("fleet.yaml")["maintenance"]] == [("1h", 3)]
    assert "months" in run("mark fleet.yaml maintenance east --from now --for 1M").stderr


def test_a_pause_that_a_campaign_takes_over_is_settled_in_one_run():
    write_fleet(pod(cubes=3))
    allocate_at(0, on("a", 1, 2), on("b", 3))
    plan_work(campaign("east", 48, at_once=2), window("east/c1", 40, 1))
    for hours in 39.5, 40:
        allocate_at(hours)
        assert not allocate_at(hours)["changed"]


def test_backfill_and_expected_starts_allow_for_windows():
    write_fleet(pod(cubes=4))
    plan_work(window("east/c3 east/c4", 2, 1))
    first, big = on("a", 1, 2, duration="4h"), ask("big", "4x4x16", priority=9, duration="1h")
    allocate_at(0, first)
    allocate_at(0, first, big, code=3)
    assert list(running(allocate_at(0, first, big, ask("b", "4x4x8", duration="3h"), code=3))) == [
        "a"
    ]
    plan_work(window("east", 3.5, 8))
    assert status_at(0)["waiting"][0]["expected_start"] == at(12.5)
    allocate_at(3)
    assert status_at(5)["waiting"][0]["expected_start"] == at(12.5)


def test_a_request_is_not_told_that_it_fits_on_cubes_that_a_campaign_keeps():
    write_fleet(pod(cubes=3))
    plan_work(campaign("east", 9, at_once=1))
    (waits,) = allocate_at(0, ask("b", "4x4x4"), code=3)["unplaced"]
    assert waits["expected_start"] == at(1) and "3 in maintenance" in waits["reason"]
