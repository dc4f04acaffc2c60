"""`mark` changes what it was asked to in the fleet file, and no other byte."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import tpuplan
from tests.nodes import cluster, save
from tests.support import (
    allocate,
    ask,
    codes,
    cubes,
    pod,
    read,
    run,
    run_json,
    snapshot,
    write,
    write_fleet,
)

COMMENTED = """\
# Ask the fleet team before editing.
format: tpuplan/fleet/v1

pods:
    # the first hall
    - name: east
      generation: v4
      cubes:
          # by the door
          - {name: c1, port: 010, hosts: "tpu-a1-[01-16].example.net"}   # new
          # by the window
          - name: c2
            port: 2
            state: cordoned  # fan
    - name: west
      generation: v4
      cubes: 2  # so far

failures:
    # Monday
    - {host: east/c1/h1}  # ticket 1
    - switch: west/x00
      note: laser
    # - {cube: east/c2}
"""


def mark(words, code=0):
    return run_json("mark fleet.yaml", words, code=code)


def text():
    return Path("fleet.yaml").read_bytes().decode()


def states():
    pods = tpuplan.load_fleet("fleet.yaml").pods
    found = {f"{p.name}/{c.name}": p.state_of(c) for p in pods for c in p.cubes}
    return {address: state for address, state in found.items() if state != "ready"}


def import_nodes(*not_ready):
    nodes = cluster("a", "b")
    for number in not_ready:
        nodes["a"][number]["status"]["conditions"][0]["status"] = "False"
    return ["import", "kubernetes", str(save(nodes)), "--out", "fleet.yaml"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("words", "old", "new"),
    [
        (
            "failed TPU-A1-07 --note 'psu: #2'",
            "note: laser\n",
            'note: laser\n    - {host: east/c1/h7, note: "psu: #2"}\n',
        ),
        ("failed west/x00 --note mirror", "laser", "mirror"),
        ("ok east/c1/h1", "- {host: east/c1/h1}  # ticket 1", "# ticket 1"),
        ("ok west/x00", "    - switch: west/x00\n      note: laser\n", ""),
        ("ok east/c2", "state: cordoned  # fan", "# fan"),
        ("draining east/c2", "cordoned", "draining"),
        ("draining tpu-a1-07", '.net"}', '.net", state: draining}'),
        ("cordoned west", "# so far\n", "# so far\n      state: cordoned\n"),
        (
            "cordoned west/c2",
            "cubes: 2  # so far\n",
            "cubes:  # so far\n          - {name: c1, port: 1}\n"
            "          - {name: c2, port: 2, state: cordoned}\n",
        ),
    ],
)
def test_comments_indents_and_line_ends_are_kept(words, old, new, line_end):
    write("fleet.yaml", COMMENTED.replace("\n", line_end))
    assert mark(words)["changed"]
    assert text() == COMMENTED.replace(old, new).replace("\n", line_end)
    assert not mark(words)["changed"]


@pytest.mark.parametrize(
    ("kind", "address"),
    [
        ("host", "東/c1/h5"),
        ("chip", "東/c1/1.2.3"),
        ("cube", "東/c2"),
        ("link", "東/c1/x12+"),
        ("port", "東/x12/N2"),
        ("switch", "東/x12"),
    ],
)
def test_any_part_fails_and_is_mended(kind, address):
    before = write_fleet(pod("東")).read_text()
    assert mark(f"failed {address}")["marks"] == [f"{kind} {address} is marked failed"]
    assert read("fleet.yaml")["failures"] == [{kind: address}]
    assert mark(f"ok {address}")["marks"] == [f"{kind} {address} is marked ok"]
    assert text() == before


def test_a_json_fleet_stays_json_with_its_numbers():
    data = {"format": "tpuplan/fleet/v1", "pods": [pod("😀", 2, link_gb_per_s=45.5)]}
    write("fleet.yaml", json.dumps(data, indent="\t"))
    mark("failed 😀/c1/h1")
    mark("draining 😀/c2")
    data["pods"][0]["cubes"] = cubes(2, c2={"state": "draining"})
    assert json.loads(text()) == data | {"failures": [{"host": "😀/c1/h1"}]}


@pytest.mark.parametrize(
    ("words", "changed"),
    [
        ("draining east/c1", {"east/c1": "draining"}),
        ("draining west/c1", {"west/c1": "draining"}),
        ("draining north/c1", {"north/c1": "draining"}),
        ("draining east", {"east/c1": "draining", "east/c2": "draining", "east/c3": "draining"}),
        ("ok east/c2", {"east/c2": None}),
        ("ok east/c3", {"east/c3": None}),
    ],
)
def test_what_shares_an_anchor_is_not_marked_with_it(words, changed):
    write(
        "fleet.yaml",
        """\
format: tpuplan/fleet/v1
pods:
  - &hall
    name: east
    generation: v4
    cubes: &racks
      - {name: c1, port: 1}
      - &shut {name: c2, port: 2, state: cordoned}
      - {<<: *shut, name: c3, port: 3}
  - {name: west, generation: v4, cubes: *racks}
  - <<: *hall
    name: north
