"""The parts that a refusal names, against a search of every set of failures."""

import re
from itertools import combinations
from random import Random

import pytest

import tpuplan
from tests.placement.layouts import Floor
from tests.support import fleet, pod

SHAPES = ["1x1x1", "2x2x1", "2x2x2", "2x2x4", "2x4x4", "4x4x4", "4x4x4", "4x4x8", "4x4x12"]


def damaged_fleet(random):
    pods = [
        pod(name, random.randint(1, most), spares=int(random.random() < 0.3), zone=zone)
        for name, most, zone in [("a", 4, "n"), ("b", 2, random.choice("nns"))]
    ][: random.randint(1, 2)]
    failed = []
    for home in pods:
        for at in (f"{home['name']}/c{n + 1}" for n in range(home["cubes"])):
            parts = [f"cube {at}", f"link {at}/x00+", f"link {at}/y11-", f"chip {at}/0.1.0"]
            parts += [f"host {at}/h{n}" for n in (1, 2, 6, 11, 16)]
            failed += random.sample(parts, random.choice([0, 1, 1, 2, 2, 3]))
            failed += [f"cube {at}"] * (random.random() < 0.3)
        switches = random.sample(["x22", "z11"], random.choice([0, 0, 0, 1, 2]))
        failed += [f"switch {home['name']}/{switch}" for switch in switches]
    return pods, list(dict.fromkeys(failed))[:11]


def named_in(reason, failed):
    """The failures to mend, if mending is all that it takes."""
    if not (found := re.search(r"mending (.*) would let it in$", reason)):
        return None
    addresses = re.split(", | and ", found[1])
    parts = [failure for failure in failed if failure.split()[1] in addresses]
    assert len(parts) == len(addresses)
    return parts


def fewest(pods, failed, running, request):
    def fits(mended):
        floor = Floor(pods, [f for f in failed if f not in mended], running)
        return any(map(floor.fits, floor.ways_to_admit(request)))

    sizes = range(len(failed) + 1)
    return next((n for n in sizes if any(map(fits, combinations(failed, n)))), None)


@pytest.mark.parametrize("seed", range(50))
def test_the_parts_that_a_refusal_names_are_enough_and_the_fewest(seed):
    random = Random(seed)
    pods, failed = damaged_fleet(random)
    machine = fleet(*pods, failed=failed)
    tenants = [
        tpuplan.make_request(f"s{n}", random.choice(["2x2x4", "2x4x4", "2x4x4", "4x4x4"]))
        for n in range(random.choice([0, 0, 1, 3]))
    ]
    plan = tpuplan.allocate(machine, tenants).plan
    for shape in random.sample(SHAPES, 5):
        count = random.choice([1, 1, 2, 3])
        request = tpuplan.make_request(
            "new",
            shape,
            count=count,
            min_count=random.choice([None, None, max(1, count - 1)]),
            resilient=random.random() < 0.6,
        )
        for refused in tpuplan.allocate(machine, [request], previous=plan).plan.unplaced:
            if re.search("never fit|even empty and whole", refused.reason):
                assert fewest(pods, [], [], request) is None
                continue
            parts = named_in(refused.reason, failed)
            assert (parts and len(parts)) == fewest(pods, failed, plan.slices, request), refused
            if parts:
                mended = fleet(*pods, failed=[f for f in failed if f not in parts])
                assert not tpuplan.allocate(mended, [request], previous=plan).plan.unplaced


def test_one_host_is_named_where_one_would_admit_a_small_slice():
    failed = [f"host east/c1/h{n}" for n in range(1, 17) if n not in (7, 12)]
    request = tpuplan.make_request("small", "2x2x2")
    (refused,) = tpuplan.allocate(fleet(pod(cubes=1), failed=failed), [request]).plan.unplaced
    assert named_in(refused.reason, failed) in (["host east/c1/h8"], ["host east/c1/h11"])


def test_a_cube_is_mended_to_be_the_spare_if_that_frees_the_others_most_cheaply():
    failed = ["host east/c1/h2", "host east/c1/h16", "cube east/c2", "host east/c3/h16"]
    request = tpuplan.make_request("halves", "2x4x4", count=3)
    machine = fleet(pod(cubes=3, spares=1), failed=failed)
    (refused,) = tpuplan.allocate(machine, [request]).plan.unplaced
    assert len(named_in(refused.reason, failed)) == 3
