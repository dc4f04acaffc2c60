import json
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest

import tpuplan
from tests.support import codes, pod, run_json, write, write_fleet
from tpuplan.capacity.stragglers.policies import decoded_at

NO_FAULTS = "--no-faults"


def simulate(*flags, runs=1, code=0):
    free = [f"--{name}-time 0" for name in ("checkpoint", "restart") if name not in str(flags)]
    return run_json("simulate fleet.yaml --workers 1 --runs", runs, *free, *flags, code=code)


def shares(result):
    return {
        fate: share["mean"] for fate, share in result["chip_hours"].items() if share["mean"] > 1e-12
    }


def trace(*events):
    keys = "node_id", "event_time", "event_type"
    entries = [
        dict(zip(keys, (node, time, f"fault_{kind}"), strict=True)) for node, time, kind in events
    ]
    return write("trace.json", json.dumps(entries, indent=1))


@pytest.mark.parametrize("chips", [16, 256])
def test_free_restarts_agree_with_the_exact_expectation(chips):
    write_fleet(pod(cubes=10), pod("west", 5), failed=["host east/c1/h1"])
    flags = f"--slice-chips {chips} --host-mtbf 99d --host-mttr 1d"
    exact = run_json("goodput fleet.yaml", flags)["rows"][0]
    found = simulate(flags, "--days 200", runs=8)
    for wiring in ("ocs", "static"):
        low, high = found[wiring]["interval"]
        assert low < exact[wiring]["expected"] < high < low + 0.05
        assert sum(shares(found[wiring]).values()) == pytest.approx(1)


def test_one_job_agrees_with_the_checkpoint_model():
    write_fleet(pod(cubes=2))
    flags = (
        "--slice-chips 128 --host-mtbf 4d --host-mttr 1s --checkpoint-time 10m --restart-time "
        "30m --reconfigure-time 0"
    )
    model = run_json("goodput fleet.yaml", flags)["rows"][0]["ocs_job"]
    found = simulate(flags, "--days 100", runs=8)["ocs"]
    for fate, name in (
        ("useful",) * 2,
        ("lost_work",) * 2,
        ("checkpointing", "checkpoints"),
        ("restarting", "restarts"),
    ):
        low, high = found["chip_hours"][fate]["interval"]
        assert low < model[name] < high < low + 0.03
    assert found["counts"]["interruptions"]["mean"] / 100 == pytest.approx(
        model["interruptions_per_day"], rel=0.05
    )


def test_a_trace_worked_by_hand_with_overlapping_and_instant_faults():
    write_fleet(pod(cubes=1))
    host = "east/c1/h16"
    trace(
        (host, 1, "start"),
        (host, 2, "start"),
        (host, 3, "end"),
        (host, 4, "end"),
        (host, 6, "start"),
        (host, 6, "end"),
        ("east/c1/h1", 10, "start"),
    )
    found = simulate("--slice-chips 64 --fault-trace trace.json --days 10 --restart-time 12h")[
        "ocs"
    ]
    assert shares(found) == pytest.approx(
        {"useful": 0.6, "restarting": 0.1, "failed": 0.3 / 16, "stranded": 0.3 * 15 / 16}
    )
    assert found["counts"]["interruptions"]["mean"] == 2


def test_a_repair_swaps_in_the_reserved_spare():
    write_fleet(pod(cubes=3, spares=1))
    trace(("east/c1/h1", 1, "start"), ("east/c1/h1", 9, "end"))
    found = simulate("--slice-chips 128 --fault-trace trace.json --days 9")
    assert found["ocs"]["mean_goodput"] == pytest.approx(2 / 3)
    assert found["ocs"]["counts"]["circuits_changed"]["mean"] == 96 + 2 * 64
    assert found["static"]["mean_goodput"] == pytest.approx(2 / 27)


def test_a_foreign_trace_keeps_its_availability_on_a_larger_fleet():
    write_fleet(pod(cubes=5))
    trace(("a", 1, "start"), ("a", 3, "end"), ("b", 7, "start"), ("b", 10, "end"))
    found = simulate("--slice-chips 4 --fault-trace trace.json --trace-servers 4 --days 20")
    assert found["ocs"]["mean_goodput"] == pytest.approx(1 - 5 / 40)


