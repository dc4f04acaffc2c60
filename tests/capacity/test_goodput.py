from collections import Counter
from itertools import product
from math import prod, sqrt
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import tpuplan
from tests.support import (
    ask,
    cubes,
    fleet,
    pod,
    run,
    run_json,
    write,
    write_fleet,
    write_requests,
)
from tpuplan.capacity.availability.distribution import binomial
from tpuplan.capacity.goodput.checkpoints import best_interval, job_time
from tpuplan.model.reliability import JobCosts
from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import parse_duration, parse_share

# Goodput (OCS, static) for 256, 1024 and 2048 chips, and expected goodput for 1024.
REFERENCE = {
    0.99: [(0.75, 0.3125), (0.75, 0), (0.5, 0), (0.747358, 0.076315)],
    0.995: [(0.8125, 0.5), (0.75, 0), (0.5, 0), (0.751474, 0.277146)],
    0.999: [(0.9375, 0.8125), (0.75, 0.25), (0.5, 0), (0.839743, 0.774043)],
}


def row(*words):
    return run_json("goodput", *words)["rows"][0]


def test_the_reference_table():
    rows = {(r["host_availability"], r["chips"]): r for r in run_json("goodput")["rows"]}
    assert {chips for _, chips in rows} == {64, 128, 256, 512, 1024, 2048, 3072}
    for host, figures in REFERENCE.items():
        found = [
            tuple(rows[host, n][w]["goodput"] for w in ("ocs", "static")) for n in (256, 1024, 2048)
        ]
        found.append(tuple(round(rows[host, 1024][w]["expected"], 6) for w in ("ocs", "static")))
        assert found == figures


def test_a_switch_is_a_fault_of_the_whole_pod():
    found = row("--slice-chips 64 --host-availability 1 --switch-availability 99.9%")
    assert round(found["ocs_strict"]["expected"], 3) == 0.953
    assert (
        found["ocs_strict"]["goodput"],
        found["ocs"]["goodput"],
        found["static"]["expected"],
    ) == (0, 1, 1)


