"""A trace gives the demand that its cluster had: no more for CPU jobs, no less for open ends."""

import csv
import gzip
import json
from pathlib import Path

import pytest

from tests.files.test_job_traces import jobs, load
from tests.support import pod, run_json, write, write_fleet
from tpuplan.files.traces.jobs import read_job_trace
from tpuplan.model.problem import TpuplanError

HOUR, T0 = 3600, 1_800_000_000


def starts(path="trace"):
    run_json("simulate fleet.yaml --no-faults --per-job out.csv --jobs", path)
    rows = csv.DictReader(Path("out.csv").read_text().splitlines())
    return [float(row["start_s"]) for row in rows if row["wiring"] == "ocs"]


def slices(trace):
    return [
        (job.arrival, job.duration, job.request.count, job.request.chips) for job in trace.orders
    ]


@pytest.mark.parametrize("flags", [{}, {"nodes": "NNodes"}])
@pytest.mark.parametrize(
    "text",
    [
        "JobID|Submit|ElapsedRaw|NNodes|AllocTRES\n1|0|9|64|cpu=512,node=64\n"
        "2|0|5|16|gres/tpu=64,node=16\n3|0|9|2|gres/gpu=0,node=2\n",
        "arrival (s),duration (s),gpus,NNodes\n0,9,,64\n0,5,64,16\n0,9,0,2\n",
    ],
)
def test_a_job_with_no_accelerator_is_skipped_where_others_have_some(text, flags):
    trace = load(text, **flags)
    assert jobs(trace) == [(0, 5, "4x4x4")] and "2 with no accelerator" in trace.reading


def test_open_ends_reach_the_ends_of_the_trace():
    rows = "serve,128,0,0,", "old,4,,,50", "waited,4,,20,30", "always,8,,,", "never,4,60,,900"
    text = "\n".join(("id,chips,arrival (s),start (s),end (s)", *rows, "last,4,70,80,90"))
    trace = load(text)
    assert [job[:2] for job in jobs(trace)] == [(0, 900), (0, 50), (0, 10), (0, 900), (70, 10)]
    assert "1 never started" in trace.reading and "2 with no end" in trace.reading


@pytest.mark.parametrize(
    "text",
    [
        "JobID|Submit|Start|End|NNodes|State\n1|{0}|{1}|Unknown|1|RUNNING\n"
        "2|{0}|{0}|{2}|1|FAILED\n3|{0}|{1}|Unknown|1|NODE_FAIL\n",
        "gpu_num,submit_time,start_time,end_time,duration\n4,{0},{1},NaT,nan\n4,{0},{0},,10800\n",
    ],
)
def test_a_job_that_still_runs_in_a_dated_trace(text):
    trace = load(text.format(*(f"2027-02-01T0{hour}:00:00" for hour in (1, 2, 4))))
    assert [job[:2] for job in jobs(trace)] == [(0, 2 * HOUR), (0, 3 * HOUR)]


def test_the_parts_of_a_heterogeneous_job_start_together():
    sizes = ("6", 64), ("7+0", 128), ("7+0.0", 128), ("7+1", 64), ("8+0", 4), ("8+1", 4)
    rows = [f"{name}|0|{100 + chips}|gres/tpu={chips}\n" for name, chips in sizes]
    trace = load("JobID|Submit|ElapsedRaw|AllocTRES\n" + "".join(rows))
    assert slices(trace) == [(0, 164, 1, 64), (0, 228, 1, 192), (0, 104, 2, 8)]
    write_fleet(pod(cubes=3))
    assert starts()[:2] == [0, 164]  # two cubes were free before, but not three


def attempt(start, end, *hosts):
    times = {"start_time": start and f"2027-03-01 {start}:00:00"}
    times["end_time"] = f"2027-03-01 {end}:00:00" if end else "None"
    return times | {"detail": [{"ip": "m", "gpus": ["g"] * gpus} for gpus in hosts]}


PHILLY = [
    {"submitted_time": f"2027-03-01 {hour}:00:00", "attempts": attempts}
    for hour, attempts in (
        (10, [attempt(11, 12, 4, 4), attempt(15, 17, 4, 4)]),
        (11, []),
        (12, [attempt(12, 13, 2), attempt(14, None, 2)]),
        (13, [attempt(None, None, 1)]),
    )
]


def sacct_job(number, start, gpus, wrap, whole=0, part=None):
    tres = [{"type": "node", "name": None, "count": 2}]
    tres += [{"type": "gres", "name": "gpu", "count": gpus}] * bool(gpus)
    return {
        "job_id": number,
        "het": {"job_id": whole, "job_offset": wrap(part)},
        "priority": wrap(5),
        "state": {"current": ["COMPLETED"] if wrap(1) != 1 else "COMPLETED"},
        "time": {"submission": T0 + number, "start": start, "elapsed": 60},
        "tres": {"allocated": tres},
        "steps": [{"tres": {"allocated": tres}}],
    }


