"""The temporary files of killed runs are cleared, and no others."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import allocate, ask, pod, run_json, write, write_fleet
from tpuplan.files.writing import temporary
from tpuplan.files.writing.atomic import write_file

WRITER = """
import pathlib, sys
from tpuplan.files.writing.atomic import write_file
def content():
    yield "begun, "
    print(flush=True)
    yield sys.stdin.read()
write_file(pathlib.Path(sys.argv[1]), content())
"""


def writing(path):
    """A run that is in the middle of a write, until its input ends."""
    command = [sys.executable, "-c", WRITER, path]
    writer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert writer.stdout.readline()
    return writer


def kill_while_writing(path):
    with writing(path) as writer:
        writer.kill()


def left():
    return {str(path) for path in Path().rglob("*.tmp")}


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("fleet.yaml", "mark fleet.yaml ok east/c1"),  # which has nothing to write
        (".tpuplan/.gitignore", "mark fleet.yaml failed east/c1"),
        ("plan/.tpuplan/.gitignore", "allocate fleet.yaml --slice b=4x4x4"),
        ("plan/page.html", "allocate fleet.yaml --slice b=4x4x4"),
        ("out/other.csv", "cabling fleet.yaml --out out/fibres.csv"),
    ],
)
def test_a_later_run_clears_what_a_killed_one_left(path, command):
    write_fleet(pod())
    allocate(ask("a", "4x4x4"))
    kill_while_writing(path)
    assert len(left()) == 1
    run_json(command)
    assert not left()


def test_a_live_runs_file_stays_however_old_it_is():
    with writing("slow.txt") as writer:
        [aside] = left()
        os.utime(aside, (0, 0))
        write_file(Path("quick.txt"), "done")
        assert left() == {aside}
        writer.communicate(b"and ended")
    assert Path("slow.txt").read_text() == "begun, and ended" and not left()


def test_a_file_with_no_lock_goes_by_its_age_and_a_users_never_goes():
    ours = f".tpuplan-{'0' * 32}.tmp"
    users = ["notes.tmp", ".tpuplan-notes.tmp", "my.tpuplan-1-2.tmp", f"below/{ours}"]
    for name in (*users, ".tpuplan-7-1401.tmp"):
        os.utime(write(name, "text"), (0, 0))
    Path(ours).symlink_to("notes.tmp")
    write(".tpuplan-8-1402.tmp", "1.1 may be writing this")
    write_file(Path("file.txt"), "text")
    assert left() == {*users, ours, ".tpuplan-8-1402.tmp"}


def test_a_file_that_is_cleared_before_it_is_locked_is_made_again(monkeypatch):
    lock = temporary._lock

    def late_lock(descriptor, **how):
        monkeypatch.setattr(temporary, "_lock", lock)
        temporary.clear_abandoned(Path())
        lock(descriptor, **how)

    def content():
        temporary.clear_abandoned(Path())
        yield "whole"

    monkeypatch.setattr(temporary, "_lock", late_lock)
    write_file(Path("file.txt"), content())
    assert Path("file.txt").read_text() == "whole" and not left()


def test_a_file_system_without_locks_is_still_written(monkeypatch):
    def refuse(*_):
        raise OSError("No locks available")

    with writing("slow.txt") as writer:
        monkeypatch.setattr("fcntl.flock", refuse)
        write_file(Path("file.txt"), "text")
        writer.communicate()
    assert Path("file.txt").read_text() == "text" and writer.returncode == 0
