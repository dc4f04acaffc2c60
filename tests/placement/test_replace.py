"""A request that changes while its slice runs, and gangs that change their size."""

import pytest

from tests.support import allocate, ask, by_name, codes, pod, snapshot, tables, write_fleet


def where(document):
    return {placed["name"]: " ".join(placed["cubes"]) for placed in document["slices"]}


def names(document, key):
    return list(by_name(document[key]))


@pytest.fixture
def running():
    write_fleet(pod(cubes=6))
    allocate(ask("a", "4x4x8", cubes=["c4", "c2"]))


@pytest.mark.parametrize(
    ("keys", "difference"),
    [
        ({"shape": "4x4x12"}, "runs as 4x4x8 regular and is now requested as 4x4x12 regular"),
        ({"wiring": "twisted"}, "runs as 4x4x8 regular and is now requested as 4x4x8 twisted"),
        ({"count": 2}, "runs as 4x4x8 regular and is now requested as 2 x 4x4x8 regular"),
        ({"cubes": ["c2", "c4"]}, "runs on c4 c2 and its `cubes` now say c2 c4"),
    ],
)
def test_a_changed_request_exits_3_and_fails_a_check(running, keys, difference):
    changed, before = ask("a", "4x4x8") | keys, snapshot()
    answer, why = (
        allocate(changed, code=3),
        f"a {difference}; it stays as it is until you pass --replace a",
    )
    assert [note["message"] for note in answer["notes"]] == [why]
    assert allocate(changed, flags="--check", code=1)["unmet"] == [{"name": "a", "reason": why}]
    allocate(changed, flags="--check --strict", code=1)
    assert codes(allocate(changed, ask("b", "2x2x1"), flags="--strict", code=1)) == [
        "changed-request"
    ]
    assert snapshot() == before
    assert allocate(changed, ask("b", "2x2x1"), code=3)["written"]
    assert not allocate(changed, flags="--replace a")["unmet"]
    allocate(changed, flags="--check")


@pytest.mark.parametrize(
    ("keys", "cubes"),
    [
        ({"shape": "4x4x4"}, "c4"),
        ({"shape": "2x2x2"}, "c2"),
        ({"shape": "4x4x12"}, "c4 c2 c1"),
        ({"wiring": "twisted"}, "c4 c2"),
        ({"cubes": ["c2", "c4"]}, "c2 c4"),
    ],
)
def test_a_replacement_keeps_its_own_cubes(running, keys, cubes):
    result = allocate(ask("a", "4x4x8") | keys, flags="--replace a")
    assert where(result) == {"a": cubes}
    assert names(result, "stops") == names(result, "restarts") == ["a"]


def test_a_replacement_that_does_not_fit_leaves_the_old_slice_and_does_not_wait(running):
    before = tables()
    result = allocate(ask("a", "8x8x8"), flags="--replace a", code=3)
    assert result["unplaced"][0]["reason"].startswith("the old slice runs on")
    assert (where(result), result["stops"], tables()) == ({"a": "c4 c2"}, [], before)
    write_fleet(pod(cubes=8))
    assert where(allocate(flags="--queue")) == {"a": "c4 c2"}


def test_a_pinned_slice_that_a_repair_moved_has_not_changed(running):
    write_fleet(pod(cubes=6), failed=["cube east/c4"])
    allocate()
    allocate(ask("a", "4x4x8", cubes=["c4", "c2"]), flags="--check --strict")


def test_replacing_needs_a_request_and_leaves_an_unchanged_one(running):
    assert codes(allocate(flags="--replace a", code=2)) == ["usage"]
    assert codes(allocate(flags="--replace b", code=1)) == ["unknown-slice"]
    assert not allocate(ask("a", "4x4x8", cubes=["c4", "c2"]), flags="--replace a")["written"]


def test_two_slices_can_trade_cubes():
    write_fleet(pod(cubes=2))
    allocate(ask("a", "4x4x4"), ask("b", "4x4x4"))
    traded = ask("a", "4x4x4", cubes=["c2"]), ask("b", "4x4x4", cubes=["c1"])
    assert where(allocate(*traded, flags="--replace a --replace b")) == {"a": "c2", "b": "c1"}


def test_a_new_count_restarts_no_member_that_stays():
    write_fleet(pod())
    allocate(ask("g", "4x4x4", count=2))
    grown = allocate(ask("g", "4x4x4", count=4), flags="--replace g --max-stops 0")
    assert where(grown) == {"g/1": "c1", "g/2": "c2", "g/3": "c3", "g/4": "c4"}
    shrunk = allocate(ask("g", "4x4x4", count=2), flags="--replace g")
    assert where(shrunk) == {"g/1": "c1", "g/2": "c2"}
    assert (grown["restarts"], names(shrunk, "stops")) == ([], ["g/3", "g/4"])


def test_a_lone_slice_that_grows_into_a_gang_keeps_its_name(running):
    result = allocate(ask("a", "4x4x8", count=2), flags="--replace a --no-restarts")
    assert where(result) == {"a": "c4 c2", "a/2": "c1 c3"}


def test_a_gang_with_a_least_count_starts_with_what_fits_and_grows_when_asked_again():
    gang = ask("g", "4x4x4", count=4, min_count=2)
    write_fleet(pod(cubes=1))
    assert allocate(gang, code=3)["slices"] == []
    write_fleet(pod(cubes=2))
    assert names(allocate(gang), "slices") == ["g/1", "g/2"]
    write_fleet(pod(cubes=3))
    assert not allocate()["written"]
    assert len(allocate(gang, flags="--no-restarts")["slices"]) == 3
    write_fleet(pod(cubes=5))
    assert len(allocate(flags="--queue --no-restarts")["slices"]) == 4
    evicting = allocate(flags="--slice u=4x4x16 --priority 1 --preempt", code=3)
    assert names(evicting, "stops") == ["g/1", "g/2", "g/3", "g/4"]


def test_a_gang_stays_in_one_zone():
    write_fleet(pod("a", 2, zone="one"), pod("b", 1, zone="two"), pod("c", 2, zone="two"))
    allocate(ask("g", "4x4x4", count=4), flags="--dry-run", code=3)
    allocate(ask("g", "4x4x4", count=3, zone="one"), flags="--dry-run", code=3)
    assert {s["pod"] for s in allocate(ask("g", "4x4x4", count=3))["slices"]} == {"b", "c"}


def test_gangs_take_the_fewest_pods():
    write_fleet(pod("a", 2), pod("b", 3))
    result = allocate(ask("three", "4x4x4", count=3), ask("two", "4x4x4", count=2))
    assert [placed["pod"] for placed in result["slices"]] == ["b", "b", "b", "a", "a"]
