"""Where a repair or a healing takes a slice, and when it leaves the slice alone."""

import pytest

import tpuplan
from tests.support import allocate, ask, by_name, cubes, pod, write_fleet

Z_SWITCHES = [f"z{u}{v}" for u in range(4) for v in range(4)]


def start(count=2, **terms):
    """`a` runs on c2 and c1 of east, and may go to any pod."""
    write_fleet(pod(cubes=count))
    allocate(ask("a", "4x4x8", cubes=["c2", "c1"], **terms))


def where(result, name="a"):
    placed = by_name(result["slices"])[name]
    return placed["pod"], placed["cubes"], placed["state"]


def notes(result):
    return [(note["code"], note["slice"]) for note in result["notes"]]


def cause(result):
    (restart,) = result["restarts"]
    assert "None" not in restart["cause"]
    return restart["cause"]


@pytest.mark.parametrize(
    ("resilient", "expected"),
    [(True, ("east", ["c2", "c3"], "degraded")), (False, ("east", ["c2", None], "broken"))],
)
def test_only_a_resilient_slice_takes_a_degraded_spare(resilient, expected):
    start(resilient=resilient)
    write_fleet(pod(cubes=3), failed=["cube east/c1", "link east/c3/y21-"])
    assert where(allocate(code=0 if resilient else 4)) == expected


@pytest.mark.parametrize(
    ("failed", "state"), [([], "ok"), (["link west/c2/y21-"], "degraded")], ids=["ok", "degraded"]
)
def test_a_whole_move_may_take_another_pods_spares(failed, state):
    start()
    write_fleet(pod(cubes=2), pod("west", 2, spares=1), failed=["cube east/c1", *failed])
    result = allocate()
    assert where(result) == ("west", ["c1", "c2"], state)
    assert "east/c1" in cause(result) and "west" in cause(result)


@pytest.mark.parametrize(
    ("others", "failed", "home"),
    [
        ([pod("big", 5), pod("snug", 3), pod("tiny", 1)], [], "snug"),
        ([pod("new", 2, "v5p"), pod("same", 4)], [], "same"),
        ([pod("flawed", 2), pod("sound", 4, spares=3)], ["link flawed/c1/x00+"], "sound"),
    ],
    ids=["the tightest", "its own generation", "healthy"],
)
def test_a_whole_move_picks_its_pod(others, failed, home):
    start()
    write_fleet(pod(cubes=2), *others, failed=["cube east/c1", *failed])
    assert where(allocate()) == (home, ["c1", "c2"], "ok")


def test_healing_takes_no_degraded_cube_here_or_elsewhere():
    start()
    failed = ["link east/c1/x00+", "link east/c3/y21-", "link west/c2/z03+"]
    write_fleet(pod(cubes=3), pod("west", 2), failed=failed)
    result = allocate(flags="--heal a")
    assert where(result) == ("east", ["c2", "c1"], "degraded")
    assert (result["restarts"], notes(result)) == ([], [("stays", "a")])
    assert "east/c1" in result["notes"][0]["message"]


def test_only_a_torus_that_is_told_to_heal_leaves_a_pod_with_a_dead_switch():
    start(4)
    allocate(flags="--slice m=2x2x1")
    write_fleet(pod(), pod("west", 3), failed=["switch east/y21"])
    assert where(allocate()) == ("east", ["c2", "c1"], "degraded")
    result = allocate(flags="--heal a --heal m")
    assert (where(result), where(result, "m")[0]) == (("west", ["c1", "c2"], "ok"), "east")
    assert "east/y21" in cause(result)


@pytest.mark.parametrize("flags", ["", "--heal a"])
def test_a_slice_that_cannot_escape_a_dead_switch_still_leaves_a_draining_cube(flags):
    start()
    write_fleet(pod(cubes=cubes(3, c1={"state": "draining"})), failed=["switch east/y21"])
    result = allocate(flags=flags)
    assert where(result) == ("east", ["c2", "c3"], "degraded")
    assert "east/c1" in cause(result) and "c3" in cause(result)
    assert notes(result) == [("stays", "a")] * bool(flags)


def test_a_slice_that_links_cut_in_two_swaps_the_cube_that_has_them():
    start()
    failed = [f"link east/c1/{switch}{side}" for switch in Z_SWITCHES for side in "+-"]
    write_fleet(pod(cubes=3), failed=failed)
    result = allocate()
    assert where(result) == ("east", ["c2", "c3"], "ok") and "east/c1/z" in cause(result)


def test_a_slice_that_switches_cut_in_two_wastes_no_spare():
    start()
    failed = ["link east/c1/x00+", "link east/c1/y00+", *(f"switch east/{s}" for s in Z_SWITCHES)]
    write_fleet(pod(cubes=3), failed=failed)
    result = allocate(code=4)
    assert (where(result), notes(result)) == (("east", ["c2", "c1"], "broken"), [("broken", "a")])


def test_a_slice_that_waited_broken_restarts_on_the_cube_that_arrives():
    start()
    write_fleet(pod(cubes=2), failed=["cube east/c2"])
    allocate(code=4)
    write_fleet(pod(cubes=3), failed=["cube east/c2"])
    result = allocate()
    assert where(result) == ("east", ["c3", "c1"], "ok") and "c3" in cause(result)


@pytest.mark.parametrize("change", [{"state": "installing"}, {"held_by": "stranger"}], ids=str)
def test_a_cube_that_is_taken_away_is_replaced_and_named(change):
    start()
    write_fleet(pod(cubes=cubes(3, c2=change)))
    result = allocate()
    assert where(result) == ("east", ["c3", "c1"], "ok") and "east/c2" in cause(result)


@pytest.mark.parametrize(
    ("rival", "winner"),
    [
        (ask("z", "4x4x12", cubes=["c3", "c4", "c5"]), "z"),
        (ask("z", "4x4x8", cubes=["c3", "c4"], resilient=False), "z"),
        (ask("z", "4x4x8", cubes=["c3", "c4"]), "a"),
    ],
    ids=["the larger", "the strict", "the first by name"],
)
def test_among_equal_priorities_the_last_spare_goes_to(rival, winner):
    count = 3 + len(rival["cubes"])
    start(count)
    allocate(rival)
    write_fleet(pod(cubes=count), failed=["cube east/c1", "cube east/c4"])
    assert list(by_name(allocate(code=4)["restarts"])) == [winner]


@pytest.mark.parametrize("state", ["installing", "draining"])
def test_one_run_moves_every_slice_that_has_to_go(state):
    start(5)
    allocate(ask("b", "4x4x12"))
    write_fleet(pod(cubes=5, state=state), pod("west", 5))
    result = allocate()
    assert where(result, "b") == ("west", ["c1", "c2", "c3"], "ok")
    assert where(result, "a") == ("west", ["c4", "c5"], "ok")


def test_a_drain_that_sync_holds_back_is_not_said_to_lack_cubes():
    start()
    write_fleet(pod(cubes=cubes(3, c1={"state": "draining"})))
    fleet, running = tpuplan.load_fleet("fleet.yaml"), tpuplan.load_plan("plan")
    held_back = tpuplan.allocate(
        fleet,
        previous=running,
        options=tpuplan.Options(spared=frozenset(s.name for s in running.slices)),
    )
    (drain,) = held_back.blocked_drains
    assert drain.reason == "it stands there until `allocate` can move it"
