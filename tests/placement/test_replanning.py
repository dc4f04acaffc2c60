from pathlib import Path

import pytest

from tests.support import (
    allocate,
    ask,
    by_name,
    codes,
    cubes,
    pod,
    read,
    run,
    run_json,
    snapshot,
    tables,
    write,
    write_fleet,
)

A, B = ask("a", "4x4x8"), ask("b", "4x4x4")


def restarts(result):
    return [restart["name"] for restart in result["restarts"]]


def notes(result):
    return " ".join(note["message"] for note in result["notes"])


def test_a_run_that_changes_nothing_writes_nothing():
    write_fleet(pod())
    allocate(A, ask("huge", "8x8x8"), code=3)
    before = snapshot()
    assert not allocate(A, ask("huge", "8x8x8"), flags="--check", code=3)["changed"]
    allocate()
    allocate(A, B, flags="--check", code=1)
    allocate(A, B, flags="--dry-run")
    assert restarts(allocate(flags="--fail east/c1/h1")) == ["a"]
    assert snapshot() == before


def test_a_refused_request_keeps_the_pending_changes():
    write_fleet(pod())
    allocate(A)
    before = snapshot()["changes.yaml"]
    allocate(flags="--slice huge=8x8x8", code=3)
    assert snapshot()["changes.yaml"] == before
    run_json("verify fleet.yaml plan")


def test_a_repair_swaps_one_cube_and_at_most_96_circuits():
    write_fleet(pod(cubes=10, spares=1))
    allocate(ask("big", "8x8x8"), B)
    write_fleet(pod(cubes=10, spares=1), failed=["host east/c3/h5"])
    result = allocate(ask("late", "4x4x4", priority=9), code=3)
    assert by_name(result["slices"])["big"]["cubes"] == [
        "c1",
        "c2",
        "c10",
        "c4",
        "c5",
        "c6",
        "c7",
        "c8",
    ]
    removed = [c for change in read("plan/changes.yaml")["switches"] for c in change["remove"]]
    assert (len(removed), {c["slice"] for c in removed}) == (96, {"big"})
    assert "east/c3/h5" in result["restarts"][0]["cause"]


def test_with_no_spare_a_slice_moves_whole_or_waits_broken():
    write_fleet(pod(cubes=2))
    allocate(A)
    write_fleet(pod(cubes=2), failed=["cube east/c1"])
    broken = allocate(ask("small", "2x2x1"), code=4)["slices"][0]
    assert (broken["cubes"], broken["state"]) == ([None, "c2"], "broken")
    assert codes(run_json("verify fleet.yaml plan")) == ["broken-slice"]
    write_fleet(pod(cubes=2))
    assert allocate(flags="--dry-run")["slices"][0]["cubes"] == ["c1", "c2"]
    write_fleet(pod(cubes=2), pod("west", 2), failed=["cube east/c1"])
    assert allocate()["slices"][0]["pod"] == "west"


def test_new_requests_leave_the_cubes_that_a_repair_is_gathering():
    write_fleet(pod(cubes=3))
    allocate(A)
    write_fleet(pod(cubes=3), failed=["cube east/c1", "cube east/c2"])
    assert "1 kept for repairs" in allocate(B, code=4)["unplaced"][0]["reason"]


@pytest.mark.parametrize(
    ("count", "state", "now"), [(2, "draining", "c1"), (3, "draining", "c3"), (3, "cordoned", "c1")]
)
def test_draining_moves_when_it_can_and_cordoned_stays(count, state, now):
    write_fleet(pod(cubes=count))
    allocate(A)
    write_fleet(pod(cubes=cubes(count, c1={"state": state})))
    assert allocate()["slices"][0]["cubes"] == [now, "c2"]


def test_a_sub_cube_slice_moves_only_if_its_own_chips_fail():
    write_fleet(pod(cubes=1))
    allocate(ask("x", "2x2x1"), ask("y", "2x2x1"))
    write_fleet(pod(cubes=1), failed=["host east/c1/h1"])
    assert restarts(allocate()) == ["x"]
    write_fleet(pod(cubes=1), failed=["cube east/c1"])
    assert [s["cubes"] for s in allocate(code=4)["slices"]] == [[None], [None]]


