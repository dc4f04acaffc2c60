"""The Python API saves, retries and refuses as the command does."""

import errno
import os
import shutil
from pathlib import Path

import pytest

import tpuplan
from tests.support import (
    allocate,
    ask,
    codes,
    fleet,
    pod,
    read,
    run,
    run_json,
    snapshot,
    write,
    write_fleet,
)


def add(east, name, previous, **options):
    asked = [tpuplan.make_request(name, "2x2x1" if name == "m" else "4x4x8")]
    return tpuplan.allocate(east, asked, previous=previous, options=tpuplan.Options(**options))


@pytest.mark.parametrize("name", ["a", "b", "m"], ids=["unchanged", "more circuits", "no circuit"])
def test_an_allocation_whose_previous_was_never_saved_is_written_whole(name):
    east = fleet(pod(), pod("west"))
    second = add(east, name, add(east, "a", None).plan)
    assert tpuplan.save_plan(second, "plan")
    assert tpuplan.verify(east, "plan").checked["programs"] == 96
    assert tpuplan.verify(east, "plan").ok and tpuplan.load_plan("plan") == second.plan
    changes = read("plan/changes.yaml")
    assert changes["from"] is None
    assert sum(len(change["add"]) for change in changes["switches"]) == 96 * (1 + (name == "b"))


def test_a_previous_in_memory_must_be_the_plan_on_disk():
    east = fleet(pod(cubes=6))
    first = add(east, "a", None)
    tpuplan.save_plan(first, "plan")
    assert tpuplan.save_plan(add(east, "b", first.plan), "plan")
    before = snapshot()
    for name in "ac":
        with pytest.raises(tpuplan.TpuplanError, match="not the one"):
            tpuplan.save_plan(add(east, name, first.plan), "plan")
    assert snapshot() == before and tpuplan.verify(east, "plan").ok


def test_a_program_that_went_missing_since_the_load_is_written_again():
    east = fleet(pod())
    tpuplan.save_plan(add(east, "a", None), "plan")
    second = add(east, "m", tpuplan.load_plan("plan"))
    Path("plan/switches/east/y30.yaml").unlink()
    assert tpuplan.save_plan(second, "plan") and tpuplan.verify(east, "plan").ok


def test_update_decides_again_after_a_race():
    east, store, seen = fleet(pod()), tpuplan.PlanStore("plan"), []

    def decide(previous):
        seen.append([placed.name for placed in previous.slices] if previous else None)
        if len(seen) == 1:
            store.save(add(east, "rival", None))
        return add(east, "a", previous)

    assert store.update(decide).plan == store.load()
    assert seen == [None, ["rival"]]
    assert [placed.name for placed in store.load().slices] == ["a", "rival"]


def test_update_gives_up_when_it_always_loses():
    east, store = fleet(pod()), tpuplan.PlanStore("plan")
    store.save(add(east, "rival", None))
    with pytest.raises(tpuplan.TpuplanError, match="not the one"):
        store.update(lambda _: add(east, "a", None))


def test_no_restarts_is_in_the_api():
    running = add(fleet(pod()), "a", None).plan
    with pytest.raises(tpuplan.TpuplanError) as refused:
        add(fleet(pod(), failed=["host east/c2/h3"]), "m", running, no_restarts=True)
    assert [problem.code for problem in refused.value.problems] == ["needs-restart"]


@pytest.mark.parametrize(
    ("line", "folder", "code"),
    [
        ("allocate fleet.yaml --slice b=4x4x8 --slice c=4x4x8", "plan/switches/east", 3),
        ("export sonic fleet.yaml plan --out out", "out/east", 0),
    ],
)
def test_a_folder_that_turns_out_read_only_after_the_commit_is_a_warning(line, folder, code):
    write_fleet(pod())
    allocate(ask("a", "4x4x8"))
    shutil.copytree("plan", "before")
    Path(folder).mkdir(parents=True, exist_ok=True)
    replace = os.replace

    def guarded(source, target):
        if Path(target).parent == Path(folder):
            raise OSError(errno.EACCES, "Permission denied", str(source), None, str(target))
        replace(source, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "replace", guarded)
        ran = run(line)
        assert ran.exit_code == code and f"{folder}: warning" in ran.stderr
        assert codes(run_json(line, code=1)) == ["unwritable"]
    assert run(line).exit_code == code and len(list(Path(folder).iterdir())) % 48 == 0
    run_json("verify fleet.yaml plan")


def test_a_new_pod_overwrites_nobodys_file():
    write_fleet(pod())
    allocate(ask("a", "4x4x4"))
    write("plan/switches/west/y21.yaml", "mine")
    write_fleet(pod(), pod("west"))
    assert codes(allocate(code=1)) == ["unwritable"]
