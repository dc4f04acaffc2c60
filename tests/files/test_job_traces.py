import bz2
import gzip
import os
import pickle
import threading
from random import Random

import pytest

from tests.support import pod, run, run_json, write, write_fleet
from tpuplan.files.traces.jobs import read_job_trace
from tpuplan.model.problem import TpuplanError

SACCT = """\
JobID|JobName|Submit|Start|End|Elapsed|NNodes|State|Priority
71|"big" one|2027-05-01T10:00:00|2027-05-01T10:01:00|2027-05-02T12:04:04|1-02:03:04|48|TIMEOUT|90
71.batch|batch|2027-05-01T10:01:00|2027-05-01T10:01:00|2027-05-02T12:04:04|1-02:03:04|1|FAILED|
72_3|total|2027-05-01T10:07:00|2027-05-01T11:00:00|2027-05-01T11:17:05|17:05|3|CANCELLED by 5|7
73|never|2027-05-01T09:00:00|None|2027-05-01T09:30:00|00:00:00|8|CANCELLED by 5|3
74|é|2027-05-01T13:00:01|2027-05-01T13:00:01|2027-05-01T15:00:01|02:00:00|1|COMPLETED|4294901759
"""
SACCT_JOBS = [(0, 93784, "4x4x12"), (420, 1025, "2x2x4"), (10801, 7200, "2x2x1")]
ACME = """\
job_id,node_num,gpu_num,cpu_num,state,submit_time,start_time,end_time,duration,gpu_time
a,9,72,9,FAILED,2027-03-01 08:10:00+08:00,2027-03-01 08:11:00+08:00,2027-03-01 08:12:57+08:00,117,1
b,1,0,4,FAILED,2027-02-01 00:00:00+00:00,2027-02-01 00:00:00+00:00,2027-02-01 00:00:09+00:00,9,0
c,1,3,4,COMPLETED,2027-03-01 00:00:00+00:00,2027-03-01 00:00:00+00:00,2027-03-01 00:00:00+00:00,0,0
d,1,8,4,CANCELLED,2027-03-01 01:00:00+00:00,,2027-03-01 01:00:30+00:00,30,0
"""
ACME_JOBS = [(0, 0, "2x2x1"), (600, 117, "4x4x8")]
REST = "-1 -1 {} 1 1 -1 1 -1 -1 -1"
SWF = (
    "; Version: 2.2\n" + "; Note: a site's \"long preamble, été\n" * 40
    + f"  1  50 3  700  20 -1 -1  32 {REST.format(1)} node-7\n"
    + f"  2  80 3   55  -1 -1 -1 130 {REST.format(0)}\n"
    + f"  2  80 3   25 130 -1 -1 130 {REST.format(2)}\n"
    + f"  3  90 3   -1   4 -1 -1   4 {REST.format(0)}\n"
    + f"  4  95 3    9 163840 -1 -1 -1 {REST.format(1)}\n"
)  # fmt: skip
SWF_JOBS = [(0, 700, "2x4x4"), (30, 55, "4x4x12")]
RFOLD = """\
#job id,arrival time (sec),topology,shape,size,duration (min)
0,0.0,T3D_T,8x4x4,128,1.5
1,2.25,CLOS,0.3,0.3,2
#2,3.0,CLOS,1,1,2
3,4,CLOS,1.0+1.0+1.0,3.0,1
4,5,T2D,24,4x6,1
5,6,T3D_NT,2x6x6,72,1
6,7,T3D_T,4x4x4,64,1
"""
RFOLD_JOBS = [
    (0, 90, "4x4x8"),
    (2.25, 120, "1x1x1"),
    (4, 60, "2x2x1"),
    (5, 60, "2x4x4"),
    (6, 60, "4x4x8"),
    (7, 60, "4x4x4"),
]
OWN = "arrival,duration,shape,chips,nodes\n1h,45:10,4x8x8,1,1\n2h,5s,,65,1\n3h,1d,,,2\n"
OWN_JOBS = [(3600, 162600, "4x8x8"), (7200, 5, "4x4x8"), (10800, 86400, "2x2x2")]
KINDS = {
    "sacct": (SACCT, SACCT_JOBS),
    "Acme": (ACME, ACME_JOBS),
    "Standard Workload": (SWF, SWF_JOBS),
    "RFold": (RFOLD, RFOLD_JOBS),
    "sheet of jobs": (OWN, OWN_JOBS),
}


