"""The sampled chances of `size`, against enumeration, the planner and closed forms."""

import random
from functools import cache
from itertools import permutations, product
from math import prod
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import tpuplan
from tests.support import ask, pod, run, run_json, write_fleet, write_requests
from tpuplan.capacity.availability.fit_probability import sampled_successes
from tpuplan.capacity.sizing.demand import demand_of
from tpuplan.capacity.sizing.sampling.judging import tally
from tpuplan.capacity.sizing.sampling.pod_packing import packs
from tpuplan.capacity.sizing.sampling.static import static_trial
from tpuplan.capacity.sizing.sampling.switched import switched_trial
from tpuplan.model.progress import silent
from tpuplan.model.reliability import Availability

pytestmark = pytest.mark.xdist_group("sizing")  # one worker compiles the samplers

MIXED = (
    ask("a", "8x16x16", wiring="twisted", count=4),
    ask("b", "8x8x16", count=4),
    ask("c", "8x8x8", count=6),
    ask("d", "4x4x8", wiring="twisted", count=16),
    ask("e", "2x2x4", count=64),
)


def sized(flags):
    return run_json("size requests.yaml", flags)["rows"][0]


def demand(*asks):
    write_requests(*asks)
    requests = tpuplan.load_requests("requests.yaml")
    return requests, demand_of(((r, r.count) for r in requests), optics_fail=True)


def share(trial, samples=40_000):
    return tally(trial, 5, samples)[0] / samples


@cache
def fits(slices, rooms):
    """By trying every pod for every slice. A room is (any cubes, healthy cubes)."""
    if not slices:
        return True
    size, strict = slices[0]
    return any(
        fits(
            slices[1:], tuple(sorted([*rooms[:i], (a - size, h - size * strict), *rooms[i + 1 :]]))
        )
        for i, (a, h) in enumerate(rooms)
        if a >= size and h >= size * strict
    )


def test_the_packing_agrees_with_brute_force():
    chance, answers = random.Random(3), []
    for case in range(400):
        kinds = {(chance.randint(3, 14), chance.random() < 0.3) for _ in range(4)}
        tori = sorted(((*kind, chance.randint(1, 3)) for kind in kinds), reverse=True)
        slices = tuple((size, strict) for size, strict, count in tori for _ in range(count))
        each = sum(size for size, _ in slices) // 3
        rooms = [(a, a - chance.randint(0, 4)) for a in (each + 5, each + 1, max(4, each - 3))]
        found = packs(np.array(tori), np.array(rooms).T.copy(), np.uint64(case))[0]
        answers.append((bool(found), fits(slices, tuple(rooms))))
    assert all(found == true for found, true in answers)
    assert 100 < sum(true for _, true in answers) < 300


def test_tori_in_several_pods_against_enumeration():
    _, asked = demand(ask("a", "4x4x20"), ask("b", "4x4x12", count=2), ask("c", "4x4x8"))
    pods, up, slices = (9, 6, 3), 0.99**16, ((5, 0), (3, 0), (3, 0), (2, 0))
    exact = sum(
        prod(stats.binom.pmf(counts, pods, up))
        for counts in product(*(range(n + 1) for n in pods))
        if fits(slices, tuple((n, n) for n in counts))
    )
    assert 0.5 < exact < 0.95
    assert share(switched_trial(asked, pods, Availability(0.99))) == pytest.approx(exact, abs=0.007)


@pytest.mark.parametrize(
    "parts", [Availability(0.97), Availability(0.99, 0.994), Availability(0.995, 0.999, 0.99)]
)
def test_the_sampler_agrees_with_the_planner(parts):
    requests, asked = demand(
        ask("a", "4x4x12", resilient=False),
        ask("b", "4x4x8", count=2),
        ask("c", "2x4x4", count=5),
        ask("d", "2x2x1", count=13),
    )
    write_fleet(pod("p", 8), pod("q", 5))
    fleet = tpuplan.load_fleet("fleet.yaml")
    hits = sampled_successes(fleet, requests, parts, 700, 1, silent)
    assert 100 < hits < 650
    assert stats.binomtest(hits, 700, share(switched_trial(asked, (8, 5), parts))).pvalue > 0.005


def test_static_boxes_against_enumeration():
    _, asked = demand(ask("a", "4x8x8"), ask("b", "4x4x12"), ask("c", "4x4x8"))
    rack, up = (2, 2, 3), 0.99**16
    cubes = set(product(*map(range, rack)))

    def boxes(grid):
        every = (
            frozenset(product(*(range(at, at + n) for at, n in zip(corner, sides, strict=True))))
            for sides in permutations(grid)
            for corner in cubes
        )
        return {box for box in every if box <= cubes}

    packings = {a | b | c for a, b, c in product(*map(boxes, [(1, 2, 2), (1, 1, 3), (1, 1, 2)]))}
    packings = [used for used in packings if len(used) == 9]
    exact = 0
    for state in product((0, 1), repeat=12):
        alive = {cube for cube, is_up in zip(sorted(cubes), state, strict=True) if is_up}
        exact += any(used <= alive for used in packings) * prod((1 - up, up)[s] for s in state)
    assert 0.3 < exact < 0.9
    found = share(static_trial(asked, (12,), [rack], Availability(0.99)))
    assert exact - 0.02 < found < exact + 0.007


