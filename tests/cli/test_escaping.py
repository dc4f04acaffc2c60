"""Users' text is shown by every command, and obeyed by no terminal and no CI runner."""

import csv
import io
import itertools
import json
import os
import pty
import re
import signal
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from tests.live.rig import Rig
from tests.support import ROOT, allocate, ask, dump, pod, read, write, write_fleet, write_requests
from tpuplan.cli import output
from tpuplan.cli.main import COMMANDS, cli
from tpuplan.views.layout import bullets, page, pairs, section, table

NAME = "::error::x\u202e##[error]y"
TEXT = "a\nFORGED\r::error::z\x1b[2J\x1b]0;title\x07\x9b1m\u2028\u2066\x7f ##[group]end"
PATH = "p\nFORGED\x1b[2J##[error]"
TPUPLAN = Path(sys.executable).with_name("tpuplan")


def faults(printed):
    """The lines that a terminal or GitHub's runner would act on, or that a user started."""
    return [
        line
        for line in printed.split("\n")
        if any(unicodedata.category(c) in ("Cc", "Cf", "Zl", "Zp") for c in line)
        or line.lstrip().startswith("::")
        or "##[" in line
        or line.startswith("FORGED")
    ]


def invoke(line, *more):
    words = [word.format(name=NAME, text=TEXT, path=PATH) for word in line.split()]
    return CliRunner().invoke(cli, [*words, *more], catch_exceptions=False, prog_name="tpuplan")


@pytest.fixture
def hostile(monkeypatch):
    monkeypatch.setenv("NETRC", str(write("netrc", "").resolve()))
    monkeypatch.delenv("TPUPLAN_STATE", raising=False)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    with Rig("sonic") as rig:
        rig.fleet(count=4)
        fleet = read("fleet.yaml")
        fleet["pods"][0]["cubes"][3] |= {"held_by": TEXT, "note": TEXT}
        fleet["pods"].append(pod("::warning::pod", 1, note=TEXT))
        fleet["failures"] = [{"host": "east/c3/h1", "note": TEXT, "source": TEXT}]
        dump("fleet.yaml", fleet)
        write_requests(
            ask(NAME, "4x4x8", owner=TEXT, protected=True, note=TEXT),
            ask("::notice::waits", "4x4x12", owner=TEXT, reservation=TEXT),
        )
        assert invoke("allocate fleet.yaml requests.yaml -m {text}").exit_code == 3
        workload = read(ROOT / "tests/compatibility/v1/transformer.yaml")
        dump("workload.yaml", workload | {"name": TEXT})
        write(f"{PATH}.yaml", f"format: tpuplan/fleet/v1\n{json.dumps(TEXT)}: 1 # \u202e##[x]\n")
        write(f"{PATH}.csv", f'part,state,note\neast/c1/h1,down,"{NAME}"\n')
        yield


LINES = [
    "init {path}",
    "import csv {path}.csv --out fleet.yaml --source sheet",
    "adopt fleet.yaml --out {path}",
    "cabling fleet.yaml --out {path}.csv",
    "emulate fleet.yaml --dead {text}",
    "status fleet.yaml plan --all",
    "status fleet.yaml plan --slice {name}",
    "status fleet.yaml plan --slice ::notice::waits",
    "status fleet.yaml plan --part east/c1",
    "status fleet.yaml plan --part east/c3/h1",
    "mark fleet.yaml failed east/c1/h1 --note {text} --plan plan",
    "mark fleet.yaml ok east/c3/h1",
    "allocate fleet.yaml requests.yaml --out {path}",
    "allocate fleet.yaml --release {name}",
    "allocate fleet.yaml --release {name} --force",
    "apply fleet.yaml --yes",
    "sync fleet.yaml requests.yaml --yes -m {text}",
    "drift fleet.yaml plan",
    "log",
    "rollback fleet.yaml",
    "rollback fleet.yaml --force",
    "report fleet.yaml plan --out {path}.html",
    "export hosts fleet.yaml plan --out {path}",
    "goodput fleet.yaml --plot {path}.svg",
    "size requests.yaml --growth 2 --years 2 --plot {path}.svg",
    "simulate fleet.yaml --no-faults --jobs {path}.csv",
    "shapes --chips 512 --workload workload.yaml",
    "analyze {text}",
    "stragglers --workers 4 --slowdown {text}",
    "validate --fleet fleet.yaml .",
    "verify {path}.yaml plan",
    "schema fleet {text}",
    "--{path}",
]


