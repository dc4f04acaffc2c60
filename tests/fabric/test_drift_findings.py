"""Whom a wrong circuit harms, and the least change that mends it."""

import shutil
from pathlib import Path

import pytest

from tests.support import allocate, ask, codes, pod, run, run_json, write, write_fleet

RING = [(5, 2, "tuned"), (2, 3, "tuned"), (3, 5, "tuned")]
ONE = [(4, 4, "tuned")]


def plan(*failed, **keys):
    """On a z switch, `ring` joins ports 5, 2 and 3, and `one` joins port 4 to itself."""
    write_fleet(pod(cubes=6, **keys), failed=failed)
    allocate(
        ask("ring", "4x4x12", cubes=["c5", "c2", "c3"]),
        ask("one", "4x4x4", cubes=["c4"]),
        ask("small", "2x2x1", cubes=["c6"]),
    )
    shutil.copytree("plan/switches", "live")


def drift_with(*circuits):
    Path("live/east/z12.yaml").unlink()
    rows = [f"{north}A {south}B {state}\n" for north, south, state in circuits]
    write("live/east/z12.txt", "".join(["a_side b_side b_side_status\n", *rows]))
    return run_json("drift fleet.yaml plan live", code=1)


def mend(found):
    (change,) = found["switches"]
    assert (change["pod"], change["switch"]) == ("east", "z12")
    return [[tuple(c.values()) for c in change[verb]] for verb in ("remove", "add")]


@pytest.mark.parametrize(
    ("north", "south", "harmed"),
    [(2, 9, ["ring"]), (9, 4, ["one"]), (3, 4, ["one", "ring"]), (6, 1, [])],
)
def test_an_extra_circuit_harms_the_slices_that_need_either_of_its_ports(north, south, harmed):
    plan()
    found = drift_with(*RING, *ONE, (north, south, "tuned"))
    assert found["findings"] == [
        {
            "pod": "east",
            "switch": "z12",
            "kind": "conflicting" if harmed else "stale",
            "north": north,
            "south": south,
            "slices": harmed,
            "state": None,
        }
    ]
    assert mend(found) == [[(north, south, "(none)")], []]


@pytest.mark.parametrize(("north", "south"), [(4, 9), (9, 4), (6, 4)])
def test_a_stale_circuit_harms_the_torus_whose_idle_fibre_it_reaches(north, south):
    plan("link east/c4/z12+")
    (finding,) = drift_with(*RING, (north, south, "tuned"))["findings"]
    assert (finding["kind"], finding["slices"]) == ("stale", ["one"])


@pytest.mark.parametrize(("south", "harmed"), [(131, ["one"]), (4, [])])
def test_a_stale_circuit_reaches_a_patched_fibre_on_its_new_port(south, harmed):
    plan("link east/c4/z12+", patches=[{"link": "c4/z12-", "port": 131}])
    (finding,) = drift_with(*RING, (9, south, "tuned"))["findings"]
    assert (finding["kind"], finding["slices"]) == ("stale", harmed)


@pytest.mark.parametrize(
    ("extra", "remove", "add"),
    [
        ((2, 9), [(2, 9, "(none)")], []),
        ((9, 3), [(9, 3, "(none)")], []),
        ((9, 2), [(2, 3, "ring"), (9, 2, "(none)")], [(2, 3, "ring")]),
    ],
)
def test_a_blocked_circuit_is_made_again_unless_a_conflict_explains_it(extra, remove, add):
    plan()
    found = drift_with(RING[0], (2, 3, "blocked"), RING[2], *ONE, (*extra, "tuned"))
    assert mend(found) == [remove, add]
    assert [f["state"] for f in found["findings"] if f["kind"] == "untuned"] == ["blocked"]


def test_a_circuit_that_is_still_tuning_holds_up_no_other_mend():
    plan()
    assert mend(drift_with((2, 3, "tuning"), RING[2], *ONE)) == [[], [(5, 2, "ring")]]


def test_failed_and_unread_switches_are_named_and_not_counted_as_compared():
    plan("switch east/y30")
    for switch in ("x01", "z20"):
        Path(f"live/east/{switch}.yaml").unlink()
    found = run_json("drift fleet.yaml plan live", code=1)
    assert (found["failed"], found["unknown"]) == (["east/y30"], ["east/x01", "east/z20"])
    assert "Compared 45 switches" in run("drift fleet.yaml plan live").stdout


def test_a_fleet_that_is_all_managed_has_no_switches_to_compare():
    write_fleet(pod("block-7", generation="tpu7x", managed="gke"))
    allocate(ask("a", "4x4x4"))
    Path("live").mkdir()
    refused = run_json("drift fleet.yaml plan live", code=1)
    assert codes(refused) == ["unsupported"] and "block-7" in refused["problems"][0]["message"]
