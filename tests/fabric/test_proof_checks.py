"""Each check of the proof, reached with no reader or digest to find the fault first."""

from dataclasses import replace

import pytest

import tpuplan
from tests.support import ask, cubes, fleet, pod, write_requests


def planned(inventory, *slices):
    requests = tpuplan.load_requests(write_requests(*slices), inventory)
    plan = replace(tpuplan.allocate(inventory, requests).plan, pods=(), digest=None)
    assert not plan.unplaced and not faults(inventory, plan)
    return plan


def pinned(name, shape, *on, **keys):
    return ask(name, shape, pods=["east"], cubes=list(on), **keys)


def edited(plan, name, **changes):
    slices = tuple(replace(s, **changes) if s.name == name else s for s in plan.slices)
    return replace(plan, slices=slices)


def faults(inventory, plan):
    verdict = tpuplan.verify(inventory, plan)
    assert verdict.ok == (not verdict.problems)
    return [(problem.code, problem.slice) for problem in verdict.problems]


@pytest.mark.parametrize(
    ("cube", "origin", "expected"),
    [
        ("c2", (0, 2, 0), [("chip-twice", "small")]),
        ("c2", (0, 2, 3), [("chip-twice", "small")]),
        ("c2", (0, 0, 3), []),
        ("c2", (2, 2, 0), []),
        ("c4", (2, 0, 1), [("chip-twice", "small")]),
    ],
)
def test_a_block_may_share_a_cube_but_no_chip(cube, origin, expected):
    east = fleet(pod(cubes=5))
    plan = planned(
        east,
        pinned("column", "2x2x4", "c2", origin=[0, 2, 0]),
        pinned("ring", "4x4x12", "c5", "c4", "c1"),
        pinned("small", "2x2x1", "c3", origin=[0, 0, 0]),
    )
    assert faults(east, edited(plan, "small", cubes=(cube,), origin=origin)) == expected


def test_two_tori_of_a_managed_pod_cannot_share_a_cube():
    managed = fleet(pod(cubes=5, generation="tpu7x", managed="gke"))
    plan = planned(
        managed, pinned("long", "4x4x12", "c4", "c1", "c2"), pinned("short", "4x4x8", "c5", "c3")
    )
    assert faults(managed, edited(plan, "short", cubes=("c5", "c1"))) == [("chip-twice", "short")]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"c4": {"held_by": "stranger"}}, [("chip-twice", "ring")]),
        ({"c2": {"held_by": "stranger"}}, [("chip-twice", "small")]),
        ({"c4": {"held_by": "RING"}}, []),
        ({"c3": {"held_by": "stranger"}}, []),
        ({"c1": {"state": "installing"}}, [("failed-part", "ring")]),
        ({"c2": {"state": "installing"}}, [("failed-part", "small")]),
        ({"c3": {"state": "installing"}}, []),
        ({"c4": {"state": "cordoned"}, "c2": {"state": "draining"}}, []),
    ],
    ids=str,
)
def test_a_used_cube_must_be_in_service_and_held_by_nobody_else(changes, expected):
    plan = planned(
        fleet(pod(cubes=5)),
        pinned("ring", "4x4x12", "c5", "c4", "c1"),
        pinned("small", "2x2x2", "c2", origin=[2, 0, 2]),
    )
    assert faults(fleet(pod(cubes=cubes(5, **changes))), plan) == expected


def test_a_pod_that_is_being_installed_runs_nothing():
    plan = planned(
        fleet(pod("east", 2), pod("west", 3)),
        ask("near", "4x4x8", pods=["east"]),
        ask("far", "4x4x4", pods=["west"]),
    )
    later = fleet(pod("east", 2), pod("west", 3, state="installing"))
    assert faults(later, plan) == [("failed-part", "far")]


def test_a_slice_must_be_on_the_generation_that_it_asked_for():
    plan = planned(
        fleet(pod(cubes=4)), ask("any", "4x4x4"), ask("choosy", "4x4x12", generation="v4")
    )
    assert faults(fleet(pod(cubes=4, generation="v5p")), plan) == [("wrong-pod", "choosy")]


@pytest.mark.parametrize(
    ("generations", "expected"),
    [
        (("v5p", "v4", "v4"), [("bad-gang", "gang/1")]),
        (("v4", "v5p", "v4"), [("bad-gang", "gang/1")]),
        (("v4", "v4", "v5p"), [("bad-gang", "gang/1")]),
        (("v5p", "v5p", "v5p"), []),
    ],
    ids=str,
)
def test_a_gang_is_of_one_generation(generations, expected):
    def three_pods(generations):
        return fleet(*map(pod, "abc", (2, 3, 2), generations))

    plan = planned(three_pods(["v4"] * 3), ask("alone", "4x4x4"), ask("gang", "4x4x8", count=3))
    assert faults(three_pods(generations), plan) == expected


def switch_faults(inventory, plan):
    problems = tpuplan.verify(inventory, plan).problems
    return sorted((p.code, p.switch, p.port, p.slice) for p in problems)


def ring_and_one_cube(*patches):
    east = fleet(pod(cubes=5, patches=[{"link": link, "port": 131} for link in patches]))
    return east, planned(
        east, pinned("ring", "4x4x12", "c5", "c4", "c1"), pinned("one", "4x4x4", "c2")
    )


@pytest.mark.parametrize("switch", ["z00", "z12", "z33"])
@pytest.mark.parametrize(("side", "north"), [("+", 4), ("-", 5)])
def test_a_program_that_ignores_a_patch_fails_although_its_neighbours_are_alike(
    switch, side, north
):
    _, plan = ring_and_one_cube()
    patched, _ = ring_and_one_cube(f"c4/{switch}{side}")
    assert switch_faults(patched, plan) == [
        ("missing-circuit", switch, "N131" if side == "+" else "N5", "ring"),
        ("stray-circuit", switch, f"N{north}", "ring"),
    ]


@pytest.mark.parametrize("patches", [["c4/z12+"], ["c4/z12+", "c3/z13-"]], ids=str)
def test_a_patched_program_is_wrong_on_the_next_switch(patches):
    east, plan = ring_and_one_cube(*patches)
    programs = {"east": {**plan.programs["east"], "z13": plan.programs["east"]["z12"]}}
    assert switch_faults(east, replace(plan, programs=programs)) == [
        ("missing-circuit", "z13", "N4", "ring"),
        ("stray-circuit", "z13", "N131", "ring"),
    ]


def test_a_gang_has_all_its_members():
    east = fleet(pod())
    plan = tpuplan.allocate(east, [tpuplan.make_request("g", "2x2x1", count=3)]).plan
    short = replace(plan, slices=plan.slices[1:], pods=(), digest=None)
    assert [problem.code for problem in tpuplan.verify(east, short).problems] == ["bad-gang"]
