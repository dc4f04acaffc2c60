"""Who is repaired first, and what a repair or a move may not do."""

from itertools import permutations

import pytest

from tests.support import allocate, ask, by_name, cubes, pod, write_fleet


def pinned(name, shape, *on, **keys):
    return ask(name, shape, pods=["east"], cubes=list(on), **keys)


def places(result):
    return {placed["name"]: (placed["pod"], placed["cubes"]) for placed in result["slices"]}


def restarted(result):
    return list(by_name(result["restarts"]))


def three_slices(priorities):
    return [
        pinned("a", "4x4x8", "c2", "c1", priority=priorities[0]),
        pinned("b", "4x4x12", "c3", "c5", "c4", priority=priorities[1]),
        pinned("c", "4x4x4", "c6", priority=priorities[2]),
    ]


@pytest.mark.parametrize("priorities", list(permutations([0, 3, 7])), ids=str)
@pytest.mark.parametrize("spares", [1, 2])
def test_scarce_spares_go_to_the_highest_priorities_whatever_the_names_and_sizes(
    priorities, spares
):
    write_fleet(pod(cubes=6 + spares))
    allocate(*three_slices(priorities))
    write_fleet(
        pod(cubes=6 + spares), failed=["cube east/c1", "host east/c5/h3", "chip east/c6/1.2.3"]
    )
    result = allocate(flags="--no-salvage", code=4)
    states = {placed["request"]["priority"]: placed["state"] for placed in result["slices"]}
    assert states == {7: "ok", 3: "ok" if spares == 2 else "broken", 0: "broken"}


@pytest.mark.parametrize(
    ("priorities", "first"), [((7, 0, 3), "a"), ((0, 7, 3), "b"), ((3, 0, 7), "c")], ids=str
)
def test_the_highest_priority_is_the_first_to_leave_a_draining_cube(priorities, first):
    write_fleet(pod(cubes=7))
    allocate(*three_slices(priorities))
    write_fleet(pod(cubes=cubes(7, **{c: {"state": "draining"} for c in ("c1", "c5", "c6")})))
    result = allocate()
    assert restarted(result) == [first]
    assert "c7" in places(result)[first][1]


@pytest.mark.parametrize(("cordoned", "moves"), [("c5", True), ("c2", False), ("c1", False)])
def test_a_slice_with_a_cordoned_cube_is_not_moved_for_a_newcomer(cordoned, moves):
    write_fleet(pod("east", 5), pod("west", 2, state="installing"))
    assert places(allocate(ask("tenant", "4x4x8"))) == {"tenant": ("east", ["c1", "c2"])}
    write_fleet(pod("east", cubes(5, **{cordoned: {"state": "cordoned"}})), pod("west", 2))
    result = allocate(ask("big", "4x4x16"), flags="--max-moves 3", code=0 if moves else 3)
    assert places(result)["tenant"] == ("west" if moves else "east", ["c1", "c2"])
    assert restarted(result) == ["tenant"] * moves


@pytest.mark.parametrize(("state", "moves"), [("ready", True), ("cordoned", False)])
def test_a_slice_with_a_cordoned_cube_is_not_moved_for_a_repair(state, moves):
    write_fleet(pod("east", 5), pod("west", 2, state="installing"))
    allocate(pinned("vital", "4x4x12", "c5", "c3", "c4", priority=9), ask("tenant", "4x4x8"))
    write_fleet(pod("east", cubes(5, c2={"state": state})), pod("west", 2), failed=["cube east/c3"])
    result = allocate(flags="--max-moves 3", code=0 if moves else 4)
    assert places(result)["tenant"] == ("west" if moves else "east", ["c1", "c2"])
    assert restarted(result) == ["tenant", "vital"] * moves


def start_in_east(count):
    """Two tori fill c1 to c4, as a gang or apart. Neither names a pod or a generation."""
    write_fleet(pod("east", 5))
    slices = [ask("g", "4x4x8", count=2)] if count == 2 else [ask(n, "4x4x8") for n in "gh"]
    before = places(allocate(*slices))
    assert sorted(cube for _, held in before.values() for cube in held) == ["c1", "c2", "c3", "c4"]


def pods_used(result, *but):
    return sorted(home for name, (home, _) in places(result).items() if name not in but)


WHO_MAY_GO_WEST = pytest.mark.parametrize(
    ("count", "west", "goes"), [(2, "v4", True), (2, "v5p", False), (1, "v5p", True)]
)


@WHO_MAY_GO_WEST
def test_a_repair_takes_a_lone_slice_to_another_generation_but_no_member_of_a_gang(
    count, west, goes
):
    start_in_east(count)
    write_fleet(pod("east", 5), pod("west", 3, west), failed=["cube east/c4", "cube east/c5"])
    result = allocate(code=0 if goes else 4)
    assert pods_used(result) == ["east", "west" if goes else "east"]


@WHO_MAY_GO_WEST
def test_a_repair_by_eviction_keeps_a_gang_to_its_generation(count, west, goes):
    start_in_east(count)
    write_fleet(pod("east", 5), pod("west", 3, west))
    allocate(ask("filler", "4x4x12", priority=-1))
    write_fleet(pod("east", 5), pod("west", 3, west), failed=["cube east/c4", "cube east/c5"])
    result = allocate(flags="--preempt", code=3 if goes else 4)
    assert pods_used(result, "filler") == ["east", "west" if goes else "east"]
    assert ("filler" in places(result)) != goes


@WHO_MAY_GO_WEST
def test_a_drain_keeps_a_gang_to_its_generation(count, west, goes):
    start_in_east(count)
    draining = {name: {"state": "draining"} for name in ("c4", "c5")}
    write_fleet(pod("east", cubes(5, **draining)), pod("west", 3, west))
    assert pods_used(allocate()) == ["east", "west" if goes else "east"]


@WHO_MAY_GO_WEST
def test_a_move_to_make_room_keeps_a_gang_to_its_generation(count, west, goes):
    start_in_east(count)
    write_fleet(pod("east", 5), pod("west", 2, west))
    result = allocate(ask("big", "4x4x12"), flags="--max-moves 2", code=0 if goes else 3)
    assert pods_used(result, "big") == ["east", "west" if goes else "east"]
