"""What every command does alike, as a real process where that matters."""

import os
import pty
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import tpuplan
from tests.support import (
    TOPOLOGIES,
    allocate,
    ask,
    codes,
    pod,
    run,
    run_json,
    snapshot,
    timeless,
    write_fleet,
    write_requests,
)
from tpuplan.cli.main import COMMANDS
from tpuplan.model.signals import handling

TPUPLAN = str(Path(sys.executable).with_name("tpuplan"))


def shell(line, **environment):
    return subprocess.run(
        line.replace("tpuplan", TPUPLAN, 1),
        shell=True,
        capture_output=True,
        env=os.environ | environment,
    )


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_every_help_has_an_example_and_fits(command):
    text = run(command, "--help").stdout
    assert f"  tpuplan {command}" in text.split("Example")[1]
    assert max(map(len, text.splitlines())) <= 80
    assert not command or "--format [text|json" in text


def test_version_and_completion():
    assert run("--version").stdout == f"tpuplan {tpuplan.__version__}\n"
    words = {
        "_TPUPLAN_COMPLETE": "bash_complete",
        "COMP_WORDS": "tpuplan allocate --pree",
        "COMP_CWORD": "2",
    }
    assert shell("tpuplan", **words).stdout.strip() == b"plain,--preempt"


def test_help_loads_no_heavy_library():
    imports = shell("tpuplan --help", PYTHONPROFILEIMPORTTIME="1").stderr.decode()
    assert "click" in imports and not any(name in imports for name in ("pydantic", "numpy", "rich"))


@pytest.mark.parametrize("ending", ["| true", ">&-"])
def test_a_closed_output_is_no_error(ending):
    write_fleet(pod())
    ran = shell(f"tpuplan allocate fleet.yaml --slice a=4x4x4 2>errors {ending}")
    assert (ran.returncode, "rror" in Path("errors").read_text()) == (0, False)
    run_json("verify fleet.yaml plan")


def test_a_terminal_and_a_locale_without_utf8():
    write_fleet(pod("東"))
    write_requests(ask("é", "4x4x4"))
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for line in (
        "allocate fleet.yaml requests.yaml",
        "status fleet.yaml plan",
        "export hosts fleet.yaml plan --out o",
    ):
        ran = shell(f"tpuplan {line}", **plain)
        assert ran.returncode == 0 and ran.stdout.isascii(), ran.stderr
    assert Path("plan/switches/東/x00.yaml").exists() and Path("o/é.txt").exists()


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_on_a_terminal_unless_no_color(no_color):
    write_fleet(pod())
    reader, terminal = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([TPUPLAN, "status", "fleet.yaml"], stdout=terminal, env=environment, check=True)
    assert (b"\x1b[32m" in os.read(reader, 4096)) == (not no_color)


def test_the_hash_seed_does_not_reach_the_plan():
    inputs = (
        f"{TOPOLOGIES}/every-failure.yaml {TOPOLOGIES}/production-mix.yaml --slice "
        "big=8x8x12 --priority 5"
    )
    for seed in "12":
        assert shell(f"tpuplan allocate {inputs} --out {seed}", PYTHONHASHSEED=seed).returncode == 3
    assert timeless("1") == timeless("2")


def test_ctrl_c_leaves_the_old_plan(monkeypatch):
    write_fleet(pod())
    allocate(ask("a", "4x4x4"))
    before = snapshot()
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    with handling(signal.default_int_handler, signal.SIGINT):  # a background job ignores it
        assert run("allocate fleet.yaml --slice b=4x4x4").exit_code == 130
    assert snapshot() == before


def test_a_plan_that_fails_its_proof_is_never_written(monkeypatch):
    monkeypatch.delenv("TPUPLAN_DEBUG")
    monkeypatch.setattr("tpuplan.topology.torus.Torus.next_cubes", lambda *_: (0, 1))
    write_fleet(pod())
    assert codes(allocate(ask("a", "4x4x8"), code=70)) == ["internal"]
    assert not Path("plan").exists()


def test_the_summary_stays_short_for_thousands_of_slices():
    write_fleet(*(pod(f"p{n}", 2) for n in range(12)))
    write_requests(*(ask(f"[bold]{n}", "1x1x1") for n in range(2000)))
    lines = run("allocate fleet.yaml requests.yaml").stdout.splitlines()
    assert len(lines) < 70 and max(map(len, lines)) <= 80
    assert any("[bold]1537: needs" in line for line in lines)


@pytest.mark.parametrize(
    ("fleet", "requests", "code"),
    [
        ("v4-pod", "production-mix", 0),
        ("every-failure", "production-mix", 0),
        ("installing", "production-mix", 3),
        ("mixed-fleet", "mixed-requests", 0),
    ],
)
def test_the_examples_allocate_and_verify(fleet, requests, code):
    run_json("allocate", TOPOLOGIES / f"{fleet}.yaml", TOPOLOGIES / f"{requests}.yaml", code=code)
    assert run_json("verify", TOPOLOGIES / f"{fleet}.yaml", "plan")["checked"]["programs"] % 48 == 0


def test_init_never_overwrites():
    run_json("init")
    assert codes(run_json("init", code=1)) == ["unwritable"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("line", "code", "written"),
    [
        ("allocate fleet.yaml --slice b=8x8x8 --slice c=4x4x4 --out new", 3, "new/plan.yaml"),
        ("allocate fleet.yaml --slice c=4x4x4 --out new --dry-run", 1, None),
        ("export hosts fleet.yaml plan --out new --format json", 0, "new/a.txt"),
        ("import csv racks.csv --out new", 0, "new"),
        ("init new", 0, "new/fleet.yaml"),
    ],
)
def test_exit_1_means_that_nothing_was_written_even_if_nothing_can_be_printed(line, code, written):
    write_fleet(pod())
    allocate(ask("a", "4x4x4"))
    shutil.copy(TOPOLOGIES / "racks.csv", ".")
    ran = shell(f"tpuplan {line} >/dev/full")
    assert ran.returncode == code and ran.stderr.count(b"cannot be printed") == 1
    assert Path(written).exists() if written else not Path("new").exists()