def test_fifo_backfill_and_preemption_by_hand():
    write_fleet(pod(cubes=2))
    write(
        "jobs.csv",
        "arrival,duration,shape,priority\n0,4d,4x4x4,0\n1d,1d,4x4x8,1\n2d,1d,4x4x4,0\n2d,9d,8x8x8,0\n",
    )

    def waits(flags):
        found = simulate(NO_FAULTS, "--jobs jobs.csv --days 10", flags)["ocs"]
        assert (found["mean_goodput"], found["counts"]["jobs_turned_away"]["mean"]) == (
            pytest.approx(0.35),
            1,
        )
        return [wait["mean_seconds"] / 86400 for wait in found["waits"]]

    assert (waits("--queue fifo"), waits(""), waits("--preempt")) == ([1.5, 3], [0, 3], [0.5, 0])


def test_static_wiring_needs_a_box_of_adjacent_cubes():
    write_fleet(pod(cubes=8, max_cubes=8), failed=[f"cube east/c{n}" for n in (2, 3, 5, 8)])
    write("jobs.csv", "arrival,duration,shape\n0,1d,4x4x8\n")
    found = simulate(NO_FAULTS, "--jobs jobs.csv --days 1")
    assert (found["ocs"]["mean_goodput"], found["static"]["mean_goodput"]) == (0.25, 0)


def test_every_policy_sees_the_same_events_and_books_every_hour():
    write_fleet(pod(cubes=16), pod("west", 8))
    flags = (
        "--host-mtbf 30d --link-mtbf 300d --switch-mtbf 100d --published-rates 12h "
        "--not-resilient --compare"
    )
    flags += " --checkpoint-time 5m --restart-time 10m --reconfigure-time 1m --days 10 --runs 2"
    found = run_json("simulate fleet.yaml --workers 1", flags)
    results = [found["ocs"], found["static"], *found["variants"]]
    assert (
        len({(r["counts"]["faults"]["mean"], r["counts"]["jobs_arrived"]["mean"]) for r in results})
        == 1
    )
    assert [sum(shares(result).values()) for result in results] == pytest.approx([1] * 6)
    assert [r["name"] for r in results[2:]] == ["FIFO", "preemption", "2 spares", "greedy"]
    assert run_json("simulate fleet.yaml --workers 2 --plot p.svg", flags) == found
    assert b"<svg" in Path("p.svg").read_bytes()


@pytest.mark.parametrize(
    "text",
    [
        (
            "Jobs of März\n\nArrival (h);Duration "
            "[min];Shape;Priority\n0;90,0;4x4x4;1\n;;;\n1,5;30;v4-8;\n"
        ).encode(),
        (
            "shape\tSubmit Time\truntime\tpriority\r\n4×4×4\t2027-01-01 "
            "23:00\t1:30:00\t1.0\r\n2x2x1\t2027-01-02T00:30:00Z\t0:30\t0\r\n"
        ).encode("utf-16"),
        b"\xef\xbb\xbfsep=,\narrival_s,duration,shape,priority,user\n"
        b'"5,400",30m,2x2x1,0,"a, b"\n0, 1.5h ,4x4x4,1,c\n',
    ],
)
def test_a_job_trace_as_spreadsheets_save_it(text):
    write_fleet(pod(cubes=1))
    write("clean.csv", "arrival,duration,shape,priority\n0,90m,4x4x4,1\n90m,30m,2x2x1,0\n")
    results = [
        simulate(NO_FAULTS, "--days 1 --jobs", path)
        for path in ("clean.csv", write("saved.csv", text))
    ]
    for result in results:
        assert "read as a sheet of jobs: 2 jobs" in result["assumptions"].pop(1)
    assert results[0] == results[1]


def test_bad_traces_give_file_line_and_cause():
    write_fleet(pod())
    write("jobs.csv", "arrival,duration,shape\n0,5,4x4x4\n1h,1h,3x3x3\n,1h,4x4x4\n")
    problems = simulate(NO_FAULTS, "--jobs jobs.csv", code=1)["problems"]
    assert [(p["line"], p["code"]) for p in problems] == [
        (2, "bad-value"),
        (3, "bad-shape"),
        (4, "missing-key"),
    ]
    trace(("a", 1, "start"), ("a", -1, "stop"))
    assert [p["line"] for p in simulate("--fault-trace trace.json", code=1)["problems"]] == [9, 10]
    trace(("a", 1, "end"))
    assert "never started" in simulate("--fault-trace trace.json", code=1)["problems"][0]["message"]
    write("trace.json", '[{"a": 1,\n "a": 2}]')
    assert codes(simulate("--fault-trace trace.json", code=1)) == ["duplicate-key"]


def peels(missing):
    missing = set(missing)
    while alone := [
        cell
        for cell in missing
        if any(sum(other[k] == cell[k] for other in missing) == 1 for k in (0, 1))
    ]:
        missing -= set(alone)
    return not missing