""",
    )
    wanted = states() | changed
    mark(words)
    assert states() == {address: state for address, state in wanted.items() if state}


def test_a_counted_pod_on_one_line_gets_a_line_for_each_cube():
    start = "format: tpuplan/fleet/v1\npods:\n  - {name: east, generation: v4, cubes: "
    write("fleet.yaml", start + "2, spares: 1}")
    mark("draining east/c2")
    assert text() == start + (
        "[\n      {name: c1, port: 1},\n      {name: c2, port: 2, state: draining}\n"
        "    ], spares: 1}"
    )


def test_a_list_in_brackets_keeps_each_comment_by_its_entry():
    start = "format: tpuplan/fleet/v1\npods: [{name: e, generation: v4, cubes: 2}]\nfailures: [\n"
    write("fleet.yaml", start + "  {cube: e/c1}  # wet\n]\n")
    mark("failed e/c2")
    assert text() == start + "  {cube: e/c1},  # wet\n  {cube: e/c2}\n]\n"
    mark("ok e/c1")
    assert "# wet" in text() and read("fleet.yaml")["failures"] == [{"cube": "e/c2"}]


def test_a_short_name_that_two_hosts_have_is_refused():
    hosts = {f"c{n}": {"hosts": f"tpu-[01-16].hall{n}.net"} for n in (1, 2)}
    write_fleet(pod(cubes=cubes(2, **hosts)))
    message = mark("failed tpu-07", code=1)["problems"][0]["message"]
    assert "tpu-07.hall1.net" in message and "tpu-07.hall2.net" in message
    assert mark("failed tpu-07.hall2.net")["marks"] == ["host east/c2/h7 is marked failed"]


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("failed east/c1/h2 east/c9", "unknown-part"),
        ("failed east/c1/h2 east", "bad-value"),
        ("draining east/c1 east/x12", "bad-value"),
        ("failed east/c1/h2 --plan missing", "no-plan"),
    ],
)
def test_if_one_thing_is_refused_nothing_is_marked(words, code):
    write("fleet.yaml", COMMENTED)
    assert codes(mark(words, code=1)) == [code]
    assert text() == COMMENTED


def test_a_mend_says_what_is_still_wrong_with_the_cube():
    listed = cubes(1, c1={"state": "draining"})
    write_fleet(pod(cubes=listed), failed=["host east/c1/h1", "host east/c1/h2"])
    assert mark("ok east/c1/h1")["notes"] == [
        "Still failed in east/c1: east/c1/h2.",
        "east/c1 is still draining; `tpuplan mark fleet.yaml ok east/c1` ends that.",
    ]


def test_with_a_plan_it_says_what_allocate_then_does():
    write_fleet(pod())
    allocate(ask("a", "4x4x8"), ask("huge", "8x8x8"), code=3)
    before = snapshot()
    assert run("mark fleet.yaml failed east/c1/h5 --plan plan").stdout.splitlines() == [
        "Host east/c1/h5 is marked failed.",
        "",
        "The next `tpuplan allocate` will do this:",
        "  Must restart",
        "    - a: host east/c1/h5 failed; now on c3",
        "Wrote fleet.yaml",
    ]
    foretold = mark("failed east/c1/h5 --plan plan")["allocate"]
    assert snapshot() == before
    assert foretold.items() <= allocate().items()


def test_a_long_preview_is_shown_whole_with_the_flag_that_it_names():
    write_fleet(pod(cubes=12))
    allocate(ask("g", "4x4x4", count=12))
    words = "mark fleet.yaml failed east/x00 --plan plan"
    assert "... and 2 more (--all shows them)" in run(words).stdout
    assert run(words, "--all").stdout.count("is degraded") == 12


def test_an_import_may_bring_back_its_own_failure_and_never_clears_an_operators():
    run(*import_nodes(0))
    address = tpuplan.load_fleet("fleet.yaml").pods[0].failures[0].address
    assert mark(f"ok {address}")["notes"] == [
        f"The import `kubernetes` reported {address}, and may bring that back on its next run."
    ]
    run(*import_nodes(0))
    assert mark(f"failed {address}")["changed"]
    run(*import_nodes())
    assert read("fleet.yaml")["failures"] == [{"cube": address}]


def test_two_marks_and_an_import_at_once_lose_nothing():
    run(*import_nodes())
    commands = [
        ["mark", "fleet.yaml", "failed", "block-a/b/h1"],
        ["mark", "fleet.yaml", "draining", "block-a/b"],
        import_nodes(0),
    ]
    runs = [
        subprocess.Popen([sys.executable, "-m", "tpuplan", *words], stdout=subprocess.DEVNULL)
        for words in commands
    ]
    assert [process.wait() for process in runs] == [0, 0, 0]
    failures = tpuplan.load_fleet("fleet.yaml").pods[0].failures
    assert sorted(failure.cube for failure in failures) == ["a", "b"]
    assert states() == {"block-a/b": "draining"}


def test_the_function_takes_one_part_or_several():
    write_fleet(pod())
    assert tpuplan.mark("fleet.yaml", "FAILED", "east/c1").changed
    marked = tpuplan.mark(Path("fleet.yaml"), "failed", ["east/c1", "east/c2"])
    assert marked.marks == (
        "cube east/c1 was already marked failed",
        "cube east/c2 is marked failed",
    )
    assert marked.fleet == tpuplan.load_fleet("fleet.yaml") and marked.preview is None
    with pytest.raises(tpuplan.TpuplanError, match="did you mean `failed`"):
        tpuplan.mark("fleet.yaml", "faild", ["east/c3"])