def test_every_command_is_tried():
    assert {line.split()[0] for line in LINES} >= set(COMMANDS)


@pytest.mark.parametrize("line", LINES)
def test_no_command_prints_what_would_be_obeyed(hostile, line):
    result = invoke(line)
    assert re.search("FORGED|error::|warning::|notice::|u005b", result.output), result.output
    assert not faults(result.stdout) and not faults(result.stderr)


@pytest.mark.parametrize("form", ["text", "json"])
def test_the_log_of_a_sync_that_repeats(hostile, monkeypatch, form):
    write("requests.yaml", Path("requests.yaml").read_text() + f"{json.dumps(TEXT)}: 1\n")
    monkeypatch.setattr("gc.collect", lambda: signal.raise_signal(signal.SIGTERM))
    result = invoke("sync fleet.yaml requests.yaml --yes --every 1s --format", form)
    assert "error::x" in result.stdout and "title" in result.stdout and not faults(result.output)
    if form == "json":
        assert json.dumps(NAME) in json.dumps(list(map(json.loads, result.stdout.splitlines())))


def test_json_keeps_each_value(hostile):
    printed = invoke("status fleet.yaml plan --slice {name} --format json").stdout
    [found] = json.loads(printed)["slices"]
    assert (found["name"], found["owner"]) == (NAME, TEXT) and not faults(printed)
    printed = invoke("log --format json").stdout
    assert json.loads(printed)["entries"][0]["message"] == TEXT and not faults(printed)


def test_an_owner_stays_on_its_line_and_columns_stay_straight(hostile):
    assert re.search("owner +a FORGED", invoke("status fleet.yaml plan --slice {name}").stdout)
    lines = invoke("allocate fleet.yaml").stdout.splitlines()
    head, row = next(pair for pair in itertools.pairwise(lines) if pair[0].startswith("slice "))
    assert row.startswith("\\::error::x") and row.index("east") == head.index("pod")


def test_our_own_annotations_are_the_only_commands(hostile):
    problems = json.loads(invoke("validate {path}.yaml --format json").stdout)["problems"]
    result = invoke("validate {path}.yaml --format github")
    lines = result.stdout.splitlines()
    assert len(lines) == len(problems) and all(s.startswith("::error file=p%0A") for s in lines)
    assert not faults("\n".join(line[2:] for line in lines) + result.stderr)


def test_a_printed_file_is_exact_unless_the_runner_may_read_it(hostile, monkeypatch):
    exact = invoke("cabling fleet.yaml").stdout
    assert any("::warning::pod" in row for row in csv.reader(io.StringIO(exact)))
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    result = invoke("cabling fleet.yaml")
    assert faults(exact) and not faults(result.stdout) and "redirect" in result.stderr
    with Path("fibres.csv").open("w") as file:
        subprocess.run([TPUPLAN, "cabling", "fleet.yaml"], stdout=file, check=True)
    assert Path("fibres.csv").read_text() == exact


@pytest.mark.parametrize(
    ("command", "has_colour"), [("status fleet.yaml plan --slice a", True), ("import csv s", False)]
)
def test_a_terminal_gets_our_colours_and_nothing_else(command, has_colour):
    write_fleet(pod())
    allocate(ask("a", "4x4x4", owner=TEXT))
    write("s", f'pod,generation,cube,state,note\n"{NAME}",v4,c1,down,FORGED\n')
    reader, terminal = pty.openpty()
    environment = os.environ | {"NO_COLOR": "", "TERM": "xterm"}
    subprocess.run([TPUPLAN, *command.split()], stdout=terminal, env=environment, check=True)
    shown = os.read(reader, 4096).decode().replace("\r\n", "\n")
    plain, colours = re.subn("\x1b\\[[0-9;]+m", "", shown)
    assert "FORGED" in plain and not faults(plain) and bool(colours) == has_colour


pieces = st.sampled_from(["::error::", "##[", "#", ":", " ", "\n", "\r", "\x1b[1m", "w" * 37])


@given(st.lists(pieces | st.characters(), max_size=12).map("".join))
def test_no_wrapping_or_joining_makes_a_command(text):
    view = page(section(text, pairs([(text, text)])), table(["a", "b"], [[text, text]]))
    stream = io.StringIO()
    output.show(page(view, bullets([text])), stream)
    assert not faults(stream.getvalue())