def test_slices_go_to_any_pod_and_the_written_fleet_runs_them():
    write_requests(*MIXED)
    found = sized("--host-availability 99% --write-fleet fleet.yaml")
    bought = found["ocs"]
    assert bought["cubes_per_pod"] == [64] * 5 + [17] and found["cubes_lower_bound"] == 334
    assert bought["basis"] == "sampled" and 0.97 <= bought["interval"][0] < bought["probability"]
    assert run_json("allocate fleet.yaml requests.yaml --dry-run")["unplaced"] == []
    fleet, requests = tpuplan.load_fleet("fleet.yaml"), tpuplan.load_requests("requests.yaml")
    asked = demand_of(((r, r.count) for r in requests), optics_fail=False)
    assert share(switched_trial(asked, [64] * 5 + [16], Availability(0.99))) < 0.97
    assert [len(pod.cubes) for pod in fleet.pods] == bought["cubes_per_pod"]
    shown = run("goodput fleet.yaml --requests requests.yaml --host-availability 99%").stdout
    assert "all together 97." in " ".join(shown.split())


def test_static_wiring_gets_any_box():
    write_requests(*MIXED)
    found = sized("--host-availability 99.9%")
    assert found["ocs"]["cubes"] < found["static"]["cubes"] <= 384


def test_small_slices_run_in_cubes_with_a_dead_host():
    write_requests(ask("a", "8x16x16"), ask("b", "2x2x1", count=128))
    found = sized("--host-availability 99%")
    assert found["ocs"]["cubes"] == found["cubes_lower_bound"] == 43
    assert stats.binom.sf(31, 42, 0.99**16) < 0.97


def test_slices_of_one_host_are_exact():
    write_requests(ask("b", "2x2x1", count=1500))
    found = sized("--host-availability 95%")
    least = next(n for n in range(200) if stats.binom.sf(1499, 16 * n, 0.95) >= 0.97)
    assert found["ocs"]["cubes"] == found["static"]["cubes"] == found["cubes_lower_bound"] == least
    assert found["ocs"]["probability"] == pytest.approx(stats.binom.sf(1499, 16 * least, 0.95))


def test_the_written_fleet_has_the_zones_and_generations_that_are_asked_for():
    write_requests(
        ask("a", "8x8x8", zone="north"),
        ask("b", "8x8x8", zone="south", reservation="r: 1"),
        ask("c", "8x8x8"),
        ask("d", "v5p-256"),
    )
    sized("--write-fleet fleet.yaml")
    assert run_json("allocate fleet.yaml requests.yaml --dry-run")["unplaced"] == []


def test_a_fleet_that_somebody_edited_is_not_overwritten():
    write_requests(ask("a", "8x8x8"))
    sized("--write-fleet fleet.yaml")
    sized("--write-fleet fleet.yaml --growth 2 --years 2")
    assert len(tpuplan.load_fleet("fleet.yaml").pods[0].cubes) > 16
    edited = Path("fleet.yaml").read_text() + "failures:\n  - {host: pod1/c1/h1}\n"
    Path("fleet.yaml").write_text(edited)
    assert "no unedited proposal" in run("size requests.yaml --write-fleet fleet.yaml").stderr
    assert Path("fleet.yaml").read_text() == edited


def test_strict_slices_get_a_few_small_pods_when_switches_fail():
    write_requests(ask("a", "8x8x8", count=2, resilient=False), ask("b", "4x4x8", count=3))
    assert sized("--switch-availability 99.9%")["ocs"]["cubes"] <= 26


def test_the_bound_holds_when_generations_share_the_risk():
    write_requests(ask("a", "4x4x4", count=33), ask("b", "v5p-128"))
    assert stats.binom.sf(32, 35, 0.999**16) * stats.binom.sf(0, 2, 0.999**16) > 0.97
    assert sized("")["cubes_lower_bound"] == 35


def test_a_confidence_too_near_one_to_sample_is_bounded():
    write_requests(
        ask("a", "8x8x8", count=3), ask("b", "4x4x8", count=5), ask("c", "2x2x2", count=9)
    )
    found = sized("--confidence 0.9999999 --host-availability 0.999")
    assert found["ocs"]["basis"] == "lower bound"
    assert found["ocs"]["cubes"] == found["cubes_lower_bound"]
    sure = sized("--no-faults")
    assert (sure["ocs"]["cubes"], sure["static"]["basis"]) == (36, "exact")
