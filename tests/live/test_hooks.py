"""A --before-stop that hangs or fails holds up only its own stop, and never a repair."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.live.rig import on, ready, said
from tests.live.turns import mark, planned
from tests.support import ask, codes, write

# It hangs for `a`, and leaves a child behind that must be ended too.
HANGS = "test $TPUPLAN_SLICE != a || { sleep 600 & echo $! > child; wait; }"


def has_ended(pid_file):
    stat = Path(f"/proc/{Path(pid_file).read_text().strip()}/stat")
    return not stat.exists() or stat.read_text().split()[2] == "Z"


def wait_for(is_true):
    deadline = time.monotonic() + 60
    while not is_true():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_one_that_hangs_is_ended_and_holds_up_only_what_needs_its_cubes(rig):
    rig.run(on("a", 1, 2), on("b", 3, 4))
    its_own = rig.wanted("a")
    rig.plan(on("c", 1, 5), on("d", 3, 6), flags="--release a --release b")
    result = rig.apply(f"--hook-timeout 0.3s --before-stop '{HANGS}'", code=5)
    assert codes(result) == ["before-stop"] and "for a " in said(result)
    assert ready(result) == {"d"} and rig.lit() == its_own | rig.wanted("d")
    wait_for(lambda: has_ended("child"))
    rig.apply()
    assert rig.lit() == rig.wanted()


@pytest.mark.parametrize("hook", ["false", HANGS])
def test_it_never_blocks_a_repair(rig, hook):
    rig.run(ask("a", "4x4x8"))
    mark("failed", f"east/{planned()['a']['cubes'][0]}/h1")
    rig.plan()
    result = rig.apply(f"--hook-timeout 0.1s --before-stop '{hook}'")
    assert ready(result) == {"a"} and rig.lit() == rig.wanted()
    assert [p["severity"] for p in result["problems"]] == ["warning"]


@pytest.mark.parametrize("command", ["apply fleet.yaml", "sync fleet.yaml --every 0.1s"])
def test_sigterm_ends_the_run_and_the_hook_and_cuts_nothing(served, command):
    served.run(on("a", 1, 2))
    lit = served.lit()
    served.plan(flags="--release a")
    write("child", "")
    words = [sys.executable, "-m", "tpuplan", *command.split(), "--yes", "--before-stop", HANGS]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: Path("child").read_text().strip())
        os.kill(process.pid, signal.SIGTERM)
        assert process.wait(60) == (0 if "--every" in command else 130)
    wait_for(lambda: has_ended("child"))
    assert served.lit() == lit


def test_a_dead_job_does_not_get_the_whole_limit(sonic, monkeypatch):
    monkeypatch.setattr("tpuplan.live.hooks._SECONDS_FOR_THE_DEAD", 0.1)
    sonic.run(ask("a", "4x4x8"))
    mark("failed", "east/c1/h1")
    sonic.plan()
    assert ready(sonic.apply(f"--before-stop '{HANGS}'")) == {"a"}
