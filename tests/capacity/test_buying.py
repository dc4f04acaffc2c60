"""What is still to buy, how a demand grows, and what it costs."""

import random

import pytest

from tests.support import ask, pod, read, run, run_json, write, write_fleet, write_requests


def bought(flags=""):
    line = "size requests.yaml --fleet fleet.yaml --write-fleet grown.yaml"
    found = run_json(line, flags)["rows"][0]["ocs"]
    assert run("allocate grown.yaml requests.yaml --dry-run").exit_code == 0
    return [(order["pod"], order["added"], order["zone"]) for order in found["orders"]]


@pytest.mark.parametrize(
    ("pods", "requests", "orders"),
    [
        ([pod("a", 20), pod("b", 20)], [ask("x", "8x16x16")], [("a", 12, None)]),
        ([pod("a", 20, zone="east")], [ask("x", "4x4x8", zone="west")], [(None, 2, "west")]),
        ([pod("a", 2), pod("b", 60)], [ask("x", "4x8x8", pods=["a"])], [("a", 2, None)]),
        ([pod("a", 20), pod("b", 40, "v5p")], [ask(name, "8x8x16") for name in "xy"], []),
        (
            [pod("a", 20), pod("b", 9, "v5p", reservation="r")],
            [ask("x", "8x8x8", reservation="r")],
            [],
        ),
        ([pod("a", 8, spares=2)], [ask("x", "8x8x8")], [("a", 2, None)]),
        (
            [pod("a", 8, twist_offered=False)],
            [ask("x", "4x4x8", wiring="twisted")],
            [(None, 2, None)],
        ),
        (
            [pod("a", 4, zone="e"), pod("b", 3, zone="w")],
            [ask("g", "4x4x4", count=6)],
            [("a", 2, "e")],
        ),
        ([pod("a", 4, zone="e"), pod("b", 4, zone="w")], [ask(n, "4x4x8") for n in "wxyz"], []),
    ],
)
def test_what_is_to_buy_by_hand(pods, requests, orders):
    write_fleet(*pods)
    write_requests(*requests)
    assert bought("--no-faults") == orders


@pytest.mark.parametrize("seed", range(12))
def test_allocate_places_the_demand_on_whatever_is_bought(seed):
    chance = random.Random(seed)
    write_fleet(
        *(
            pod(name, chance.randint(3, 12), zone=chance.choice("ew"), spares=chance.randint(0, 2))
            for name in "abc"
        )
    )
    terms = (
        {},
        {},
        {"zone": "e"},
        {"zone": "n"},
        {"count": 3},
        {"pods": ["b"]},
        {"pods": ["a", "c"]},
    )
    shapes = "2x2x2", "4x4x4", "4x4x12", "8x8x8", "8x8x16"
    write_requests(*(ask(f"r{n}", chance.choice(shapes), **chance.choice(terms)) for n in range(5)))
    bought("--no-faults" * (seed % 2))
    assert {"a", "b", "c"} <= {entry["name"] for entry in read("grown.yaml")["pods"]}


def test_a_trace_is_served_by_the_pods_that_there_are():
    write_fleet(pod("a", 2), pod("b", 2))
    for shape, cubes in ("4x4x8", 0), ("4x4x12", 2):
        write("jobs.csv", "arrival,duration,shape\n" + f"0,1d,{shape}\n" * 2)
        line = "size --jobs jobs.csv --max-wait 0 --no-faults --fleet fleet.yaml"
        assert run_json(line)["rows"][0]["ocs"]["cubes_to_buy"] == cubes


def test_several_files_are_one_demand():
    for name in "ab":
        write(
            f"{name}.yaml",
            f"format: tpuplan/requests/v1\nslices: [{{name: {name}, shape: 4x4x8}}]\n",
        )
    assert run_json("size a.yaml b.yaml --no-faults")["rows"][0]["ocs"]["cubes"] == 4


def test_the_chips_grow_by_the_factor():
    write_requests(
        ask("a", "8x8x16"), ask("b", "8x8x8", count=3), ask("c", "4x4x8"), ask("d", "2x2x1")
    )
    rows = run_json("size requests.yaml --growth 1.5 --years 4 --no-faults")["rows"]
    assert all(0 <= row["chips"] - 2692 * 1.5**year < 4 for year, row in enumerate(rows))


def test_a_price_gives_a_cost_without_watts_and_an_hour_is_priced_by_its_useful_share():
    write_requests(ask("a", "8x8x16", generation="v5p"))
    line = "size requests.yaml --chip-price v5p=100 --write-fleet fleet.yaml"
    found = run_json(line)["rows"][0]["ocs"]
    assert found["price"] == 5 * found["cost"]["per_year"] == found["cubes"] * 6400
    useful = run_json("goodput fleet.yaml --slice-chips 1024")["rows"][0]["ocs_job"]["useful"]
    hours = 1024 * 8760 * useful
    assert found["cost"]["per_chip_hour"] == pytest.approx(
        found["cost"]["per_year"] / hours, rel=1e-3
    )
