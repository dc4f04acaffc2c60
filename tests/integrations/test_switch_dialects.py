"""Read-backs and commands in each vendor's every form, for a plan that wants 1-1 and 2-2 on x00."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support import allocate, ask, calls, pod, run, run_json, write, write_fleet

CONFIG = """\
CROSS CONNECT ID    A SIDE    B SIDE
------------------  --------  --------
job one             1A        1B
2A-2B               2A        2B
"""
STATUS = """\
CROSS CONNECT ID    STATUS    PHYSICAL PATH
------------------  --------  -------------------------------
job one             enabled   1A, panel IN 1, panel OUT 1, 1B
2A-2B               {}  2A, panel IN 2, panel OUT 2, {}B
"""
LIT, GHOST = STATUS.format("enabled ", 2), "{}  enabled   4A, panel IN 4, panel OUT 4, 3B\n"
MGMT = "id a_side b_side a_side_status b_side_status\nconn-7 1A 1B tuned tuned\n"
XML = '<?xml version="1.0"?>\n<p:cross-connects xmlns:p="urn:x">{}</p:cross-connects>'
PAIR = "<p:pair><p:egress> 138 </p:egress><p:ingress>2</p:ingress></p:pair>"


@pytest.fixture(autouse=True)
def planned():
    write_fleet(pod())
    allocate(ask("a", "4x4x8", wiring="regular", cubes=["c1", "c2"]))


def restconf(config, status):
    entries = [{"cross_connect_id": k, "a_side": a, "b_side": b} for k, a, b in config]
    states = [{"cross_connect_id": key, "status": state} for key, state in status.items()]
    return {
        "sonic-ocs:OCS_CROSS_CONNECT": {"OCS_CROSS_CONNECT_LIST": entries},
        "sonic-ocs:OCS_CROSS_CONNECT_TABLE": {"OCS_CROSS_CONNECT_LIST": states},
    }


def drift(table, name="x00.txt"):
    write(f"live/east/{name}", table if isinstance(table, str) else json.dumps(table))
    return run_json("drift fleet.yaml plan live", code=1)


def findings(table, name="x00.txt"):
    found = drift(table, name)
    assert not found["problems"] and "east/x00" not in found["unknown"]
    return [f"{f['north']}-{f['south']} {f['kind']}" for f in found["findings"]]


def export(table, flags="", target="sonic"):
    write("live/east/x00.txt", table)
    run_json(f"export {target} fleet.yaml plan --from live --out out", flags)
    return "out/east/x00.sh"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (CONFIG, []),
        (STATUS.format("disabled", 2), ["2-2 untuned"]),
        (CONFIG + "\n" + STATUS.format("invalid ", 2), ["2-2 untuned"]),
        (CONFIG + STATUS.format("enabled ", 3), ["2-2 missing", "2-3 conflicting"]),
        (CONFIG + LIT + GHOST.format("conn-9"), ["4-3 stale"]),
        (MGMT + "x 2A 2B tuned blocked\n", ["2-2 untuned"]),
        (
            restconf([("9A-9B", "1A", "1B")], {"9A-9B": "enabled", "2A-4B": "enabled"}),
            ["2-2 missing", "2-4 conflicting"],
        ),
        (restconf([("a", "1A", "1B"), ("b", "2A", "2B")], {"a": "enabled"}), ["2-2 untuned"]),
        ({}, ["1-1 missing", "2-2 missing"]),
        ({"optical-switch:pair": [{"ingress": 2, "egress": 138}]}, ["1-1 missing"]),
    ],
)
def test_each_form_of_table_gives_its_circuits(table, expected):
    assert findings(table) == expected


def test_polatis_xml_is_read_and_an_error_page_is_not():
    assert findings(XML.format(PAIR), "x00.xml") == ["1-1 missing"]
    for text in ("<html>Log in</html>", XML.format(PAIR)[:-5]):
        assert "east/x00" in drift(text, "x00.xml")["unknown"]


@pytest.mark.parametrize(
    "prompt",
    ["admin@tpuplan:~$ ", "[me@ocs tpuplan]# ", "tpuplan-ocs1# ", "[tpuplan] $ ", "$ "],
)
def test_prompts_are_passed_over_even_if_they_say_tpuplan(prompt):
    paste = f"{prompt}show ocs-cross-connect\n{CONFIG}{prompt}sudo show ocs-cross-connect-table\n"
    assert findings(paste + STATUS.format("disabled", 2) + prompt) == ["2-2 untuned"]


def test_a_terminals_colour_codes_are_passed_over():
    lines = STATUS.format("disabled", 2).splitlines()
    assert findings("".join(f"\x1b[01;32m{line}\x1b[0m\n" for line in lines)) == ["2-2 untuned"]


def test_a_status_entry_on_unknown_ports_is_named():
    found = drift(restconf([], {"conn-7": "enabled"}))
    assert found["unplaceable"] == [{"switch": "east/x00", "key": "conn-7"}]


def test_an_empty_file_is_unknown_unless_the_switch_is_a_polatis():
    write("live/east/x01.txt", CONFIG.replace("2B", "3B"))
    found = drift("")
    assert "east/x00" in found["unknown"] and {f["switch"] for f in found["findings"]} == {"x01"}
    write_fleet(pod(control={"driver": "polatis", "url": "https://localhost/{switch}"}))
    assert "east/x00" not in drift("")["unknown"]


@pytest.mark.parametrize(
    ("dialect", "expected"),
    [
        ("", ["ocs|cross-connect|delete|it's $x", "ocs|cross-connect|add|2A-2B|safe"]),
        (
            "--dialect design",
            [
                "ocs-cross-connect|delete|it's $x",
                "ocs-cross-connect|add|2A-2B|--a-side|2A|--b-side|2B",
            ],
        ),
    ],
)
def test_each_dialect_deletes_by_the_key_that_the_switch_gave(dialect, expected):
    script = export(MGMT + "it's $x 2A 3B tuned tuned\n", dialect)
    assert ["|".join(words) for words in calls(script, "config")] == expected


@pytest.mark.parametrize(("key", "dialect"), [("4A-3B", "mgmt"), ("conn-9", "design")])
def test_a_ghost_is_added_and_deleted_again(key, dialect):
    script = export(CONFIG + LIT + GHOST.format(key), f"--dialect {dialect}")
    assert [words[words.index(key) - 1] for words in calls(script, "config")] == ["add", "delete"]


@pytest.mark.parametrize(
    "table", [CONFIG + LIT + GHOST.format("conn-9"), CONFIG + "1A-1B,2A-2B  4A  3B\n"]
)
def test_a_script_stops_at_a_key_that_its_dialect_cannot_say(table):
    with pytest.raises(subprocess.CalledProcessError) as stop:
        calls(export(table), "config")
    assert "over RESTCONF" in stop.value.stderr and not stop.value.stdout


def test_polatis_gets_one_pair_a_post():
    bodies = [json.loads(words[-1]) for words in calls(export("", target="polatis"), "curl", "URL")]
    assert bodies == [{"optical-switch:pair": [{"ingress": n, "egress": 136 + n}]} for n in (1, 2)]


def test_an_export_that_skips_a_switch_says_so_in_its_json_and_last_line():
    run_json("export sonic fleet.yaml plan --out live")
    write("live/east/y12.json", "")
    Path("live/east/z00.json").unlink()
    command = "export sonic fleet.yaml plan --from live --out out"
    assert [entry["switch"] for entry in run_json(command)["skipped"]] == ["east/y12", "east/z00"]
    assert "skipped 2 switches: east/y12 and east/z00" in run(command).stdout.splitlines()[-1]