def test_a_lost_link_degrades_a_resilient_slice_until_healed_and_moves_a_strict_one():
    write_fleet(pod(cubes=5))
    allocate(A, ask("strict", "4x4x4", resilient=False))
    write_fleet(
        pod(cubes=5), failed=["link east/c1/x00+", "link east/c1/y00+", "link east/c3/x00-"]
    )
    result = allocate()
    assert (restarts(result), result["slices"][0]["state"]) == (["strict"], "degraded")
    healed = allocate(flags="--heal a")
    assert (restarts(healed), healed["slices"][0]["state"]) == (["a"], "ok")


def test_a_lost_switch_leaves_slices_in_place_and_its_circuits_return():
    write_fleet(pod(), pod("west"))
    allocate(ask("a", "4x4x8", pods=["east"]), ask("strict", "4x4x4", resilient=False))
    before = tables()
    write_fleet(pod(), pod("west"), failed=["switch east/z00"])
    assert [s["state"] for s in allocate(code=4)["slices"]] == ["degraded", "broken"]
    write_fleet(pod(), pod("west"))
    assert restarts(allocate()) == ["strict"]
    assert tables() == before


def test_a_resilient_slice_breaks_when_it_is_cut_in_two():
    write_fleet(pod())
    allocate(A)
    switches = [f"switch east/z{u}{v}" for u in range(4) for v in range(4)]
    write_fleet(pod(), failed=switches[1:])
    allocate()
    write_fleet(pod(), failed=switches)
    allocate(code=4)


def test_nothing_is_freed_without_being_asked():
    write_fleet(pod())
    allocate(A, B, flags="--slice c=2x2x1")
    assert "b is not in the requests" in notes(allocate(A))
    assert codes(allocate(A, flags="--release a", code=1)) == ["still-requested"]
    assert run("allocate fleet.yaml --prune").exit_code == 2
    assert list(by_name(allocate(A, flags="--prune")["slices"])) == ["a", "c"]
    assert list(by_name(allocate(flags="--release A")["slices"])) == ["c"]


def test_a_changed_request_stays_and_blocks_no_repair():
    write_fleet(pod())
    allocate(A)
    write_fleet(pod(), failed=["cube east/c1"])
    result = allocate(ask("a", "4x4x8", wiring="twisted"), code=3)
    assert (result["slices"][0]["wiring"], restarts(result)) == ("regular", ["a"])
    assert "--replace a" in notes(result)


def test_preemption_for_a_repair_and_no_restarts():
    write_fleet(pod(cubes=3))
    allocate(ask("a", "4x4x8", priority=1), ask("x", "2x2x1"), ask("y", "2x2x2"))
    write_fleet(pod(cubes=3), failed=["host east/c2/h1"])
    before = snapshot()
    assert set(codes(allocate(flags="--preempt --no-restarts", code=1))) == {"needs-restart"}
    assert snapshot() == before
    result = allocate(flags="--preempt")  # the evicted slices find room in the broken cube
    assert restarts(result) == ["a", "x", "y"]
    assert by_name(result["slices"])["x"]["cubes"] == ["c2"]


def test_the_fewest_moves_that_admit_more():
    write_fleet(pod(), pod("west"))
    allocate(
        ask("p", "4x4x4", cubes=["east/c1"]),
        ask("q", "4x4x4", cubes=["east/c2"]),
        ask("r", "4x4x8", cubes=["west/c1", "west/c2"]),
    )
    allocate(flags="--slice big=4x8x8", code=3)
    assert restarts(allocate(flags="--slice big=4x8x8 --max-moves 5")) == ["r"]
    assert not restarts(allocate(flags="--slice more=4x4x4 --max-moves 5", code=3))


def test_moving_a_small_slice_frees_its_cube():
    write_fleet(pod(cubes=2))
    allocate(ask("x", "2x2x1", cubes=["c1"]), ask("y", "2x4x4", cubes=["c2"]))
    assert restarts(allocate(flags="--slice t=4x4x4 --max-moves 1")) == ["x"]


def test_a_first_plan_says_so_with_the_full_path():
    write_fleet(pod())
    assert codes(allocate(A, flags="--require-plan", code=1)) == ["no-plan"]
    assert not Path("plan").exists()
    assert str(Path("plan").resolve()) in run("allocate fleet.yaml requests.yaml").stderr


