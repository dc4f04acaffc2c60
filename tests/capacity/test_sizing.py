from itertools import product
from math import prod

import pytest
from scipy import stats

from tests.support import ask, pod, run_json, write_fleet, write_requests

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
    )[0]["ocs"]
    assert (found["cubes"], found["power_kw"]) == (2, pytest.approx(64 * 0.26))
    yearly = 128_500 * 0.3 + 64 * 0.26 * 8760 * 0.1
    assert found["cost"]["per_pflop_hour"] == pytest.approx(yearly / (64 * 8760 * 0.275))


def test_the_fleet_gives_the_generation_and_the_size_of_a_pod():
    write_requests(ask("a", "8x8x8", count=4))
    write_fleet(pod(cubes=32, generation="v5p", max_cubes=32))
    found = rows("--fleet fleet.yaml")[0]
    assert (found["generation"], found["ocs"]["pods_to_buy"]) == ("v5p", 1)


def test_many_small_pods_when_switches_fail_often():
    write_requests(ask("a", "8x8x8", count=4))
    assert run_json("size requests.yaml --switch-availability 99%")["rows"][0]["ocs"]["cubes"] <= 54
