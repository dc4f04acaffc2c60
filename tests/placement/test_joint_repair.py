"""Repairs that are chosen together, and --salvage, against trying every choice."""

import random
from itertools import product

import pytest

import tpuplan
from tests.support import allocate, ask, by_name, fleet, pod, write_fleet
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
        return any(
            fits(
                [(s, n - sum(gift[at] for gift in gifts)) for at, (s, n) in enumerate(takers)],
                healthy,
                len(free & degraded),
            )
            for gifts in product(*(ways_to_give(giver, takers) for giver in givers))
        )

    def ways_to_give(giver, takers):
        """How many cubes go to each taker, by the manual's rule."""
        own = giver.request.priority
        for gift in product(*(range(1 + n * (s.request.priority >= own)) for s, n in takers)):
            heirs = [s for (s, _), n in zip(takers, gift, strict=True) if n]
            equals = sum(s.shape.chips for s in heirs if s.request.priority == own)
            if sum(gift) <= good[giver.name] and not 0 < equals < giver.shape.chips:
                yield gift

    def fits(takers, healthy, degraded):
        strict = sum(n for s, n in takers if not s.request.resilient)
        needs = [n for _, n in takers]
        return min(needs, default=0) >= 0 and strict <= healthy and sum(needs) <= healthy + degraded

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
        # One that gave its healthy cubes away may then be mended with degraded ones.
        assert chips == best or (chips > best and salvage and "link" in str(failed)), seed
        assert not result.stops and (result.repairs is None or result.repairs.proved)
        some_left += result.repairs is not None
        owners = {(s.pod, cube): s for s in after.values() for cube in s.held}
        for was in (s for s in before.slices if None in after[s.name].cubes):
            heirs = {owners.get((was.pod, cube)) for cube in was.held} - {None, after[was.name]}
            assert not heirs or (salvage and not was.request.protected), seed
            assert all(heir.request.priority >= was.request.priority for heir in heirs), seed
            equals = [s.shape.chips for s in heirs if s.request.priority == was.request.priority]
            assert not 0 < sum(equals) < was.shape.chips, seed
        again = tpuplan.allocate(now, previous=result.plan, options=Options(salvage=salvage))
        assert not again.changed, seed
    assert some_left > 20


def test_two_small_repairs_beat_one_larger():
    write_fleet(pod(cubes=12))
    allocate(ask("big", "4x4x16"), ask("a", "4x4x12"), ask("b", "4x4x12"))
    lost = ["c1", "c2", "c5", "c8"]
    write_fleet(pod(cubes=12), failed=[f"cube east/{cube}" for cube in lost])
    states = {
        name: s["state"]
        for name, s in by_name(allocate(flags="--no-salvage", code=4)["slices"]).items()
    }
    assert states == {"big": "broken", "a": "ok", "b": "ok"}


def test_two_broken_slices_make_one_that_runs():
    write_fleet(pod())
    allocate(ask("a", "4x4x8", priority=1), ask("b", "4x4x8"))
    write_fleet(pod(), failed=["host east/c1/h1", "host east/c3/h1"])
    assert not allocate(flags="--no-salvage", code=4)["restarts"]
    found = allocate(flags="--max-stops 0", code=4)
    slices = by_name(found["slices"])
    assert (slices["a"]["cubes"], slices["b"]["cubes"]) == (["c4", "c2"], [None, None])
    assert {"slice": "b", "event": "broken", "cause": "its good c4 went to repair a"} in found[
        "events"
    ]
    assert found["solver"]["status"] == "optimal"
    write_fleet(pod())
    assert sorted(by_name(allocate()["slices"])["b"]["cubes"]) == ["c1", "c3"]


def test_a_small_slice_takes_one_cube_of_a_lower_broken_torus():
    write_fleet(pod())
    allocate(ask("low", "4x4x12"), ask("high", "2x4x4", priority=5))
    before = by_name(allocate()["slices"])
    lost = before["low"]["cubes"][0], before["high"]["cubes"][0]
    write_fleet(pod(), failed=[f"cube east/{cube}" for cube in lost])
    slices = by_name(allocate(code=4)["slices"])
    assert slices["high"]["state"] == "ok" and slices["low"]["cubes"].count(None) == 2


@pytest.mark.parametrize(("small", "revived"), [(1, 0), (2, 2)])
def test_a_slice_gives_to_equals_only_for_as_many_chips_in_all(small, revived):
    count = 4 + 2 * small
    write_fleet(pod(cubes=count))
    allocate(ask("big", "4x8x8"), *(ask(f"s{n}", "4x4x8") for n in range(small)))
    lost = ["c1", "c2", *(f"c{n}" for n in range(5, count + 1, 2))]
    write_fleet(pod(cubes=count), failed=[f"cube east/{cube}" for cube in lost])
    slices = by_name(allocate(ask("big", "4x8x8"), flags="", code=4)["slices"])
    if revived:  # the two together are as large, so either way brings back 256 chips
        assert sum(64 * len(s["cubes"]) for s in slices.values() if s["state"] == "ok") == 256
    else:
        assert (
            slices["big"]["cubes"] == [None, None, "c3", "c4"] and slices["s0"]["state"] == "broken"
        )


def test_a_gang_that_cannot_run_takes_no_spare_and_evicts_nobody():
    write_fleet(pod(cubes=5, spares=1))
    allocate(ask("g", "4x4x4", count=3, priority=5), ask("lone", "4x4x4", protected=True))
    before = by_name(allocate()["slices"])
    lost = [before[name]["cubes"][0] for name in ("g/1", "g/2", "lone")]
    write_fleet(pod(cubes=5, spares=1), failed=[f"cube east/{cube}" for cube in lost])
    result = allocate(flags="--preempt", code=4)
    assert list(by_name(result["restarts"])) == ["lone"] and not result["stops"]
    assert (
        "its gang runs only if 1 more member can be repaired too" in result["notes"][0]["message"]
    )


def test_a_repair_that_lets_a_gang_run_brings_back_all_its_chips():
    write_fleet(pod(cubes=6, spares=1))
    before = by_name(allocate(ask("g", "4x4x4", count=3), ask("lone", "4x4x8"))["slices"])
    lost = [before[name]["cubes"][0] for name in ("g/1", "lone")]
    write_fleet(pod(cubes=6, spares=1), failed=[f"cube east/{cube}" for cube in lost])
    assert list(by_name(allocate(flags="--no-salvage", code=4)["restarts"])) == ["g/1"]


def test_room_is_made_for_all_the_repairs_at_once():
    """One at a time, the first would evict `one`, and the second then `two`."""
    high = ask("a", "4x4x4", priority=5), ask("b", "4x4x4", priority=5)
    write_fleet(pod(cubes=5))
    before = by_name(allocate(*high, ask("one", "4x4x4"), ask("two", "4x4x8"))["slices"])
    write_fleet(pod(cubes=5), failed=[f"cube east/{before[n]['cubes'][0]}" for n in "ab"])
    assert list(by_name(allocate(flags="--preempt", code=3)["stops"])) == ["two"]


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
