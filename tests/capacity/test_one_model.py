"""Where two commands answer one question, they agree."""

import csv
from pathlib import Path

import pytest
from scipy import stats

import tpuplan
from tests.support import ask, codes, pod, run, run_json, write, write_fleet, write_requests
from tpuplan.model.measured_rates import MEASURED

KEYS = "reliability:\n  host: {mtbf: 99d, mttr: 1d}\n  restart_time: 20m\n"
FLAGS = "--host-mtbf 99d --host-mttr 1d --restart-time 20m"
COMMANDS = (
    "allocate fleet.yaml requests.yaml --dry-run",
    "goodput fleet.yaml --slice-chips 128",
    "size requests.yaml --fleet fleet.yaml",
    "simulate fleet.yaml --days 1 --runs 1 --workers 1",
)


def state(keys):
    write("fleet.yaml", Path("fleet.yaml").read_text() + keys)


def simulate(*flags):
    return run_json("simulate fleet.yaml --workers 1", *flags)


def row(*flags):
    return run_json("goodput fleet.yaml", *flags)["rows"][0]


def test_all_four_assume_the_same_by_default_by_key_and_by_flag():
    def assumed(flags=""):
        first, *others = (run_json(command, flags)["reliability"] for command in COMMANDS)
        assert others == [first] * 3
        return first

    write_fleet(pod(cubes=4))
    write_requests(ask("a", "4x4x8"))
    usual, by_flag = assumed(), assumed(FLAGS)
    assert (round(usual["host"]["availability"], 4), usual["checkpoint_time_s"]) == (0.999, 300)
    assert usual["switch"]["mtbf_s"] == 2500 * 86400 and by_flag["switch"] is None
    assert all(usual["sentence"] in " ".join(run(line).stdout.split()) for line in COMMANDS)
    state(KEYS)
    assert assumed() == by_flag
    slower = assumed("--host-mttr 2d")["host"]
    assert (slower["mtbf_s"], slower["mttr_s"]) == (99 * 86400, 2 * 86400)
    assert assumed("--no-faults")["checkpoint_time_s"] == 0


@pytest.mark.parametrize("keys", ["cube: {mttr: 1d}", "host: {mtbf: 0}", "host: {mtbf: 99}"])
def test_a_bad_reliability_has_its_line(keys):
    write_fleet(pod())
    state(f"reliability:\n  {keys}\n")
    (problem,) = run_json("validate fleet.yaml", code=1)["problems"]
    assert problem["line"] == Path("fleet.yaml").read_text().count("\n")


def test_a_bad_flag_writes_no_plan():
    write_fleet(pod())
    assert codes(run_json("allocate fleet.yaml --slice a=4x4x4 --host-mttr 3", code=1)) == [
        "bad-value"
    ]
    assert not Path("plan").exists()


@pytest.mark.parametrize(("shape", "chips"), [("2x2x2", 8), ("4x4x4", 64), ("4x4x16", 256)])
@pytest.mark.parametrize("resilient", [True, False])
def test_allocate_gives_goodputs_figures(shape, chips, resilient):
    write_fleet(pod(cubes=6), pod("west", 4), failed=["host west/c1/h1"])
    write_requests(ask("a", shape, resilient=resilient), ask("b", "4x4x4"))
    found = run_json("allocate fleet.yaml requests.yaml")["figures"][0]
    exact, wiring = row("--slice-chips", chips), "ocs" if resilient else "ocs_strict"
    job = exact[f"{wiring}_job"]
    assert (found["useful"], found["interruptions_per_day"]) == (
        job["useful"],
        job["interruptions_per_day"],
    )
    assert found["availability"] == pytest.approx(exact[wiring]["availability"])


@pytest.mark.parametrize(
    ("faults", "job"),
    [
        ("--switch-mtbf 9d --switch-mttr 1d", "ocs_job"),
        ("--switch-mtbf 400d --link-mtbf 900d --link-mttr 1m --switch-mttr 2h", "ocs_strict_job"),
        ("--cube-mtbf 3d --cube-mttr 1m --link-mtbf 200d --link-mttr 1d", "ocs_job"),
    ],
)
def test_one_jobs_time_agrees_with_its_simulation(faults, job):
    write_fleet(pod(cubes=2))
    model = row("--slice-chips 128", faults)[job]
    strict = "--not-resilient" * ("strict" in job)
    found = simulate("--slice-chips 128 --days 1500 --runs 6", faults, strict)["ocs"]
    assert (
        found["mean_goodput"] == pytest.approx(model["useful"], abs=0.01) and model["useful"] < 0.95
    )
    stops = found["counts"]["interruptions"]["mean"] / 1500
    assert stops == pytest.approx(model["interruptions_per_day"], rel=0.1)


