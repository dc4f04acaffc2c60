import json
import random
from itertools import product
from math import prod

import pytest
from scipy import stats

import tpuplan
from tests.support import ask, pod, run, run_json, write, write_fleet, write_requests
from tpuplan.views.sizing import sizing_data

UP = 0.995**16


def rows(flags=""):
    return run_json("size requests.yaml --host-availability 0.995", flags)["rows"]


def test_one_pod_is_the_fewest_cubes_by_search():
    write_requests(ask("a", "4x8x8", count=2), ask("b", "4x4x8"))
    found = rows()[0]
    fewest = next(n for n in range(10, 64) if stats.binom.sf(9, n, UP) >= 0.97)
    assert (found["ocs"]["cubes"], found["cubes_lower_bound"], found["ocs"]["pods"]) == (
        fewest,
        fewest,
        1,
    )
    static = [
        4 * a + 2 * b
        for a, b in product(range(2, 12), range(1, 12))
        if stats.binom.sf(1, a, UP**4) * stats.binom.sf(0, b, UP**2) >= 0.97
    ]
    assert fewest < found["static"]["cubes"] < min(static)  # any box does better than fixed blocks


def test_slices_too_large_to_share_spares_get_spare_pods():
    write_requests(ask("a", "12x16x16", count=12))
    found = run_json("size requests.yaml --host-availability 0.99")["rows"][0]["ocs"]
    assert prod([stats.binom.sf(47, 64, 0.99**16)] * 12) < 0.97
    assert found["pods"] == 13 and found["probability"] >= 0.97


def test_growth_and_what_is_still_to_buy():
    write_requests(ask("a", "8x8x8", count=4))
    write_fleet(pod(cubes=40), pod("other", 100, "v5p"))
    found = rows("--growth 1.5 --years 3 --fleet fleet.yaml")
    assert [row["slices"] for row in found] == [4, 6, 9]
    assert [row["ocs"]["cubes_to_buy"] for row in found] == [
        max(0, row["ocs"]["cubes"] - 40) for row in found
    ]
    assert all(
        row["cubes_lower_bound"] <= row["ocs"]["cubes"] < row["static"]["cubes"] for row in found
    )


def test_the_papers_energy_and_carbon_ratios():
    write_requests(ask("a", "8x8x8"))
    ours = rows("--pue 1.10 --grid-intensity 0.074")[0]["ocs"]
    theirs = rows("--chip-watts 340 --pue 1.57 --grid-intensity 0.475")[0]["ocs"]
    assert (
        round(theirs["energy_kwh"]["per_pflop_hour"] / ours["energy_kwh"]["per_pflop_hour"], 2)
        == 2.85
    )
    assert round(theirs["co2e_kg"]["per_year"] / ours["co2e_kg"]["per_year"], 1) == 18.3


def test_cost_by_hand_and_nothing_invented():
    write_requests(ask("a", "4x4x4"))
    assert rows()[0]["ocs"]["cost"] is None
    assert rows("--generation v5p")[0]["ocs"]["power_kw"] is None
    found = rows(
        "--chip-price 1000 --pod-price 500 --kwh-price 0.1 --lifetime 4y --upkeep 5% --pue 1"
    )[0]
    found, static = found["ocs"], found["static"]
    assert (found["cubes"], found["power_kw"]) == (2, pytest.approx(64 * 0.26))
    yearly = 128_500 * 0.3 + 64 * 0.26 * 8760 * 0.1
    assert found["cost"]["per_pflop_hour"] == pytest.approx(
        yearly / (64 * 8760 * 0.275 * found["useful"])
    )
    # A static fleet has no switches to pay for.
    bare = static["cubes"] * 64_000 * 0.3 + static["power_kw"] * 8760 * 0.1
    assert static["cost"]["per_year"] == pytest.approx(bare)


def test_the_fleet_gives_the_generation_and_the_size_of_a_pod():
    write_requests(ask("a", "8x8x8", count=4))
    write_fleet(pod(cubes=32, generation="v5p", max_cubes=32))
    found = rows("--fleet fleet.yaml")[0]
    assert (found["generation"], found["ocs"]["pods_to_buy"]) == ("v5p", 1)


def test_many_small_pods_when_switches_fail_often():
    write_requests(ask("a", "8x8x8", count=4))
    assert run_json("size requests.yaml --switch-availability 99%")["rows"][0]["ocs"]["cubes"] <= 54


def write_trace(*jobs):
    write("jobs.csv", "arrival,duration,shape\n" + "".join(f"{job}\n" for job in jobs))


