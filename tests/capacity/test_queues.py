"""EASY backfill and gangs, against a textbook scheduler and against `allocate`."""

import csv
from datetime import timedelta
from math import inf
from pathlib import Path
from random import Random

import pytest

import tpuplan
from tests.support import allocate, ask, codes, fleet, pod, run, run_json, write, write_fleet
from tpuplan.capacity.simulation import line
from tpuplan.capacity.simulation.engine import simulate_once
from tpuplan.files.traces.jobs import read_job_trace
from tpuplan.model.scenario import Queue, Scenario, Setup

DAY = 86_400
SIMULATE = "simulate fleet.yaml --jobs jobs.csv --workers 1 --runs 1"


def write_jobs(jobs):
    """Each is arrival, duration, shape, priority and count."""
    rows = "".join(",".join(map(str, job)) + "\n" for job in jobs)
    return write("jobs.csv", "arrival (s),duration (s),shape,priority,slices\n" + rows)


def job_waits(case, policy):
    return simulate_once(case, policy, "0 0", log_jobs=True).log.waits


def scenario(jobs, *pods):
    return Scenario(
        fleet(*pods), read_job_trace(write_jobs(jobs), {"count": "slices"}, None), 10**6 / 86400
    )


def per_job(flags, wiring="ocs"):
    run_json(SIMULATE, "--per-job out.csv", flags)
    rows = csv.DictReader(Path("out.csv").read_text().splitlines())
    return [row for row in rows if row["wiring"] == wiring]


def textbook_easy(jobs, nodes):
    """Lifka's algorithm on interchangeable nodes. Jobs are arrival, length, nodes and priority."""
    starts, now = {}, 0
    while len(starts) < len(jobs):
        running = [(starts[n] + jobs[n][1], jobs[n][2]) for n in starts]
        running = [(end, size) for end, size in running if end > now]
        waiting = [n for n, job in enumerate(jobs) if n not in starts and job[0] <= now]
        free, shadow, extra = nodes - sum(size for _, size in running), None, 0
        for n in sorted(waiting, key=lambda n: -jobs[n][3]):
            _, length, size, _ = jobs[n]
            if shadow is None and size > free:
                then = {t: free + sum(s for end, s in running if end <= t) for t, _ in running}
                shadow = min(t for t in then if then[t] >= size)
                extra = then[shadow] - size
            elif size <= free and (shadow is None or now + length <= shadow or size <= extra):
                extra -= size * (shadow is not None and now + length > shadow)
                starts[n], free = now, free - size
                running.append((now + length, size))
        now = min([end for end, _ in running] + [job[0] for job in jobs if job[0] > now])
    return [starts[n] for n in range(len(jobs))]


@pytest.mark.parametrize("seed", range(6))
def test_easy_is_the_textbook_algorithm(seed, monkeypatch):
    random, jobs, rows = Random(seed), [], []
    for arrival in sorted(random.randrange(300) for _ in range(200)):
        cubes, count = random.choice([(1, 1), (1, 1), (2, 1), (3, 1), (7, 1), (12, 1), (2, 3)])
        length, priority = random.choice([1, 2, 3, 5, 17, 40]), random.randrange(1 + seed % 3)
        jobs.append((arrival, length, cubes * count, priority))
        rows.append((arrival, length, f"4x4x{4 * cubes}", priority, count))
    waits = job_waits(scenario(rows, pod(cubes=13)), Setup(queue=Queue.EASY))
    assert [job[0] + wait for job, wait in zip(jobs, waits, strict=True)] == textbook_easy(jobs, 13)


@pytest.mark.parametrize("switched", [True, False])
def test_easy_never_delays_the_first_job_to_be_blocked(switched):
    random, passed = Random(3), 0
    shapes = ["1x1x1", "2x2x2", "2x4x4", "4x4x4", "4x4x8", "4x8x8"]
    for _ in range(16):
        jobs = [
            (n, random.randrange(20, 200), random.choice(shapes), 0, random.choice([1, 1, 2]))
            for n in range(25)
        ]
        case = scenario(jobs, pod(cubes=8), pod("west", 4))
        fifo, easy = (job_waits(case, Setup(switched, q)) for q in (Queue.FIFO, Queue.EASY))
        first = next(n for n, wait in enumerate(fifo) if wait)
        assert easy[first] == fifo[first]
        passed += any(n + easy[n] < first + easy[first] for n in range(first, 25))
    assert passed > 8