@pytest.mark.parametrize(("dead", "stops", "useful"), [(4, 0, 1 - 4 / 16 / 2), (16, 1, 1 / 2)])
def test_a_resilient_job_slows_with_each_switch_and_stops_when_it_is_cut_in_two(
    dead, stops, useful
):
    write_fleet(pod(cubes=2))
    rows = (f"east/z{n // 4}{n % 4},5d,10d\n" for n in range(dead))
    write("faults.csv", "part,start,end\n" + "".join(rows))
    found = simulate("--slice-chips 128 --fault-trace faults.csv --checkpoint-time 0")
    assert found["ocs"]["counts"]["interruptions"]["mean"] == stops
    assert (found["ocs"]["mean_goodput"], found["static"]["mean_goodput"]) == (useful, 1)


def test_a_trace_runs_to_its_end_and_each_job_is_written_once():
    write_fleet(pod(cubes=2))
    write("jobs.csv", "arrival,duration,shape\n0,10d,4x4x8\n1d,15d,4x4x4\n")
    found = simulate("--jobs jobs.csv --no-faults --per-job out.csv")
    assert (found["days"], found["ocs"]["mean_goodput"], found["warnings"]) == (25, 0.7, [])
    assert found["ocs"]["timeline"] == pytest.approx([1] * 48 + [0.5] * 72)
    rows = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert [r["job"] for r in rows if r["wiring"] == "ocs"] == ["1", "2"]
    assert 0.6 < simulate("--jobs jobs.csv --published-rates 2d")["ocs"]["mean_goodput"] < 0.7


@pytest.mark.parametrize("flags", ["", FLAGS])
def test_simulate_keeps_the_wait_that_size_promises(flags):
    write(
        "jobs.csv",
        "arrival,duration,shape\n" + "".join(f"{n}h,{3 + n % 7}h,4x4x8\n" for n in range(40)),
    )
    line = "size --jobs jobs.csv --max-wait 2h --runs 4 --percentile 95 --write-fleet fleet.yaml"
    promised = run_json(line, flags)["rows"][0]["ocs"]["wait_s"]
    assert 0 < simulate("--jobs jobs.csv")["ocs"]["wait"]["p95_seconds"] == promised <= 7200


def test_size_and_goodput_have_one_static_model_for_requests():
    write_requests(ask("a", "8x16x16"))
    bought = run_json("size requests.yaml")["rows"][0]["static"]
    write_fleet(*(pod(f"p{n}", cubes) for n, cubes in enumerate(bought["cubes_per_pod"])))
    found = run_json("goodput fleet.yaml --requests requests.yaml --slice-chips 2048")
    assert found["requests"][0]["static"]["probability"] == pytest.approx(
        bought["probability"], abs=0.005
    )
    assert found["rows"][0]["static"]["availability"] < bought["probability"] - 0.02


def test_static_wiring_builds_no_synthesized_slice():
    write_requests(ask("a", "4x4x8", wiring="synthesized"))
    sized = run_json("size requests.yaml")
    assert sized["rows"][0]["static"] is None and "cannot build" in str(sized["assumptions"])
    found = run_json("goodput --requests requests.yaml --slice-chips 64")["requests"][0]
    assert found["static"]["probability"] == 0


def test_a_gang_has_the_chance_of_its_least_and_of_all():
    write_fleet(pod(cubes=13))
    write_requests(ask("g", "4x4x4", count=12, min_count=2))
    found = run_json("goodput fleet.yaml --requests requests.yaml --host-availability 0.99")
    for chance in (found["requests"][0]["together"], *found["requests"][0]["alone"]):
        both = chance["probability"], chance["whole"]["probability"]
        assert both == pytest.approx(stats.binom.sf([1, 11], 13, 0.99**16))