@pytest.mark.parametrize(("size", "resilient"), list(product([1, 2, 3], [True, False])))
def test_a_damaged_fleet_against_enumeration(size, resilient):
    host, link, switch = 0.98, 0.997, 0.99
    inventory = fleet(
        pod("a", cubes(5, c5={"state": "installing"})), pod("b", 4, "v5p"),
        failed=["host a/c4/h1", "link b/c2/x00+"],
    )  # fmt: skip
    links_up = stats.binom.cdf(int(resilient), 96, 1 - link)
    sound, weak = host**16 * links_up, host**16 * link**95 * resilient
    pod_up = stats.binom.cdf(int(resilient), 48, 1 - switch)
    chances = [sound] * 3 + [0] + [sound, weak, sound, sound] + [pod_up] * 2
    ocs, static = Counter(), Counter()
    for up in product([0, 1], repeat=10):
        weight = prod(c if u else 1 - c for c, u in zip(chances, up, strict=True))
        pods = up[:4], up[4:8]
        ocs[sum(sum(p) // size * ok for p, ok in zip(pods, up[8:], strict=True))] += weight
        static[sum(all(p[i : i + size]) for p in pods for i in range(0, 5 - size, size))] += weight
    found = tpuplan.goodput(
        inventory, slice_chips=[64 * size], host_availability=[host], link_availability=link,
        switch_availability=switch, confidence=0.6,
    ).rows[0]  # fmt: skip
    yields = (found.ocs, found.static) if resilient else (found.ocs_strict, found.static_strict)
    for result, counts in zip(yields, (ocs, static), strict=True):
        sure = max(m for m in range(9) if sum(w for n, w in counts.items() if n >= m) >= 0.6)
        assert result.goodput == sure * size / 8
        assert result.expected == pytest.approx(sum(n * w for n, w in counts.items()) * size / 8)
        assert result.availability == pytest.approx(1 - counts[0])


@pytest.mark.parametrize("chips", [1, 16, 512])
def test_against_independent_sampling(chips):
    hosts = np.random.default_rng(0).random((4000, 1024)) < 0.99
    if chips < 64:
        shares = hosts.reshape(4000, -1, max(1, chips // 4)).all(axis=2).mean(axis=1)
    else:
        shares = hosts.reshape(4000, 64, 16).all(axis=2).sum(axis=1) // 8 / 8
    expected = row(f"--slice-chips {chips} --host-availability 0.99")["ocs"]["expected"]
    assert abs(expected - shares.mean()) < 4 * shares.std() / sqrt(4000)


def test_a_huge_fleet_does_not_underflow():
    write_fleet(*(pod(f"p{n}", 64) for n in range(256)))
    found = row("fleet.yaml --slice-chips 64 --host-availability 0.9")["ocs"]
    assert found["slices"] == stats.binom.ppf(0.03, 256 * 64, 0.9**16)
    assert found["expected"] == pytest.approx(0.9**16)
    assert binomial(64, 0.5).at_least(64) == pytest.approx(0.5**64, rel=1e-9, abs=0)


def test_the_steps_are_the_least_that_work():
    write_fleet(pod(cubes=40))
    flags = "fleet.yaml --slice-chips 512 --host-availability"
    found = row(flags, "0.995")
    spares, up = found["spare_cubes"], 0.995**16
    assert stats.binom.sf(7, 8 + spares, up) >= 0.97 > stats.binom.sf(7, 7 + spares, up)
    match = found["static_needs_host_availability"]
    assert (
        row(flags, str(match - 1e-7))["static"]["slices"]
        < found["ocs"]["slices"]
        == row(flags, str(match))["static"]["slices"]
    )
    for fewer in (0, 1):
        write_fleet(pod(cubes=40 + found["cubes_for_one_more"] - fewer))
        assert row(flags, "0.995")["ocs"]["slices"] == found["ocs"]["slices"] + 1 - fewer


def test_repaired_and_mtbf():
    write_fleet(pod(), failed=["cube east/c1"])
    flags = "fleet.yaml --slice-chips 64 --host-mtbf 99d --host-mttr 24h"
    assert row(flags)["ocs"]["expected"] == pytest.approx(0.75 * 0.99**16)
    assert row(flags, "--repaired")["ocs"]["expected"] == pytest.approx(0.99**16)


def test_requests_are_exact_in_one_pod_and_sampled_across_two():
    up, flags = 0.99**16, "goodput fleet.yaml --requests requests.yaml --host-availability 0.99"
    write_requests(ask("a", "4x4x12"), ask("g", "4x4x4", count=2))
    write_fleet(pod(cubes=6))
    exact = run_json(flags)["requests"][0]
    assert (exact["together"]["probability"], exact["together"]["interval"]) == (
        pytest.approx(stats.binom.sf(4, 6, up)),
        None,
    )
    assert exact["alone"][1]["probability"] == pytest.approx(stats.binom.sf(1, 6, up))
    write_fleet(pod(cubes=4), pod("west", 2))
    truth = sum(stats.binom.pmf(a, 4, up) * stats.binom.sf(4 - a, 2, up) for a in (3, 4))
    low, high = run_json(flags)["requests"][0]["together"]["interval"]
    assert low < truth < high < low + 0.05


@pytest.mark.parametrize("rate", [1 / 50_000, 1 / 900])
def test_a_jobs_time_against_a_direct_simulation(rate):
    random, spent = np.random.default_rng(0), Counter()
    for _ in range(30_000):
        while (life := random.exponential(1 / rate)) < 660:
            spent["lost_work"] += life
            spent["waiting"] += 100
            while (life := random.exponential(1 / rate)) < 300:
                spent.update(restarts=life, waiting=100)
            spent["restarts"] += 300
        spent.update(useful=600, checkpoints=60)
    found = job_time(rate, JobCosts(60, 300, 100, 600), 1)
    assert {name: getattr(found, name) for name in spent} == pytest.approx(
        {name: time / spent.total() for name, time in spent.items()}, abs=0.005
    )


def test_the_best_interval_is_best_and_meets_the_square_root_rule():
    assert best_interval(1e-7, 300) == pytest.approx(sqrt(2 * 300 / 1e-7), rel=0.01)
    best = job_time(1e-3, JobCosts(300, 600), 0.9)
    assert (
        best.useful + best.lost_work + best.checkpoints + best.restarts + best.waiting
        == pytest.approx(1)
    )
    for factor in (0.99, 1.01):
        assert (
            job_time(1e-3, JobCosts(300, 600, 0, best.checkpoint_interval * factor), 0.9).useful
            < best.useful
        )
    assert job_time(1e-3, JobCosts(), 1).useful == pytest.approx(1)


def test_deployment_from_a_sheet_as_people_save_it():
    write(
        "a.csv",
        "Lieferungen für 2027;\n\nDate;Cubes\n01.02.2027;2\n;\n11.02.2027;1,0\n".encode(),
    )
    assert run_json("goodput --arrivals a.csv")["deployment"][0]["chip_days_gained"] == 2 * 64 * 10
    write("a.csv", "date\n01/02/2027\n")
    assert run_json("goodput --arrivals a.csv", code=1)["problems"][0]["line"] == 2


def test_allocate_estimates_availability_with_the_spares_left():
    up = 0.999**16
    for count, chance in ((2, up**2), (3, stats.binom.sf(1, 3, up))):
        write_fleet(pod(cubes=count))
        found = run_json("allocate fleet.yaml --slice a=4x4x8 --dry-run --host-availability 0.999")
        assert found["figures"][0]["availability"] == pytest.approx(chance)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--host-availability 99.5", "did you mean 99.5%?"),
        ("--host-mtbf 99 --host-mttr 1d", "did you mean 99m, 99h or 99d?"),
        ("--slice-chips 8192", "did you mean 4,096 chips (8,192 cores)"),
        ("--confidence 1", "between 0 and 1"),
    ],
)
def test_a_likely_slip_says_what_was_meant(flags, said):
    assert said in run_json("goodput", flags, code=1)["problems"][0]["message"]


@pytest.mark.parametrize("parse", [parse_duration, parse_share])
@given(text=st.text("0123456789.e-%smhdy ") | st.text())
def test_random_text_is_a_number_or_a_refusal(parse, text):
    try:
        assert 0 <= parse(text) < float("inf")
    except BadValue as error:
        assert ";" in str(error)


def test_durations_and_shares():
    assert [parse_duration(t) for t in ("90s", "1h30m", " 2 Days ", "0")] == [90, 5400, 172_800, 0]
    assert parse_share("99.9%") == parse_share(".999") == 0.999


def test_csv_and_plots_repeat_byte_for_byte():
    assert run("goodput --format csv").stdout.startswith(
        "chips,host_availability,ocs_goodput,ocs_expected"
    )
    for name in ("a.svg", "b.svg", "c.png"):
        run("goodput --slice-chips 64 --plot", name)
    assert Path("a.svg").read_bytes() == Path("b.svg").read_bytes()
    assert Path("c.png").read_bytes().startswith(b"\x89PNG")
