"""Durations, and `--finish`."""

import pytest

from tests.clock import allocate_at, at, events, plan_work, running, status_at, window
from tests.support import ask, by_name, codes, pod, run, run_json, snapshot, write_fleet

JOB = ask("job", "4x4x8", duration="6h", protected=True)


def ends(result):
    return by_name(result["slices"])["job"].get("ends")


def test_a_job_ends_when_its_time_is_up_which_is_no_stop_and_it_is_not_placed_again():
    write_fleet(pod())
    assert ends(allocate_at(1, JOB)) == at(7)
    assert not allocate_at(6.99, JOB)["changed"]
    assert status_at(7)["due_now"] == ["finish job"]
    result = allocate_at(7, JOB, flags="--max-stops 0 --no-restarts")
    assert (events(result), result["stops"], result["slices"]) == ({"job": "finished"}, [], [])
    assert not allocate_at(8, JOB)["changed"]
    assert status_at(8)["finished"] == ["job"]


@pytest.mark.parametrize("edit", [{"duration": "7h"}, {"priority": 1}, {"shape": "4x4x4"}])
def test_an_edit_runs_a_finished_request_again_for_its_whole_time(edit):
    write_fleet(pod())
    allocate_at(0, JOB)
    allocate_at(6, JOB)
    assert ends(allocate_at(10, JOB | edit)) == at(17 if "duration" in edit else 16)


def test_the_record_goes_with_release_or_when_the_file_no_longer_names_it():
    write_fleet(pod())
    allocate_at(0, JOB)
    allocate_at(1, JOB, flags="--finish job")
    assert "job" in running(allocate_at(2, JOB, flags="--release job"))
    allocate_at(3, JOB, flags="--finish job")
    allocate_at(4, ask("other", "4x4x4"))
    assert status_at(4)["finished"] == []


def test_finish_takes_a_whole_gang_or_one_that_waits_and_no_unknown_name():
    write_fleet(pod(cubes=2))
    asked = ask("gang", "4x4x4", count=2, priority=1), ask("waits", "4x4x4")
    allocate_at(0, *asked, code=3)
    assert codes(allocate_at(0, flags="--finish gong", code=1)) == ["unknown-slice"]
    assert codes(allocate_at(0, flags="--finish gang/1", code=2)) == ["usage"]
    result = allocate_at(0, *asked, flags="--finish gang --finish waits")
    assert events(result) == dict.fromkeys(["gang/1", "gang/2", "waits"], "finished")


def test_a_new_duration_moves_the_end_of_a_running_job():
    write_fleet(pod())
    allocate_at(0, JOB)
    assert ends(allocate_at(5, JOB | {"duration": "8h"})) == at(8)
    assert ends(allocate_at(9, JOB | {"duration": "10h"})) == at(10)
    assert ends(allocate_at(9, ask("job", "4x4x8"))) is None


def test_time_broken_does_not_count():
    write_fleet(pod(cubes=2))
    allocate_at(0, JOB)
    write_fleet(pod(cubes=2), failed=["host east/c1/h1"])
    assert ends(allocate_at(2, code=4)) is None
    assert not allocate_at(50, code=4)["changed"]
    write_fleet(pod(cubes=2))
    assert ends(allocate_at(100)) == at(104)


def test_time_evicted_does_not_count():
    write_fleet(pod(cubes=2))
    job = JOB | {"protected": False}
    allocate_at(0, job)
    urgent = ask("urgent", "4x4x8", priority=1, duration="10h")
    allocate_at(2, job, urgent, flags="--preempt", code=3)
    assert status_at(2)["waiting"][0]["expected_start"] == at(12)
    assert ends(allocate_at(12)) == at(16)


def test_time_paused_does_not_count():
    write_fleet(pod(cubes=2))
    plan_work(window("east", 2.5, 8))
    allocate_at(0, JOB | {"protected": False})
    assert events(allocate_at(2)) == {"job": "paused"}
    assert ends(allocate_at(10.5)) == at(14.5)


def test_a_check_takes_the_time_of_the_last_change_and_the_same_time_gives_the_same_bytes():
    write_fleet(pod())
    allocate_at(-80_000, JOB)
    assert run("allocate fleet.yaml requests.yaml --check").exit_code == 0
    assert run("allocate fleet.yaml requests.yaml --check --now", at(0)).exit_code == 1
    allocate_at(-80_000, JOB, flags="--out again")
    assert snapshot("again") == snapshot()


def test_a_rollback_never_revives_a_finished_job_nor_winds_a_limit_back():
    write_fleet(pod())
    allocate_at(0, JOB, ask("short", "4x4x4", duration="1h"))
    allocate_at(2, flags="--slice new=4x4x4")
    result = run_json("rollback fleet.yaml --to 1 --now", at(3))
    assert list(running(result)) == ["job"] and ends(result) == at(6)


@pytest.mark.parametrize(
    ("now", "cause"),
    [("2030-01-01T06:00", "no time zone"), ("tomorrow", "not a time"), ("0001-01-01", "range")],
)
def test_a_time_that_is_not_clear_is_refused(now, cause):
    write_fleet(pod())
    ran = run("allocate fleet.yaml --slice a=4x4x4 --now", now)
    assert ran.exit_code in (1, 2) and cause in " ".join(ran.stderr.split()) and not snapshot()