def load(text, chips_per_node=None, **headings):
    return read_job_trace(write("trace", text), headings, None, chips_per_node)


def jobs(trace):
    return [(job.arrival, job.duration, str(job.request.shape)) for job in trace.orders]


def with_columns(text, names, separator="|"):
    header, *rows = (line.split(separator) for line in text.splitlines())
    places = [header.index(name) for name in names.split()]
    return "".join(separator.join(row[at] for at in places) + "\n" for row in (header, *rows))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_recognised_however_it_was_saved(kind):
    text, expected = KINDS[kind]
    for saved in (
        text,
        text.upper(),
        text.lower().rstrip(),
        text.replace("\n", "\r").encode(),
        text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        gzip.compress(text.replace("\n", "\r\n").encode("utf-16")),
        bz2.compress(text.encode()),
    ):
        trace = load(saved)
        assert jobs(trace) == expected and kind in trace.reading, saved


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (SACCT, "3 jobs (1 rounded up). Rows skipped: 1 for a step of a job; 1 never started."),
        (ACME, "(2 rounded up; 1 of no length; 1 out of order, and sorted)"),
        (ACME, "1 with no GPU; 1 never started. Assumed: a GPU is one chip"),
        (SWF, "1 for part of a job; 1 with no run time; 1 too large for any pod"),
        (RFOLD, "3 2D or Clos, taken by size; 4 rounded up; 1 3D in a shape that cannot be built"),
        (RFOLD, "1 left untwisted"),
        (OWN, "`45:10` is hours and minutes"),
    ],
)
def test_nothing_is_guessed_in_silence(text, said):
    assert said in load(text).reading


def test_rows_priorities_and_twists_reach_a_worker():
    orders = pickle.loads(pickle.dumps(load(SACCT))).orders
    assert [(job.row, job.request.priority) for job in orders] == [(1, 90), (3, 7), (5, 4294901759)]
    assert [job.row for job in load(ACME).orders] == [3, 1]
    assert [job.request.wiring for job in load(RFOLD).orders][::5] == ["twisted", "regular"]


@pytest.mark.parametrize(
    "text",
    [
        SACCT.replace("\n", "|\n"),
        *(SACCT.replace("|", delimiter) for delimiter in (",", "\t", "^~^", "@")),
        SACCT.replace("JobID", "Job ID"),
        "$ sacct -P\n" + SACCT + SACCT.splitlines()[0],
        SACCT.replace("never", "a|b").replace("total", "x|y|z"),
        with_columns(SACCT, "JobName NNodes End Start Submit"),
        with_columns(SACCT, "Elapsed State Submit NNodes JobID"),
    ],
)
def test_sacct_with_any_delimiter_and_columns(text):
    assert jobs(load(text)) == SACCT_JOBS


def test_sacct_in_columns_of_fixed_width():
    header, *rows = (line.split("|") for line in SACCT.splitlines())
    lines = (" ".join(c.rjust(19) for c in row) + " \n" for row in (header, ["-" * 19] * 9, *rows))
    assert jobs(load("".join(lines))) == SACCT_JOBS


@pytest.mark.parametrize("delimiter", "|,")
def test_sacct_counts_accelerators_before_nodes(delimiter):
    rows = (
        "JobID|AllocTRES|ReqTRES|Start|ElapsedRaw",
        "1|cpu=9,gres/gpu:a100=16,gres/gpu=16,gres/gpumem=80G,node=2|cpu=1,node=1|1800000000|5",
        "2|cpu=9,gres/gpu:a=1,gres/gpu:b=1,node=2|cpu=1,node=1|1800000007|6",
        "3|cpu=9,mem=1.5G,node=1K|cpu=1,node=1|1800000009|7",
    )
    trace = load("\n".join(rows).replace("|", delimiter), chips_per_node=2)
    assert [(job.arrival, job.request.chips) for job in trace.orders] == [(0, 16), (7, 2)]
    assert "arrives at its Start" in trace.reading and "1 with no accelerator" in trace.reading
    trace = load("\n".join(rows[::3]).replace("|", delimiter), chips_per_node=2)
    assert [job.request.chips for job in trace.orders] == [2048]
    assert "a node is 2 chips" in trace.reading