@pytest.mark.parametrize("indent", [None, 2])
def test_phillys_log(indent):
    trace = load(gzip.compress(json.dumps(PHILLY, indent=indent).encode()))
    assert slices(trace) == [(0, 3 * HOUR, 1, 8), (2 * HOUR, 4 * HOUR, 1, 2)]
    assert "1 never started; 1 with no run time" in trace.reading


@pytest.mark.parametrize("wrap", [lambda n: n, lambda n: {"set": n is not None, "number": n or 0}])
def test_saccts_json_old_and_new(wrap):
    listed = [
        sacct_job(1, T0 + 5, 8, wrap),
        sacct_job(2, 0, 8, wrap),
        sacct_job(3, T0 + 5, 0, wrap),
        *(sacct_job(4 + part, T0 + 9, 4, wrap, 4, part) for part in (0, 1)),
    ]
    for text in json.dumps({"meta": {}, "jobs": listed}), "\n".join(map(json.dumps, listed)):
        trace = load(text)
        assert slices(trace) == [(0, 60, 1, 8), (3, 60, 2, 8)]
        assert {job.request.priority for job in trace.orders} == {5}


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ('[\n{"name": "a"}]', 1, "this is JSON, not a sheet"),
        ("format: tpuplan/fleet/v1\npods: []\n", 1, "this is YAML"),
        ("<!DOCTYPE html>\n<p>Sign in", 1, "a web page"),
        ("version https://git-lfs.github.com/spec/v1\n", 1, "Git LFS"),
        (b"PAR1\x15\x04\xff", 1, "Parquet"),
        (json.dumps(PHILLY, indent=0)[:-1], None, "cut short"),
        ('[\n{"attempts": []}]', 2, "no 'submitted_time'"),
        ("arrival,duration,shape\n46023.375,1h,4x4x4\n", 2, "format the column as dates"),
        ("arrival,duration,shape\n46023,1h,4x4x4\n", 2, "format the column as dates"),
        ("submit_time,duration,gpu_num\n46419,9,1\n46420,9,1\n", 2, "format the column as dates"),
        ("JobID|Submit|Elapsed|NNodes\n1|0|0.25|1\n", 2, "[h]:mm:ss"),
        ("JobID|Submit|Elapsed|NNodes|AllocTRES\n1|0|9|1|billing=5+\n", 2, "with -P"),
        ("arrival,duration,shape,generation\n0h,1h,v4-256,v5p\n", 2, "of v4, not v5p"),
    ],
)
def test_a_refusal_says_what_the_file_is(text, line, said):
    with pytest.raises(TpuplanError) as caught:
        load(text)
    (problem,) = caught.value.problems
    assert said in problem.message
    assert problem.line == (line or text.count("\n") + 1)


@pytest.mark.parametrize(("others", "warned"), [(19, 0), (18, 1)])
def test_more_than_a_twentieth_skipped_is_a_warning_and_steps_do_not_count(others, warned):
    rows = [f"{n}|0|0|5|1\n{n}.batch|0|0|5|1\n" for n in range(others)] + ["99|0|None|0|1\n"]
    path, problems = write("t", "JobID|Submit|Start|ElapsedRaw|NNodes\n" + "".join(rows)), []
    read_job_trace(path, {}, problems.append)
    assert ["1 of 19 jobs" in problem.message for problem in problems] == [True] * warned


def test_a_generation_column_keeps_a_job_to_its_pods():
    write_fleet(pod("old", 1), pod("new", 1, generation="v5p"))
    write("jobs.csv", "arrival,duration,chips,generation\n0h,2h,64,v4\n0h,2h,64,V4\n")
    assert starts("jobs.csv") == [0, 7200]


def test_overlapping_exports_count_a_job_once_and_a_pending_gpu_job_shows_that_there_are_some():
    head = "JobID|Submit|Start|ElapsedRaw|AllocTRES|ReqTRES\n"
    first, second = "1|0|5|10|gres/gpu=4|\n", "1|0|5|99|gres/gpu=4|\n2||7|8|gres/gpu=8|\n"
    assert slices(load(head + first + head + second)) == [(0, 99, 1, 4), (0, 8, 1, 8)]
    with pytest.raises(TpuplanError, match="1 with no accelerator"):
        load(head + "1|0|0|9|cpu=512,node=64|\n2|0|None|0||gres/gpu=64\n")
