"""A write that stops at any step leaves the whole old plan or the whole new one."""

import errno
import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

import tpuplan
from tests.support import (
    allocate,
    ask,
    by_name,
    codes,
    pod,
    read,
    run_json,
    timeless,
    write,
    write_fleet,
)
from tpuplan.files.writing import atomic

STEPS = [
    (atomic, "_write"),
    *((os, name) for name in ("fsync", "replace", "mkdir", "unlink", "rmdir")),
]


@pytest.fixture
def change():
    """An old folder, and an allocation that rewrites two programs and removes a pod's 48."""
    write_fleet(pod(), pod("west"))
    allocate(ask("a", "4x4x8", pods=["east"]))
    shutil.copytree("plan", "old")
    write_fleet(pod(), failed=["link east/c1/x00+", "link east/c2/y00+"])
    allocation = tpuplan.allocate(
        tpuplan.load_fleet("fleet.yaml"), previous=tpuplan.load_plan("old")
    )
    tpuplan.save_plan(allocation, "plan")
    return allocation, timeless("old"), timeless("plan")


def before_each_step(patch, action):
    for module, name in STEPS:
        original = getattr(module, name)

        def stepped(*arguments, real=original, **keywords):
            action()
            return real(*arguments, **keywords)

        patch.setattr(module, name, stepped)


def test_killed_at_every_step(change):
    allocation, old, new = change
    shutil.copytree("old", "work")
    frozen, busy = [], []

    def freeze():
        """A kill runs no clean-up, so it leaves what a copy made now holds."""
        if not busy:
            busy.append(True)
            frozen.append(shutil.copytree("work", f"killed{len(frozen)}"))
            busy.clear()

    with pytest.MonkeyPatch.context() as patch:
        before_each_step(patch, freeze)
        tpuplan.save_plan(allocation, "work")
    outcomes = []
    for folder in frozen:
        tpuplan.load_plan(folder)
        outcomes.append([old, new].index(timeless(folder)))
    assert outcomes == sorted(outcomes) and set(outcomes) == {0, 1}


@pytest.mark.parametrize(
    "error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()]
)
def test_a_full_disk_or_an_interrupt_at_every_step(change, error):
    allocation, old, new = change
    for fatal in count():
        folder, steps = shutil.copytree("old", f"work{fatal}"), count()

        def fail(steps=steps, fatal=fatal):
            if next(steps) == fatal:
                raise error

        said, warned = "", []
        with pytest.MonkeyPatch.context() as patch:
            before_each_step(patch, fail)
            try:
                tpuplan.save_plan(allocation, folder, warn=warned.append)
            except (tpuplan.TpuplanError, KeyboardInterrupt) as stopped:
                said = str(stopped)
        tpuplan.load_plan(folder)
        assert timeless(folder) in ([old] if said else [new] if warned else [old, new])
        if next(steps) <= fatal:
            break
    assert fatal > 50


def test_a_mix_of_two_plans_never_passes(change):
    _, old, new = change
    for name in (name for name in new if old[name] != new[name] and name != "history.jsonl"):
        write(Path("plan", name), old[name])
        run_json("verify fleet.yaml plan", code=1)
        write(Path("plan", name), new[name])


def test_runs_at_once_each_build_on_the_other():
    write_fleet(pod())
    command = [sys.executable, "-m", "tpuplan", "allocate", "fleet.yaml", "--slice"]
    runs = [
        subprocess.Popen([*command, f"{name}=4x4x4"], stdout=subprocess.DEVNULL) for name in "abc"
    ]
    assert [process.wait() for process in runs] == [0, 0, 0]
    assert set(by_name(read("plan/plan.yaml")["slices"])) == set("abc")
    run_json("verify fleet.yaml plan")


def test_a_dead_runs_lock_blocks_nobody():
    write_fleet(pod())
    dying = (
        "import os, pathlib, tpuplan.files.writing.atomic as a\n"
        "with a.locked(pathlib.Path('plan')): os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", dying]).returncode == 9
    assert allocate(ask("a", "4x4x4"))["written"]


def test_a_plan_cut_short_or_deleted_is_never_an_empty_fleet():
    write_fleet(pod())
    allocate(ask("a", "4x4x4"), ask("m", "2x2x1"))
    lines = Path("plan/plan.yaml").read_text().splitlines(keepends=True)
    for kept in range(len(lines)):
        write("plan/plan.yaml", "".join(lines[:kept]))
        assert "damaged-plan" in codes(allocate(code=1))
    Path("plan/plan.yaml").unlink()
    assert codes(allocate(code=1)) == ["no-plan"]
    assert allocate(ask("m", "2x2x1"), flags="--fresh")["circuit_changes"]["removed"] == 48


def test_nothing_is_written_outside_the_folder_or_over_a_strangers_file():
    for name in ("..", "../x", "/tmp/x", "a\\b"):
        write_fleet(pod(name))
        assert codes(allocate(code=1)) == ["bad-name"]
    write_fleet(pod())
    write("plan/changes.yaml", "mine")
    assert codes(allocate(code=1)) == ["unwritable"]
    Path("plan/changes.yaml").unlink()
    Path("elsewhere").mkdir()
    Path("plan/switches").symlink_to(Path("elsewhere").resolve())
    assert codes(allocate(code=1)) == ["unwritable"]
    assert not list(Path("elsewhere").iterdir())