def test_a_long_job_passes_only_under_easy_and_keeps_out_of_the_reserved_pod():
    write_fleet(pod(cubes=64))
    write("jobs.csv", "arrival,duration,shape\n0s,5d,8x16x16\n1h,1d,12x16x16\n2h,6d,1x1x1\n")
    for queue, start in (("backfill", 5 * DAY), ("easy", 7200)):
        starts = [int(row["start_s"]) for row in per_job(f"--no-faults --queue {queue}")]
        assert starts == [0, 5 * DAY, start]
    jobs = [(0, 10, "4x4x8", 0, 1), (1, 5, "4x4x12", 0, 1), (2, 99, "2x2x1", 0, 1)]
    case = scenario(jobs, pod(cubes=3), pod("west", 1))
    assert list(job_waits(case, Setup(queue=Queue.EASY))) == [0, 9, 0]


def test_a_long_queue_takes_no_more_steps_a_job(monkeypatch):
    looked, leading = [], line.WaitingLine.leading
    monkeypatch.setattr(line.WaitingLine, "leading", lambda *a: looked.append(a[1]) or leading(*a))
    jobs = [(0, 50, "4x4x4", 0, 1)] + [(1, 60, "4x4x8", 0, 1)] * 3000 + [(2, 40, "4x4x4", 0, 1)]
    assert job_waits(scenario(jobs, pod(cubes=2)), Setup(queue=Queue.EASY))[-1] == 0
    assert sum(looked) < len(jobs)


@pytest.mark.parametrize(
    ("shape", "count"), [("4x4x8", 3), ("4x4x8", 4), ("4x4x12", 2), ("2x4x4", 14), ("2x4x4", 15)]
)
def test_a_gang_starts_exactly_when_allocate_places_it(shape, count):
    pods = pod(cubes=5, zone="a"), pod("west", 2, zone="a"), pod("far", 4, zone="b")
    wait = job_waits(scenario([(0, 9, shape, 0, count)], *pods), Setup())[0]
    allocate(ask("gang", shape, count=count), code=0 if wait == 0 else 3)
    assert wait in (0, inf)


def test_a_fault_in_one_member_restarts_the_whole_gang():
    write_fleet(pod(cubes=3))
    write_jobs([(0, 4 * DAY, "4x4x4", 0, 2)])
    events = [("c2", 1, "start"), ("c2", 9, "end"), ("c1", 2, "start"), ("c1", 3, "end")]
    entries = (
        f'{{"node_id": "east/{cube}/h1", "event_time": {day}, "event_type": "fault_{kind}"}}'
        for cube, day, kind in events
    )
    write("faults.json", f"[{','.join(entries)}]")
    flags = "--fault-trace faults.json --days 9 --restart-time 6h --checkpoint-time 0"
    flags += " --column count=slices"
    (row,) = per_job(flags)  # the spare mends the first fault; the second costs a day
    assert (row["chips"], row["restarts"], int(row["end_s"])) == ("128", "2", 5.5 * DAY)


def test_every_hour_of_gangs_is_booked_through_faults_and_preemption():
    random = Random(5)
    shapes = ["1x1x1", "2x2x4", "4x4x4", "4x4x8"]
    write_jobs(
        (n * 2000, 30_000, random.choice(shapes), random.randrange(3), random.choice([1, 2, 5]))
        for n in range(80)
    )
    write_fleet(pod(cubes=8, spares=1), pod("west", 6))
    flags = "--column count=slices --host-mtbf 9d --host-mttr 2h --queue easy --preempt --days 12"
    for result in map(run_json(SIMULATE, flags).get, ("ocs", "static")):
        assert sum(fate["mean"] for fate in result["chip_hours"].values()) == pytest.approx(1)
        assert result["counts"]["jobs_completed"]["mean"] == 80
        assert result["counts"]["interruptions"]["mean"] > 20


