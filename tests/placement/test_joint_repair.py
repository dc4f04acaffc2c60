"""Repairs that are chosen together, and --salvage, against trying every choice."""

import random
from itertools import product

import pytest

import tpuplan
from tests.support import allocate, ask, by_name, fleet, pod, run, write_fleet
from tpuplan import Options

PRIORITIES = 2, 1, 0


def incident(seed):
    """Full pods, which lose some cubes and regain a few that were down."""
    chance = random.Random(seed)
    pods, requests, away = [], [], []
    for name in "pqr"[: chance.randint(2, 3)]:
        sizes = [chance.randint(1, 5) for _ in range(chance.randint(1, 3))]
        free = chance.choice([0, 0, 1, 2, 4])
        pods.append(pod(name, sum(sizes) + free))
        away += [f"cube {name}/c{n + 1}" for n in range(sum(sizes), sum(sizes) + free)]
        requests += [
            tpuplan.make_request(
                f"{name}{index}",
                f"4x4x{4 * size}",
                priority=chance.choice(PRIORITIES),
                resilient=chance.random() < 0.6,
                protected=chance.random() < 0.15,
                pods=[name] * (chance.random() < 0.2),
            )
            for index, size in enumerate(sizes)
        ]
    before = tpuplan.allocate(fleet(*pods, failed=away), requests).plan
    failed = [entry.replace("cube", "link") + "/x00+" for entry in away if chance.random() < 0.3]
    for placed in chance.sample(before.slices, min(5, len(before.slices))):
        lost = chance.sample(placed.held, chance.randint(1, min(3, len(placed.held))))
        failed += [f"host {placed.pod}/{cube}/h1" for cube in lost]
    return fleet(*pods, failed=failed), before, failed


def most_chips(now, before, failed, salvage):
    dead = {tuple(entry.split()[1].split("/")[:2]) for entry in failed if "host" in entry}
    degraded = {tuple(entry.split()[1].split("/")[:2]) for entry in failed if "link" in entry}
    good = {s.name: sum((s.pod, cube) not in dead for cube in s.held) for s in before.slices}
    broken = [s for s in before.slices if good[s.name] < len(s.cubes)]
    taken = {(s.pod, cube) for s in before.slices for cube in s.held}

    def has_room(name, fates):
        free = {(name, cube.name) for cube in now.pod(name).cubes} - taken
        here = [(s, fate) for s, fate in fates if s.pod == name]
        healthy = len(free - degraded) + sum(
            good[s.name] for s, to in here if to not in (None, name)
        )
        takers = [
            (s, len(s.cubes) - good[s.name] * (s.pod == name)) for s, to in fates if to == name
        ]
        givers = [s for s, to in here if to is None and salvage and not s.request.protected]
        # Hall's condition: the strict takers up to one priority, and the others up to another.
        for strict, lenient in product((-1, *PRIORITIES), repeat=2):
            wanted = sum(
                cubes
                for s, cubes in takers
                if s.request.priority <= (lenient if s.request.resilient else strict)
            )
            offered = sum(
                good[s.name] for s in givers if s.request.priority <= max(strict, lenient)
            )
            if wanted > healthy + offered + len(free & degraded) * (lenient >= 0):
                return False
        return True

    names, best = [pod.name for pod in now.pods], (0, 0, 0)
    for choice in product(*([None, *(s.request.pods or names)] for s in broken)):
        fates = list(zip(broken, choice, strict=True))
        chips = by_priority(s for s, to in fates if to)
        if chips > best and all(has_room(name, fates) for name in names):
            best = chips
    return best, {s.name for s in broken}


def by_priority(slices):
    slices = list(slices)
    return tuple(sum(s.shape.chips for s in slices if s.request.priority == p) for p in PRIORITIES)