@pytest.mark.parametrize("count", [3, 4, 6])
def test_decoding_is_peeling(count):
    patterns = list(combinations(product(range(4), repeat=2), count))
    times = np.ones((len(patterns), 4, 4))
    for group, missing in zip(times, patterns, strict=True):
        group[tuple(zip(*missing, strict=True))] = 9
    decoded = list(decoded_at(times) == 1)
    assert decoded == list(map(peels, patterns))
    is_rectangle = [len({r for r, _ in p}) == len({c for _, c in p}) == 2 for p in patterns]
    assert count != 3 or all(decoded)
    assert count != 4 or decoded == [not rectangle for rectangle in is_rectangle]


def test_straggler_policies_against_closed_forms():
    found = run_json(
        "stragglers --workers 100 --straggler-share 1% --slowdown 5 --jitter 0 --trials 20000 "
        "--group-side 10"
    )
    wait, speculate, code = found["policies"]
    assert wait["mean"] == pytest.approx(5 - 4 * 0.99**100, rel=0.02)
    assert speculate["mean"] == pytest.approx(2 - 0.99**100 + 3 * (1 - 0.9999**100), rel=0.02)
    assert (code["extra_capacity"], code["p99"]) == (0.21, 1)
    assert (found["for_linear_work"], found["for_other_work"]) == (code, speculate)
    even = run_json("stragglers --workers 100 --times", write("times.txt", "30\n30.0\n0.5m\n"))
    assert even["for_linear_work"]["name"] == "wait"


def test_a_part_filled_pod_is_racked_as_a_box_and_installing_cubes_ask_for_nothing():
    write_fleet(pod(cubes=8), pod("later", 64, state="installing"))
    write("jobs.csv", "arrival,duration,shape\n0,1d,8x8x8\n")
    assert simulate(NO_FAULTS, "--jobs jobs.csv --days 1")["static"]["mean_goodput"] == 1
    assert simulate(NO_FAULTS, "--days 5")["ocs"]["counts"]["jobs_turned_away"]["mean"] == 0


def test_backfill_counts_rewiring_and_never_delays_the_first_in_line():
    write_fleet(pod(cubes=2))
    write("jobs.csv", "arrival,duration,shape\n0,10h,4x4x4\n1h,1h,4x4x8\n2h,8.5h,4x4x4\n")
    waits = simulate(NO_FAULTS, "--jobs jobs.csv --days 2 --reconfigure-time 1h")["ocs"]["waits"]
    assert waits[1]["mean_seconds"] == 10 * 3600


def test_strict_jobs_agree_with_goodput_when_links_and_switches_fail():
    write_fleet(pod(cubes=6))
    flags = (
        "--slice-chips 128 --host-mtbf 999d --host-mttr 1d --link-mtbf 500d --link-mttr 1d "
        "--switch-mtbf 300d --switch-mttr 1d"
    )
    exact = run_json("goodput fleet.yaml", flags)["rows"][0]["ocs_strict"]["expected"]
    low, high = simulate(flags, "--not-resilient --days 400", runs=8)["ocs"]["interval"]
    assert low < exact < high < low + 0.08


def test_ambiguous_numbers_are_refused_and_a_headings_unit_is_used():
    write_fleet(pod())
    write("jobs.csv", "arrival (s);duration (s);shape\n0;43.200,5;4x4x4\n0;3.600;4x4x4\n")
    assert [p["line"] for p in simulate(NO_FAULTS, "--jobs jobs.csv", code=1)["problems"]] == [3]
    even = run_json(
        "stragglers --workers 9 --times", write("t.csv", "time (ms)\n1000\n1s\n0:00:01\n")
    )
    assert even["policies"][0]["mean"] == 1


def test_a_total_row_is_not_taken_for_a_slow_task():
    times = write("t.csv", "task,time\na,30\ntask,time\nb,31\nTotal,61\n")
    assert [
        p["line"] for p in run_json("stragglers --workers 9 --times", times, code=1)["problems"]
    ] == [5]


def test_python_gives_what_the_command_gives():
    write_fleet(pod(cubes=2))
    settings = {"slice_chips": 64, "host_mtbf": 9 * 86400, "host_mttr": "1d", "days": 20}
    found = tpuplan.simulate(tpuplan.load_fleet("fleet.yaml"), workers=1, **settings)
    line = "simulate fleet.yaml --slice-chips 64 --host-mtbf 9d --host-mttr 1d --days 20"
    shown = run_json(line, "--workers 1")
    assert 0 < found.results[0].fates["useful"].mean == shown["ocs"]["mean_goodput"] < 1