def test_fleet_edits_are_followed_or_refused_by_name():
    write_fleet(pod())
    allocate(A)
    write_fleet(pod(cubes=cubes(4)[1:]))
    assert "east/c1 is not in the fleet" in allocate(code=1)["problems"][0]["message"]
    write_fleet(pod("west"))
    assert "pod east is not in the fleet" in allocate(code=1)["problems"][0]["message"]
    write_fleet(pod(cubes=cubes(4, c1={"name": "rack"})))
    renamed = allocate()
    assert (renamed["slices"][0]["cubes"], renamed["circuit_changes"]["added"]) == (
        ["rack", "c2"],
        0,
    )
    write_fleet(pod(cubes=cubes(4, c1={"name": "rack", "port": 9})))
    assert "cabling-changed" in codes(run_json("verify fleet.yaml plan", code=1))
    assert restarts(allocate()) == ["a"]
    first = read("plan/changes.yaml")["switches"][0]
    assert ([c["north"] for c in first["remove"]], [c["north"] for c in first["add"]]) == ([1], [9])


def test_a_removed_pod_loses_its_programs_but_not_other_peoples_files():
    write_fleet(pod(), pod("west"))
    allocate(ask("a", "4x4x4", pods=["west"]))
    write("plan/switches/west/notes.txt", "mine")
    write_fleet(pod())
    assert allocate(flags="--release a")["circuit_changes"]["removed"] == 48
    assert [path.name for path in Path("plan/switches/west").iterdir()] == ["notes.txt"]


def test_fresh_takes_down_the_old_circuits_first():
    write_fleet(pod())
    allocate(A)
    result = allocate(B, flags="--fresh")
    assert (result["circuit_changes"]["removed"], restarts(result)) == (96, ["a"])


@pytest.mark.parametrize(
    ("count", "running", "wanted", "evicted"),
    [
        (2, ["4x4x8"], "4x4x4", 128),
        (2, ["2x4x4", "4x4x4"], "4x4x8", 96),
        (4, ["2x2x4", "4x4x4", "2x4x4", "2x4x4", "4x4x4"], "4x4x8", 80),
    ],
)
def test_preemption_and_moves_together(count, running, wanted, evicted):
    write_fleet(pod(cubes=count))
    before = allocate(*(ask(f"r{n}", shape) for n, shape in enumerate(running)))["usage"][0]
    result = allocate(flags=f"--slice u={wanted} --priority 1 --preempt --max-moves 1", code=3)
    gained = 64 * len(by_name(result["slices"])["u"]["cubes"])
    assert before["used_chips"] + gained - result["usage"][0]["used_chips"] == evicted


def test_a_slice_whose_cubes_nobody_takes_is_not_evicted():
    write_fleet(pod())
    old = (
        ask("s1", "4x4x4", priority=1, cubes=["c4"]),
        ask("s2", "4x4x8", resilient=False),
        ask("s4", "4x4x4", resilient=False),
    )
    allocate(*old)
    new = ask("s5", "2x2x4", priority=2), ask("s6", "4x4x8", priority=2)
    assert restarts(allocate(*old, *new, flags="--preempt --fail east/c2/x00+", code=3)) == [
        "s2",
        "s4",
    ]


def test_a_repair_does_not_forget_who_is_waiting():
    write_fleet(pod(cubes=3))
    allocate(A, ask("z", "4x4x8"), code=3)
    write_fleet(pod(cubes=3), failed=["cube east/c1"])
    assert list(by_name(allocate()["still_unplaced"])) == ["z"]
    allocate(A, ask("z", "4x4x8"), flags="--check", code=3)


def test_a_pin_takes_the_cube_that_a_repair_vacates():
    write_fleet(pod())
    allocate(ask("s", "4x4x4", resilient=False))
    write_fleet(pod(), failed=["link east/c1/x00+"])
    assert allocate(ask("p", "4x4x4", cubes=["c1"]))["slices"][0]["cubes"] == ["c1"]


def test_a_slice_broken_by_a_switch_says_which():
    write_fleet(pod())
    allocate(ask("s", "4x4x4", resilient=False))
    assert "east/x00 down" in notes(allocate(flags="--fail east/x00", code=4))