@pytest.mark.parametrize(
    ("flags", "cubes", "wait"),
    [
        ("--max-wait 0 --percentile 100", 8 + 3 + 2, 0),
        ("--max-wait 2h --percentile 100", 8 + 3, 2 * 3600),  # the last follows the second
        ("--max-wait 9h --percentile 100", 8, 9 * 3600),
        ("--max-wait 0 --percentile 60%", 8 + 2, 0),  # the last passes the second
        ("--max-wait 1d --percentile p1", 8, 0),  # every job must fit, however few must be served
    ],
)
def test_the_least_fleet_for_a_trace_by_hand(flags, cubes, wait):
    write_trace("0s,10h,8x8x8", "1h,3h,4x4x12", "2h,1h,4x4x8")
    found = run_json("size --jobs jobs.csv --no-faults", flags)["rows"][0]["ocs"]
    assert (found["cubes_per_pod"], found["wait_s"]) == ([cubes], wait)


def test_simulate_confirms_the_fleet_for_a_trace():
    chance = random.Random(2)
    shapes = ["2x2x1", "4x4x4", "4x4x8", "4x8x8", "4x4x12"]
    write_trace(*(f"{n}h,{chance.randint(1, 20)}h,{chance.choice(shapes)}" for n in range(60)))
    faults = "--host-mtbf 200d --host-mttr 1d"
    found = run_json("size --jobs jobs.csv --max-wait 3h --write-fleet fleet.yaml", faults)
    bought = found["rows"][0]["ocs"]
    assert bought["basis"] == "sampled" and bought["interval"][0] >= 0.95

    def p95():
        flags = "--jobs jobs.csv --runs 17 --workers 1"
        return run_json("simulate fleet.yaml", flags, faults)["ocs"]["wait"]["p95_seconds"]

    assert p95() == bought["wait_s"] <= 3 * 3600
    write_fleet(pod(cubes=bought["cubes"] * 2 // 3))
    assert p95() > 3 * 3600


def test_a_sweep_has_the_rows_of_single_runs():
    write_requests(ask("a", "4x4x4", count=30))
    swept = run_json("size requests.yaml --sweep host-mttr=12h,7d --sweep confidence=90%,99.9%")
    alone = run_json("size requests.yaml --host-mttr 7d --confidence 90%")
    assert swept["rows"][2]["result"] == alone
    assert [row["ocs_cubes"] for row in swept["rows"]] == [
        next(n for n in range(30, 64) if stats.binom.sf(29, n, (1250 / (1250 + days)) ** 16) >= c)
        for days, c in product((0.5, 7), (0.9, 0.999))
    ]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("", "one kind of demand"),
        ("--jobs jobs.csv", "needs --max-wait"),
        ("requests.yaml --max-wait 1h", "goes with --jobs"),
        ("--jobs jobs.csv --max-wait 1h --growth 2", "goes with a REQUESTS"),
        ("--jobs jobs.csv --max-wait 1h --percentile 950", "to 100"),
        ("requests.yaml --sweep pue=1,2 --write-fleet f.yaml", "one answer"),
    ],
)
def test_options_that_do_not_go_together(flags, said):
    write_trace("0s,1h,4x4x4")
    write_requests(ask("a", "4x4x4"))
    assert said in run("size", flags).stderr


def test_one_job_is_not_bought_for_on_a_few_lucky_runs():
    write_trace("0s,5d,4x4x32")
    found = run_json("size --jobs jobs.csv --max-wait 1h")["rows"][0]["ocs"]
    assert found["samples"] == 100 and found["cubes"] >= 10 and found["interval"][0] < 1


def test_a_small_pod_in_front_keeps_a_large_one_whole():
    write_trace("0s,5d,8x16x16", "1h,1d,12x16x16", "2h,6d,1x1x1")
    found = run_json("size --jobs jobs.csv --max-wait 1h --no-faults")["rows"][0]
    assert found["ocs"]["cubes_per_pod"] == [33, 48] and found["static"]["cubes"] <= 112


def test_python_gives_what_the_command_gives():
    write_requests(ask("a", "4x4x8", count=3))
    found = tpuplan.size(tpuplan.load_requests("requests.yaml"), host_mttr="2d", growth=2, years=2)
    shown = run_json("size requests.yaml --host-mttr 2d --growth 2 --years 2")
    assert json.loads(json.dumps(sizing_data(found))) == shown
    with pytest.raises(tpuplan.TpuplanError, match="did you mean `growth`"):
        tpuplan.size([], grwoth=2)