def test_racks_that_fail_together_need_fewer_spares():
    spares = [
        run_json("goodput --slice-chips 2048", flags)["rows"][0]["spare_cubes"]
        for flags in ("--host-availability 99%", "--cube-mtbf 99d --cube-mttr 1d")
    ]
    assert (
        spares
        == [
            next(n for n in range(32) if stats.binom.sf(31, 32 + n, up) >= 0.97)
            for up in (0.99**16, 0.99)
        ]
        == [11, 2]
    )


def test_whole_racks_fail_in_every_model():
    faults = "--cube-mtbf 9d --cube-mttr 1d --host-mtbf 99d --host-mttr 1d"
    write_fleet(pod(cubes=3))
    exact = row("--slice-chips 32", faults)["ocs"]
    half = 0.99**8
    assert exact["expected"] == pytest.approx(0.9 * half)
    assert 1 - exact["availability"] == pytest.approx((0.1 + 0.9 * (1 - half) ** 2) ** 3)
    free = "--checkpoint-time 0 --restart-time 0 --days 300 --runs 8"
    low, high = simulate("--slice-chips 32", faults, free)["ocs"]["interval"]
    assert low < exact["expected"] < high
    write_requests(ask("a", "4x4x4"), ask("b", "2x4x4"))
    whole, none = 0.9 * half**2, 0.1 + 0.9 * (1 - half) ** 2
    truth = 1 - (1 - whole) ** 3 - 3 * whole * none**2
    low, high = run_json("goodput fleet.yaml --requests requests.yaml", faults)["requests"][0][
        "together"
    ]["interval"]
    assert low < truth < high


def test_how_long_and_how_often_a_fleet_is_short():
    write_requests(ask("a", "4x4x8"))
    bought = run_json("size requests.yaml --confidence 0.9", FLAGS)["rows"][0]["ocs"]
    cubes, up = bought["cubes"], 0.99**16
    # It falls short when just two cubes are up, and one of their 32 hosts fails.
    short = {
        "hours_per_year": 8760 * stats.binom.cdf(1, cubes, up),
        "times_per_year": stats.binom.pmf(2, cubes, up) * 32 / 99 * 365,
    }
    assert bought["short"] == pytest.approx(short, rel=1e-4)
    write_fleet(pod(cubes=cubes))
    found = run_json(
        "goodput fleet.yaml --requests requests.yaml --slice-chips 128 --confidence 0.9", FLAGS
    )
    assert found["requests"][0]["together"]["short"] == pytest.approx(short, rel=1e-4)
    assert found["rows"][0]["ocs_short"] == pytest.approx(short, rel=1e-4)


def test_sampled_spells_are_near_the_exact_ones():
    """One chip beside the tori forces sampling, and hardly ever decides anything."""
    spells = []
    for more in [], [ask("b", "1x1x1")]:
        write_requests(ask("a", "8x8x8"), *more)
        spells.append(
            run_json("size requests.yaml --confidence 0.9", FLAGS)["rows"][0]["ocs"]["short"]
        )
    assert spells[1] == pytest.approx(spells[0], rel=0.2)


def test_the_expected_rate_holds_the_runs_that_it_is_calibrated_on():
    for words, (measured, ideal) in zip(
        ("4x4x4", "4x4x8 --wiring twisted", "4x8x8 --wiring twisted"), MEASURED, strict=True
    ):
        found = run_json("analyze", words)["all_to_all"]
        assert found["gb_per_s_per_chip"] == pytest.approx(ideal, abs=1e-3)
        assert found["expected"]["low"] - 1e-3 <= measured <= found["expected"]["high"] + 1e-3


def test_python_takes_the_same_keywords():
    found = tpuplan.goodput(slice_chips=[64], cube_mtbf="9d", cube_mttr=86400)
    assert found.rows[0].ocs.expected == pytest.approx(0.9)


@pytest.mark.parametrize("cubes", range(8, 20))
def test_one_more_cube_never_costs_static_wiring_a_small_box(cubes):
    write_fleet(pod(cubes=cubes))
    write("jobs.csv", "arrival,duration,shape\n0,1d,8x8x8\n")
    assert (
        simulate("--jobs jobs.csv --no-faults")["static"]["counts"]["jobs_completed"]["mean"] == 1
    )