def test_any_other_sheet_by_its_headings():
    text = "Sent;Took;Cards;nodes\n02/01/2027 1:30 PM;7;5;1\n13/01/2027 13:30;8,5;64;1\n"
    with pytest.raises(TpuplanError, match=r"`Sent`, `Took`, `Cards` .* --column arrival=HEADING"):
        load(text)
    with pytest.raises(TpuplanError, match=r"--column 'duration=Took \(s\)'"):
        load(text, arrival="sent", duration="Took")
    trace = load(text, 8, arrival="sent", duration="Took (min)", chips="Cards")
    assert jobs(trace) == [(0, 420, "2x2x2"), (11 * 86400, 510, "4x4x4")]
    assert "day first" in trace.reading and "--chips-per-node had no effect" in trace.reading


def test_a_sheet_with_shapes_stays_ours_whatever_else_it_has():
    text = "JobID|Submit|Elapsed|NNodes|gpu_num|GPUs|runtime|shape\n1.5|9s|1:00|x|y|z|1:00|4x4x8\n"
    assert jobs(load(text)) == [(9, 3600, "4x4x8")]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (SACCT + "75|cut|2027-05", 7, "3 of the header's 9"),
        (SACCT.replace("17:05|3", "soon|3"), 4, "[DD-[HH:]]MM:SS"),
        (with_columns(SACCT, "JobID Submit Elapsed"), 1, "sacct -P -o"),
        (SWF + "5 1 2 3 4 5\n", 47, "18 fields"),
        (RFOLD.replace("4x6", "wide"), 6, "not a size"),
        (ACME.replace("2027-03-01 08:10:00+08:00", "46447.3").split("\nb")[0], 2, "day number"),
        (ACME.replace(",", ";").replace(";117;", ";7.200;"), 2, "ambiguous"),
        (ACME.replace(",72,", ",many,"), 2, "not a count"),
        ("\n".join(ACME.splitlines()[::2]), 1, "1 with no GPU"),
        (gzip.compress(SACCT.encode())[:-9], None, "cut short"),
    ],
)
def test_a_bad_trace_gives_its_line_and_cause(text, line, words):
    with pytest.raises(TpuplanError) as refused:
        load(text)
    (problem,) = refused.value.problems
    assert problem.line == (line or 1) and words in problem.message


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_trace_is_read_or_refused(kind):
    random, outcomes = Random(kind), set()
    pieces = [*'|,;"\n\t #-:.x+K²\0', "", "", "-1", "1e99", "9" * 40, "nan", "None", "0001-01-01"]
    for _ in range(150):
        text = KINDS[kind][0].replace("; Note: a site's \"long preamble, été\n", "")
        for _ in range(random.choice([1, 1, 2, 6])):
            at = random.randrange(len(text) + 1)
            text = text[:at] + random.choice(pieces) + text[at + random.choice([0, 1, 3, 19]) :]
        try:
            found = jobs(load(text))
        except TpuplanError as error:
            assert all(problem.file and problem.line for problem in error.problems), text
            outcomes.add("refused")
        else:
            arrivals = [arrival for arrival, _, _ in found]
            assert arrivals == sorted(arrivals) and all(0 <= j[1] < 1e30 for j in found), text
            outcomes.add("read")
    assert outcomes == {"read", "refused"}


def test_a_trace_from_a_pipe():
    os.mkfifo("pipe")
    writer = threading.Thread(target=write, args=("pipe", SACCT))
    writer.start()
    write_fleet(pod())
    found = run_json("simulate fleet.yaml --no-faults --workers 1 --jobs pipe")
    writer.join()
    assert found["ocs"]["counts"]["jobs_completed"]["mean"] == 3


@pytest.mark.parametrize(
    ("command", "form"),
    [
        *(("simulate fleet.yaml --workers 1", form) for form in ("text", "csv", "json")),
        ("size --max-wait 1d", "json"),
    ],
)
def test_jobs_too_large_for_any_pod_are_counted_in_every_form(command, form):
    write_fleet(pod(cubes=8))
    write("trace", SACCT)
    ran = run(command, "--jobs trace --no-faults --chips-per-node 128 --format", form)
    said = " ".join(ran.output.split())
    assert ran.exit_code == 0 and "read as Slurm's sacct" in said and "a node is 128 chips" in said
    assert "Too large for any" in said and ": 1 job." in said
