"""Where a gang goes and how large it gets, against a search of every layout."""

from collections import defaultdict
from itertools import chain, product
from random import Random

import pytest

import tpuplan
from tests.placement.layouts import Floor
from tests.support import allocate, ask, by_name, fleet, pod, write_fleet


def random_case(seed):
    random = Random(seed)
    pods = [
        pod(name, random.randint(1, 4), random.choice(["v4"] * 5 + ["v5p"]))
        | random.choice([{}, {}, {}, {"zone": "south"}, {"spares": 1}])
        for name in "abc"
    ]
    failed = random.choice([[], [], ["link a/c1/x00+"], ["switch b/z11"], ["cube c/c1"]])
    requests = []
    for number, most in enumerate([4, 3, 1][: random.randint(1, 3)]):
        shape = random.choice(["4x4x4", "4x4x4", "4x4x8", "2x4x4"][: 4 if number == 1 else 3])
        count = random.randint(min(2, most), most)
        requests.append(
            tpuplan.make_request(
                f"g{number}",
                shape,
                priority=random.randint(0, 1),
                count=count,
                min_count=random.choice([None, random.randint(1, count)]),
                resilient=random.random() < 0.8,
            )
        )
    return pods, failed, requests


def score(floor, layout, left):
    """The objectives of docs/placement.md, in their order."""
    tori = [ats for request, ats in layout if request.shape.is_whole_cubes]
    free = [max(0, floor.healthy(h, left) - p.get("spares", 0)) for h, p in floor.pods.items()]
    return (
        *(sum(r.shape.chips for r, _ in layout if r.priority == level) for level in (1, 0)),
        -sum(any(left[at].links or floor.down[at[0]] for at in ats) for ats in tori),
        -sum(left[at].links for ats in tori for at in ats),
        sum(free),
        -sum(map(bool, free)),
        sum(len(cube.free) == 64 for cube in left.values() if cube.links),
        -len({(request.name, ats[0][0]) for request, ats in layout if request.count > 1}),
    )


@pytest.mark.parametrize("seed", range(70))
def test_gangs_get_the_most_chips_in_one_zone_and_then_the_fewest_pods(seed):
    pods, failed, requests = random_case(seed)
    floor = Floor(pods, failed)
    slices = tpuplan.allocate(fleet(*pods, failed=failed), requests).plan.slices
    domains = defaultdict(list)
    for placed in slices:
        domains[placed.request].append(floor.domain(placed.pod))
    for request, found in domains.items():
        assert len(set(found)) == 1
        assert (request.min_count or request.count) <= len(found) <= request.count
    layout = [(s.request, [(s.pod, cube) for cube in s.cubes]) for s in slices]
    ways = product(*([[], *floor.ways_to_admit(request)] for request in requests))
    scores = [
        (score(floor, other, left), {request for request, _ in other})
        for way in ways
        for other, left in floor.layouts([*chain(*way)])
    ]
    ours = score(floor, layout, Floor(pods, failed, slices).cubes)
    assert ours[:-1] == max(each for each, _ in scores)[:-1]
    # No gang is turned away for the pods that it would take.
    assert ours == max(each for each, admitted in scores if admitted == domains.keys())


GANG = ask("rl", "4x4x4", count=4, min_count=2)


def start_small(*others):
    """Two members run. Then one more cube appears in their zone, and more in other pods."""
    write_fleet(pod("a", 2, zone="north"))
    before = allocate(GANG)["slices"]
    write_fleet(pod("a", 2, zone="north"), pod("b", 1, zone="north"), *others)
    return before


@pytest.mark.parametrize(("requests", "flags"), [([GANG], ""), ([], "--queue")])
def test_a_gang_grows_within_its_zone_and_generation_and_restarts_nothing(requests, flags):
    before = start_small(pod("far", 4, zone="south"), pod("new", 4, "v5p", zone="north"))
    result = allocate(*requests, flags=flags)
    assert result["slices"][:2] == before
    assert [placed["pod"] for placed in result["slices"]] == ["a", "a", "b"]
    assert result["stops"] == result["restarts"] == []


@pytest.mark.parametrize("flags", ["", "--preempt --max-moves 1", "--slice other=2x2x1"])
def test_a_gang_does_not_grow_in_a_run_that_does_not_ask_for_it(flags):
    start_small(pod("c", 1, zone="north"))
    assert by_name(allocate(flags=flags)["slices"]).keys() - {"other"} == {"rl/1", "rl/2"}


def test_a_gang_with_room_for_less_than_its_min_count_takes_nothing():
    write_fleet(pod("a", 1, zone="north"), pod("b", 1, zone="south"))
    assert allocate(GANG, code=3)["slices"] == []


def test_a_pinned_request_gets_the_cube_that_a_shrinking_gang_frees_in_the_same_run():
    write_fleet(pod(cubes=3))
    allocate(ask("rl", "4x4x4", count=3))
    requests = ask("rl", "4x4x4", count=2), ask("pinned", "4x4x4", cubes=["c3"])
    assert by_name(allocate(*requests, flags="--replace rl")["slices"])["pinned"]["cubes"] == ["c3"]


def test_a_gang_that_cannot_be_made_larger_is_told_what_its_own_zone_lacks():
    write_fleet(pod("a", 3, zone="north"), failed=["host a/c3/h1"])
    allocate(ask("rl", "4x4x4", count=2))
    write_fleet(pod("a", 3, zone="north"), pod("b", 3, zone="south"), failed=["host a/c3/h1"])
    (refused,) = allocate(ask("rl", "4x4x4", count=3), flags="--replace rl", code=3)["unplaced"]
    assert refused["reason"].endswith("mending a/c3/h1 would let it in")


def test_a_pinned_replacement_gets_the_cube_that_a_shrinking_gang_frees_in_the_same_run():
    write_fleet(pod(cubes=4))
    allocate(ask("rl", "4x4x4", count=3), ask("solo", "4x4x4"))
    requests = ask("rl", "4x4x4", count=2), ask("solo", "4x4x4", cubes=["c3"])
    result = allocate(*requests, flags="--replace rl --replace solo")
    assert by_name(result["slices"])["solo"]["cubes"] == ["c3"]
