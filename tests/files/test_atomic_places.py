"""Writing where something is already in the way, and what is flushed before a change counts."""

import dataclasses
import errno
import os
import shutil
import stat
import sys
from pathlib import Path

import pytest

import tpuplan
from tests.support import allocate, ask, fleet, pod, run, run_json, snapshot, write, write_fleet

HEADER = "pod,cube,"


@pytest.fixture(autouse=True)
def one_cube():
    write_fleet(pod(cubes=1))


def cabling(out):
    assert run("cabling fleet.yaml --out", out).exit_code == 0


def refusal(line):
    (problem,) = run_json(line, code=1)["problems"]
    assert problem["code"] == "unwritable"
    return problem["file"], problem["message"]


def test_the_folders_above_a_new_file_are_made():
    cabling("a/b/fibres.csv")
    assert list(snapshot("a")) == ["b/fibres.csv"]


def test_a_replaced_file_keeps_its_mode_and_the_link_to_it():
    write("shared/real.csv", "old").chmod(0o640)
    Path("link.csv").symlink_to("shared/real.csv")
    cabling("link.csv")
    assert Path("link.csv").is_symlink() and HEADER in Path("shared/real.csv").read_text()
    assert stat.S_IMODE(Path("shared/real.csv").stat().st_mode) == 0o640


def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe.csv")
    with os.fdopen(os.open("pipe.csv", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        cabling("pipe.csv")
        assert len(reader.readlines()) == 1 + 96
    assert Path("pipe.csv").is_fifo()


def test_a_full_disk_leaves_a_file_as_it_was_and_nothing_beside_it(monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write("out/fibres.csv", "old")
    monkeypatch.setattr(os, "fsync", full)
    file, message = refusal("cabling fleet.yaml --out out/fibres.csv")
    assert file == "out/fibres.csv"
    assert "(No space left on device)" in message and "nothing was changed" in message
    assert snapshot("out") == {"fibres.csv": b"old"}


def test_a_file_where_the_folder_of_an_output_must_go_is_left():
    write("out", "mine")
    file, message = refusal("cabling fleet.yaml --out out/fibres.csv")
    assert file == "out/fibres.csv" and "a file is in the way" in message
    assert Path("out").read_text() == "mine"


@pytest.mark.parametrize(
    ("mine", "place", "cause"),
    [
        ("out/east", "out/east", "a file is where a folder must go"),
        ("out/east/y21.sh/notes", "out/east/y21.sh", "a folder is where a file must go"),
    ],
)
def test_what_is_in_the_way_of_an_export_is_named_and_nothing_is_left_half_done(mine, place, cause):
    allocate(ask("a", "4x4x4"))
    write(mine, "mine")
    file, message = refusal("export sonic fleet.yaml plan --out out")
    assert file == place and cause in message
    assert list(snapshot("out").values()) == [b"mine"]
    assert not list(Path("out").rglob("*.json"))


def test_a_link_that_leads_out_of_the_folder_is_named():
    allocate(ask("a", "4x4x4"))
    write("out/notes", "mine")
    Path("elsewhere").mkdir()
    Path("out/east").symlink_to("../elsewhere")
    file, message = refusal("export sonic fleet.yaml plan --out out")
    assert file == "out/east" and "leads outside" in message
    assert snapshot("elsewhere") == {}


def test_what_a_killed_run_had_staged_is_thrown_away():
    allocate(ask("a", "4x4x4"))
    shutil.copytree("plan/switches/east", "plan/.tpuplan/staged/files/switches/ghost")
    assert allocate(flags="--release a")["written"]
    assert [path.name for path in Path("plan/switches").iterdir()] == ["east"]


def empty_plan(pods):
    """With no history, which is added to, and so is neither staged nor renamed as the rest are."""
    inventory = fleet(*(pod(f"p{n}", 1) for n in range(pods)))
    return tpuplan.allocate(dataclasses.replace(inventory, history=False), [])


@pytest.mark.parametrize("pods", [1, 5], ids=["a few files", "hundreds of files"])
def test_every_file_is_flushed_before_the_first_rename_and_the_plan_moves_last(pods, monkeypatch):
    allocation = empty_plan(pods)
    write("plan/.tpuplan/.gitignore", "*\n")
    Path("plan/switches/p0").mkdir(parents=True)  # the other pods' folders move whole
    flushed, renames, replace = [], [], os.replace

    def rename(source, target):
        renames.append((Path(target).name, len(flushed)))
        replace(source, target)

    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.append(os.fstat(descriptor).st_ino))
    monkeypatch.setattr(os, "replace", rename)
    tpuplan.save_plan(allocation, "plan")
    files = [Path("plan", name) for name in snapshot()]
    assert len(files) == 48 * pods + 2
    assert {path.stat().st_ino for path in files} <= set(flushed[: renames[0][1]])
    assert {path.parent.stat().st_ino for path in files} <= set(flushed[renames[0][1] :])
    assert renames[-1][0] == "plan.yaml"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has syncfs")
def test_a_flush_that_fails_on_a_thread_changes_nothing(monkeypatch):
    allocation = empty_plan(5)
    write("plan/.tpuplan/.gitignore", "*\n")
    fsync = os.fsync

    def failing_disk(descriptor):
        if stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(errno.EIO, "Input/output error")
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", failing_disk)
    with pytest.raises(tpuplan.TpuplanError, match="Input/output"):
        tpuplan.save_plan(allocation, "plan")
    assert not snapshot()
