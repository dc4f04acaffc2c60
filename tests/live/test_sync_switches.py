"""`sync` on our own switches, and what its loop does whatever it drives."""

import gc
import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.repeating import nothing, repeated
from tests.support import ask, codes, run, run_json, write, write_requests
from tpuplan.integrations.emulator.device import Device

TURN = "sync fleet.yaml requests.yaml --yes"


def blockers():
    return [b["code"] for b in json.loads(Path("plan/applied/sync.json").read_text())["blockers"]]


def test_health_comes_from_the_fleet_file(rig):
    write_requests(ask("a", "4x4x8"))
    text = run(TURN).stdout
    assert text.index("placed a") < text.index("switches differ") < text.index("Ready to start")
    run("mark fleet.yaml failed east/c1/h1")
    rig.slices = run_json(TURN)["slices"]
    assert rig.lit() == rig.wanted() and "c1" not in rig.slices[0]["cubes"]
    rig.calls.clear()
    assert not run_json(TURN)["changed"] and not rig.writes
    run("mark fleet.yaml draining east/c2")
    assert codes(run_json(TURN, code=1)) == ["too-many-stops"] and not rig.writes
    assert "What holds up sync" in run("status fleet.yaml plan").stdout


def test_a_warning_is_not_shown_as_holding_it_up(sonic):
    write_requests(ask("a", "4x4x24"))
    run_json(TURN)
    run("mark fleet.yaml failed east/c1")
    run_json(TURN, code=4)
    assert blockers() == ["broken-slice"]
    assert "What holds up sync" not in run("status fleet.yaml plan").stdout


def test_files_are_read_anew_and_trouble_is_said_once(sonic, monkeypatch):
    write_requests(ask("a", "4x4x4"))
    turns = repeated(
        monkeypatch,
        lambda: write("fleet.yaml", "pods: ["),
        nothing,
        sonic.fleet,
        lambda: write("plan/applied/PAUSED", ""),
        lambda: write_requests(ask("a", "4x4x4"), ask("b", "4x4x4")),
        Path("plan/applied/PAUSED").unlink,
        lambda: sonic.wipe("x00"),
    )
    ends = [[line.split()[-1] for line in lines] for lines in turns[1:6]]
    assert ends == [["[syntax]"], [], ["sync"], ["[paused]"], []]
    assert turns[6][-2:] == ["b is ready", "in sync"]
    assert turns[7][0] == "wrote to 1 switch"


def test_each_event_is_a_short_line_of_json(sonic, monkeypatch):
    write_requests(ask("a", "4x4x4"))
    lines, idle = repeated(monkeypatch, nothing, flags="--format json")
    placed, wrote, ready, done = map(json.loads, lines)
    assert (placed["events"][0]["event"], ready["slices"][0]["ready"]) == ("placed", True)
    assert wrote["changed"] and done["ok"] and done["problems"] == []
    assert max(map(len, lines)) < 500 and idle == []


def test_a_dry_run_says_each_change_once_and_never_that_it_is_in_sync(sonic, monkeypatch):
    write_requests(ask("a", "4x4x4"))
    [line], idle = repeated(monkeypatch, nothing, flags="--dry-run")
    assert (line.split(":")[0], idle) == ("a placed", [])


def test_a_fault_in_tpuplan_is_recorded_and_the_loop_goes_on(sonic, monkeypatch):
    write_requests(ask("a", "4x4x4"))
    seen = []
    with pytest.MonkeyPatch.context() as fault:
        fault.setattr("tpuplan.api.sync_limits.allocate", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run(TURN)
        assert blockers() == ["internal"]
        Path("plan/applied/sync.json").unlink()
        turns = repeated(monkeypatch, lambda: seen.extend(blockers()), fault.undo)
    assert "ZeroDivisionError" in turns[0][0] and (seen, turns[1]) == (["internal"], [])
    assert (turns[2][-1], blockers()) == ("in sync", [])


def test_sigterm_ends_it_although_a_library_turns_the_interrupt_into_an_error(sonic, monkeypatch):
    def loading(*_, **__):
        try:
            signal.raise_signal(signal.SIGTERM)
        except KeyboardInterrupt:
            signal.raise_signal(signal.SIGTERM)
            raise ImportError("initialization failed") from None

    write_requests(ask("a", "4x4x4"))
    monkeypatch.setattr("tpuplan.api.sync_limits.allocate", loading)
    repeated(monkeypatch, lambda: pytest.fail("it went on"))


def test_sigterm_while_circuits_tune_blames_no_fibre(sonic, monkeypatch):
    def meddle(call, obey):
        if call.verb == "add" and len(sonic.writes) == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)
        return obey()

    write_requests(ask("a", "4x4x4"))
    sonic.meddle = meddle
    monkeypatch.setattr(Device, "is_lit", lambda *_: False)
    repeated(monkeypatch)
    assert blockers() == ["interrupted"]


def test_sigterm_while_the_command_loads_gives_exit_0():
    script = (
        "import signal, tpuplan.cli.main as m;"
        "m.import_module = lambda _: signal.raise_signal(signal.SIGTERM); m.main()"
    )
    subprocess.run([sys.executable, "-c", script, "sync", "--every=1s"], check=True)


def test_idle_turns_over_http_keep_no_objects(served, monkeypatch):
    def measure():
        served.calls.clear()
        gc.collect()
        sizes.append(len(gc.get_objects()))

    sizes = []
    write_requests(ask("a", "4x4x8"))
    repeated(monkeypatch, *[measure] * 9)
    # The least of several, as the emulator's threads may not have ended yet.
    assert min(sizes[-3:]) - min(sizes[2:5]) < 100
