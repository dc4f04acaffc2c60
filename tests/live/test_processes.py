"""Real processes over real HTTP: the question on a terminal, signals, and `emulate` itself."""

import json
import os
import pty
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from tests.live.rig import on
from tests.support import pod, run_json, write_fleet

TPUPLAN = sys.executable, "-m", "tpuplan"


def start(words, **streams):
    """A background job may have been told to ignore Ctrl-C, and its children would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen([*TPUPLAN, *words.split()], **streams)
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(("answer", "code"), [(b"\n", 1), (b"y\n", 0)])
def test_on_a_terminal_it_shows_the_difference_and_asks(served, monkeypatch, answer, code):
    served.plan(on("a", 1))
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = pty.openpty()
    with start("apply fleet.yaml", stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"Apply this?" not in shown:
            shown += os.read(ours, 4096)
        asked_first = b"48 to add" in shown and not served.writes
        os.write(ours, answer)
        with suppress(OSError):
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert asked_first and process.returncode == code
    assert (b"Applying" in shown) == (b"Ready to start: a" in shown) == (code == 0)
    assert served.lit() == (set() if code else served.wanted())


@pytest.mark.parametrize(
    ("name", "code"), [("SIGKILL", -signal.SIGKILL), ("SIGTERM", 5), ("SIGINT", 5)]
)
def test_a_signal_half_way_leaves_a_state_that_the_next_plan_can_start_from(served, name, code):
    served.plan(on("a", 1, 2))
    sent = threading.Event()

    def meddle(call, obey):
        if call.verb == "add" and not sent.is_set():
            process.send_signal(getattr(signal, name))
            sent.set()
        return obey()

    served.meddle = meddle
    served.devices["east", "x00"].tuning_seconds = 3600
    process = start("apply fleet.yaml --yes --format json", stdout=subprocess.PIPE)
    printed, _ = process.communicate()
    assert process.returncode == code and served.written == {"x00"}
    if code == 5:
        assert json.loads(printed)["problems"][-1]["code"] == "interrupted"
        assert "did not finish" in Path("plan/history.jsonl").read_text()
    served.devices["east", "x00"].tuning_seconds = 0
    served.run(flags="--release a")
    assert not served.devices["east", "x00"].paths


def test_an_interrupt_after_the_writes_still_says_that_something_was_changed(sonic, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    sonic.plan(on("a", 1))
    monkeypatch.setattr("tpuplan.files.plan.store.PlanStore.record", interrupt)
    assert sonic.apply(code=5)["changed"]


def test_emulate_serves_a_copy_of_the_fleet_with_its_faults_until_it_is_ended():
    write_fleet(pod())
    words = "emulate fleet.yaml --write-fleet copy.yaml --driver polatis --dead east/z33"
    with start(f"{words} --never-tunes east/c1/y00+", stdout=subprocess.PIPE) as process:
        try:
            assert b"48 switches at http://127.0.0.1:" in process.stdout.readline()
            run_json("allocate copy.yaml --slice a=4x4x16")
            result = run_json("apply copy.yaml --yes --skip z33 --timeout 0.1s", code=5)
            assert [(p["code"], p["switch"]) for p in result["problems"]] == [("untuned", "y00")]
            assert run_json("drift copy.yaml plan", code=1)["unknown"] == ["east/z33"]
        finally:
            process.terminate()
    assert process.returncode == 0