def test_the_sheet_has_every_job_by_its_row_and_says_what_was_cut():
    write_fleet(pod(cubes=1))
    write(
        "jobs.csv",
        "Sent,Wall [h],shape,count\n1h,2,4x4x4,7\n0s,1.5,2x2x1,7\n2h,99,2x2x2,7\n"
        "3h,1,4x4x8,7\n3d,1,4x4x4,7\n",
    )
    ran = run(SIMULATE, "--no-faults --days 1 --per-job o --column arrival=sent --column",
              "duration=Wall")  # fmt: skip
    assert Path("o").read_text().splitlines()[:6] == [
        "job,run,wiring,chips,shape,arrival_s,duration_s,start_s,end_s,restarts",
        "1,1,ocs,64,4x4x4,3600,7200,5400,12600,0",
        "2,1,ocs,4,2x2x1,0,5400,0,5400,0",
        "3,1,ocs,8,2x2x2,7200,356400,12600,,0",
        "4,1,ocs,128,4x4x8,10800,3600,,,0",
        "5,1,ocs,64,4x4x4,259200,3600,,,0",
    ]
    told = " ".join(ran.stderr.split())
    assert "`count` column is ignored" in told
    assert "of 5 jobs, 1 would arrive later and 1 would still run or wait" in told


def test_percentiles_are_those_of_the_sheet():
    write_fleet(pod(cubes=1))
    write_jobs([(0, 10, "4x4x4", 0, 1)] * 40)
    found = run_json(SIMULATE, "--no-faults")
    assert (found["ocs"]["wait"]["p50_seconds"], found["ocs"]["wait"]["p95_seconds"]) == (190, 370)
    assert not found["warnings"]


def test_a_job_that_ends_with_the_run_is_complete():
    case = scenario([(0, 10**6, "4x4x4", 0, 1)], pod())
    assert simulate_once(case, Setup(), "").counts["jobs_completed"] == 1


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        ("--column count=slice", 1, "did you mean `slices`"),
        ("--column shape=form", 1, "no column is headed `form`"),
        ("--column cuont=slices", 2, "did you mean `count`"),
        ("--column count", 2, "FIELD=HEADING"),
        ("--column count=priority", 1, "give 1 to 4,096"),
        ("--per-job jobs.csv", 2, "overwrite"),
    ],
)
def test_bad_columns(flags, code, words):
    write_fleet(pod())
    write_jobs([(0, 10, "4x4x4", 0, 2)])
    found = run_json(SIMULATE, "--no-faults --per-job out.csv", flags, code=code)
    assert words in found["problems"][0]["message"], codes(found)
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("wiring", ["OCS", "static"])
def test_preemption_evicts_whom_allocate_would(wiring):
    """Both of the slices of two cubes would do, but the one of three has fewer chips."""
    write_fleet(pod(cubes=7))
    rows = "0h,4x4x8,9h,0", "0h,4x4x8,9h,0", "0h,4x4x12,9h,0", "1h,4x4x12,1h,5"
    write("jobs.csv", "\n".join(["arrival,shape,duration,priority", *rows]))
    found = run_json("simulate fleet.yaml --jobs jobs.csv --no-faults --preempt --days 1")
    assert found[wiring.lower()]["counts"]["preemptions"]["mean"] == 1


def test_python_takes_a_setting_in_its_own_types():
    machine, terms = fleet(pod()), {"no_faults": True, "days": 2, "runs": 1, "workers": 1}
    found = tpuplan.simulate(machine, job_duration=timedelta(hours=1), queue="FIFO", **terms)
    assert found == tpuplan.simulate(machine, job_duration="1h", queue="fifo", **terms)
    for wrong in {"load": True}, {"days": [1]}, {"queue": "lifo"}:
        with pytest.raises(tpuplan.TpuplanError):
            tpuplan.simulate(machine, **terms | wrong)
