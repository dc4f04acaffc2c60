"""Switches that the fleet file lists as failed, against closed forms."""

from math import comb

import pytest

from tests.support import pod, run_json, write_fleet

HOST, SWITCH = 0.99, 0.995
CUBE = HOST**16
ALL_48_UP = SWITCH**48
# The chance that a pod's switches allow a torus, by how many are down today.
RESILIENT = [ALL_48_UP + 48 * (1 - SWITCH) * SWITCH**47, SWITCH**47, 0]
STRICT = [ALL_48_UP, 0, 0]


def write_two_pods(east_down, west_down):
    failed = [f"switch east/{name}" for name in ["y21", "x03"][:east_down]]
    failed += [f"switch west/{name}" for name in ["z10", "z33"][:west_down]]
    write_fleet(pod("east", 5), pod("west", 3, "v5p"), failed=failed)


def row(flags):
    (only,) = run_json("goodput fleet.yaml", flags)["rows"]
    return only


def mean_pairs(cubes):
    return sum(
        up // 2 * comb(cubes, up) * CUBE**up * (1 - CUBE) ** (cubes - up) for up in range(cubes + 1)
    )


def no_pair(cubes):
    return (1 - CUBE) ** cubes + cubes * CUBE * (1 - CUBE) ** (cubes - 1)


@pytest.mark.parametrize(("east", "west"), [(1, 0), (0, 1), (2, 0), (1, 2), (2, 2)])
@pytest.mark.parametrize("repaired", [False, True])
def test_a_failed_switch_uses_up_its_own_pods_tolerance_until_it_is_repaired(east, west, repaired):
    write_two_pods(east, west)
    found = row(
        f"--slice-chips 128 --host-availability {HOST} --switch-availability {SWITCH}"
        + " --repaired" * repaired
    )
    for key, chances in (("ocs", RESILIENT), ("ocs_strict", STRICT)):
        in_east, in_west = (chances[0 if repaired else down] for down in (east, west))
        slices = in_east * mean_pairs(5) + in_west * mean_pairs(3)
        none = (1 - in_east * (1 - no_pair(5))) * (1 - in_west * (1 - no_pair(3)))
        assert found[key]["expected"] == pytest.approx(slices * 2 / 8)
        assert found[key]["availability"] == pytest.approx(1 - none)
    assert found["static"]["expected"] == pytest.approx(3 * CUBE**2 * 2 / 8)


@pytest.mark.parametrize(
    ("east", "west", "resilient", "strict"),
    [(1, 0, 8, 3), (0, 1, 8, 5), (2, 0, 3, 3), (1, 2, 5, 0)],
)
def test_failed_switches_count_when_nothing_else_can_fail(east, west, resilient, strict):
    write_two_pods(east, west)
    found = row("--slice-chips 64 --host-availability 1")
    shares = [found[key]["goodput"] for key in ("ocs", "ocs_strict", "static")]
    assert shares == [resilient / 8, strict / 8, 1]


def test_slices_inside_a_cube_need_no_switch():
    write_two_pods(2, 1)
    found = row(f"--slice-chips 16 --host-availability {HOST}")
    assert found["ocs"]["expected"] == pytest.approx(HOST**4)