@pytest.mark.parametrize("salvage", [False, True])
def test_the_most_chips_run_again_priority_by_priority(salvage):
    some_left = 0
    for seed in range(70):
        now, before, failed = incident(seed)
        best, broken = most_chips(now, before, failed, salvage)
        result = tpuplan.allocate(now, previous=before, options=Options(salvage=salvage))
        after = {s.name: s for s in result.plan.slices}
        chips = by_priority(after[name] for name in broken if None not in after[name].cubes)
        # One that gave its healthy cubes away may still be mended with degraded ones.
        assert chips == best or (chips > best and salvage and "link" in str(failed)), seed
        assert not result.stops and (result.repairs is None or result.repairs.proved)
        some_left += result.repairs is not None
        owners = {(s.pod, cube): s for s in after.values() for cube in s.held}
        for was in (s for s in before.slices if None in after[s.name].cubes):
            for heir in {owners.get((was.pod, cube)) for cube in was.held} - {
                None,
                after[was.name],
            }:
                assert salvage and not was.request.protected, seed
                assert heir.request.priority >= was.request.priority, seed
        again = tpuplan.allocate(now, previous=result.plan, options=Options(salvage=salvage))
        assert not again.changed, seed
    assert some_left > 20


def test_two_small_repairs_beat_one_larger():
    write_fleet(pod(cubes=12))
    allocate(ask("big", "4x4x16"), ask("a", "4x4x12"), ask("b", "4x4x12"))
    lost = ["c1", "c2", "c5", "c8"]
    write_fleet(pod(cubes=12), failed=[f"cube east/{cube}" for cube in lost])
    states = {name: s["state"] for name, s in by_name(allocate(code=4)["slices"]).items()}
    assert states == {"big": "broken", "a": "ok", "b": "ok"}


def test_two_broken_slices_make_one_that_runs():
    write_fleet(pod())
    allocate(ask("a", "4x4x8", priority=1), ask("b", "4x4x8"))
    write_fleet(pod(), failed=["host east/c1/h1", "host east/c3/h1"])
    shown = run("allocate fleet.yaml").stdout
    assert "--salvage would bring back 1 slice on 128 chips" in shown and "optimal" not in shown
    assert allocate(code=4)["solver"]["status"] == "feasible"
    found = allocate(flags="--salvage --max-stops 0", code=4)
    slices = by_name(found["slices"])
    assert (slices["a"]["cubes"], slices["b"]["cubes"]) == (["c4", "c2"], [None, None])
    assert {"slice": "b", "event": "broken", "cause": "--salvage gave c4 to a"} in found["events"]
    assert found["solver"]["status"] == "optimal"
    write_fleet(pod())
    assert sorted(by_name(allocate()["slices"])["b"]["cubes"]) == ["c1", "c3"]


def test_a_small_slice_takes_one_cube_of_a_lower_broken_torus():
    write_fleet(pod())
    allocate(ask("low", "4x4x12"), ask("high", "2x4x4", priority=5))
    before = by_name(allocate()["slices"])
    lost = before["low"]["cubes"][0], before["high"]["cubes"][0]
    write_fleet(pod(), failed=[f"cube east/{cube}" for cube in lost])
    slices = by_name(allocate(flags="--salvage", code=4)["slices"])
    assert slices["high"]["state"] == "ok" and slices["low"]["cubes"].count(None) == 2


def test_the_note_is_what_the_same_run_does_with_the_flag():
    write_fleet(pod(cubes=7, spares=1))
    allocate(ask("big", "4x8x8"), ask("small", "4x4x8"))
    write_fleet(pod(cubes=7, spares=1), failed=[f"host east/c{n}/h1" for n in (1, 2, 5)])
    promised = allocate(flags="--dry-run", code=4)["repairs"]["salvage"]
    assert (promised["chips"], promised["instead_of_chips"]) == (256, 128)
    assert by_name(allocate(flags="--salvage", code=4)["slices"])["big"]["state"] == "ok"


def test_leave_to_evict_costs_no_repair_where_none_is_needed():
    for seed in range(40):
        now, before, _ = incident(seed)
        alone, evicting = (
            tpuplan.allocate(now, previous=before, options=Options(salvage=True, preempt=preempt))
            for preempt in (False, True)
        )
        if evicting.repairs and evicting.repairs.proved:
            chips = (
                by_priority(s for s in result.plan.slices if None not in s.cubes)
                for result in (alone, evicting)
            )
            assert next(chips) <= next(chips), seed
