import csv
import io
import json
import shutil
from pathlib import Path

import pytest

from tests.support import (
    allocate,
    ask,
    calls,
    codes,
    cubes,
    pod,
    run,
    run_json,
    tables,
    write,
    write_fleet,
)


def held():
    return {switch: {(n, s) for n, s, _ in circuits} for (_, switch), circuits in tables().items()}


def apply(target, switches):
    """Switches that refuse a busy port, and the removal of a circuit that they lack."""
    for script in Path("out/east").glob("*.sh"):
        table = switches.setdefault(script.stem, set())
        for words in calls(script, *(["config"] if target == "sonic" else ["curl", "URL"])):
            adds = []
            if target == "sonic":
                pairs = [
                    tuple(int(port[:-1]) for port in name.split("-"))
                    for name in words[3].split(",")
                ]
                if words[2] == "delete":
                    table.remove(*pairs)
                else:
                    assert words[4:] == ["safe"]
                    adds = pairs
            elif "DELETE" in words:
                table.remove(next(pair for pair in table if words[-1].endswith(f"/pair={pair[0]}")))
            else:
                adds = [
                    (p["ingress"], p["egress"] - 136)
                    for p in json.loads(words[-1])["optical-switch:pair"]
                ]
            for north, south in adds:
                assert all(north != n and south != s for n, s in table)
                table.add((north, south))
    return switches


def export(target, flags=""):
    return run_json("export", target, "fleet.yaml plan --out out", flags)


@pytest.fixture
def planned():
    write_fleet(pod())
    allocate(ask("a", "4x4x8"))


@pytest.mark.parametrize("target", ["sonic", "polatis"])
def test_the_commands_lead_to_the_plan_even_past_a_change_never_applied(planned, target):
    export(target)
    switches = apply(target, {})
    assert switches == held()
    shutil.copytree("out", "live")
    assert run_json("drift fleet.yaml plan live")["switches"] == []
    write_fleet(pod(), failed=["cube east/c1"])
    assert "failed-part" in codes(run_json("export", target, "fleet.yaml plan --out out", code=1))
    allocate()
    export(target)
    assert apply(target, {name: set(table) for name, table in switches.items()}) == held()
    allocate(flags="--slice b=4x4x4")
    export(target, "--from live")
    assert apply(target, switches) == held()


def test_the_tables_are_in_each_vendors_form(planned):
    export("sonic")
    assert json.loads(Path("out/east/z00.json").read_text())["OCS_CROSS_CONNECT"]["1A-2B"] == {
        "a_side": "1A",
        "b_side": "2B",
    }
    assert "holds no circuit" in " ".join(
        Path("out/east/z00.sh").read_text().replace("#", "").split()
    )
    export("polatis")
    assert json.loads(Path("out/east/z00.json").read_text())["optical-switch:cross-connects"][
        "pair"
    ][0] == {"ingress": 1, "egress": 138}


def test_a_failed_switch_gets_no_commands_and_all_when_it_returns(planned):
    export("sonic")
    write_fleet(pod(), failed=["switch east/z00"])
    allocate()
    export("sonic")
    assert not list(Path("out").rglob("*.sh"))
    write_fleet(pod())
    allocate()
    export("sonic")
    assert apply("sonic", {}) == {"z00": held()["z00"]}


def test_drift_of_every_kind_and_the_least_mend(planned):
    shutil.copytree("plan/switches", "live")
    for switch in ("x00", "x01", "x02", "x03"):
        Path(f"live/east/{switch}.yaml").unlink()
    header = (
        "admin@ocs:~$ show ocs cross-connect status\nid  a_side  b_side  a_side_status  "
        "b_side_status\n--  ---  ---\n"
    )
    write(
        "live/east/x00.txt",
        header
        + "1A-1B 1A 1B tuned blocked\n1A-41B 1A 41B tuned tuned\n2A-2B 2A 2B connected connected\n",
    )
    write("live/east/x01.txt", header + "1A-1B 1A 1B failed tuned\n2A-2B 2A 2B tuning tuning\n")
    write(
        "live/east/x02.json",
        json.dumps(
            {
                "optical-switch:cross-connects": {
                    "pair": [{"ingress": 1, "egress": 137}, {"ingress": 9, "egress": 145}]
                }
            }
        ),
    )
    found = run_json("drift fleet.yaml plan live", code=1)
    assert [(f["switch"], f["kind"], f["north"], f["slices"]) for f in found["findings"]] == [
        ("x00", "untuned", 1, ["a"]), ("x00", "conflicting", 1, ["a"]),
        ("x01", "untuned", 1, ["a"]), ("x01", "untuned", 2, ["a"]),
        ("x02", "missing", 2, ["a"]), ("x02", "stale", 9, []),
    ]  # fmt: skip
    mends = [
        [[c["south"] for c in change[verb]] for verb in ("remove", "add")]
        for change in found["switches"]
    ]
    assert (mends, found["unknown"]) == ([[[41], []], [[1], [1]], [[9], [2]]], ["east/x03"])
    assert "Slices harmed: a." in run("drift fleet.yaml plan live").stdout


def test_a_switch_with_no_read_back_is_not_clean_and_a_bad_one_is_located(planned):
    shutil.copytree("plan/switches", "live")
    Path("live/east/x00.yaml").unlink()
    assert run_json("drift fleet.yaml plan live", code=1)["unknown"] == ["east/x00"]
    write(
        "live/east/x00.json", '{"OCS_CROSS_CONNECT": {\n"1A-1B": {"a_side": "1B", "b_side": "1B"}}}'
    )
    assert [
        (p["line"], p["code"]) for p in run_json("drift fleet.yaml plan live", code=1)["problems"]
    ] == [(2, "port-range")]


def test_the_cabling_sheet_has_every_fibre_as_text():
    write_fleet(
        pod(cubes=cubes(2, c1={"name": "=1+1"}), patches=[{"link": "c2/y03-", "port": 130}])
    )
    rows = list(csv.DictReader(io.StringIO(run("cabling fleet.yaml").stdout)))
    assert len({(row["switch"], row["port"]) for row in rows}) == len(rows) == 2 * 96
    assert rows[0]["cube"] == "'=1+1"
    assert [list(row.values()) for row in rows if row["patched"] == "True"] == [
        ["east", "c2", "y-", "(0 3)", "y03", "S130", "True"]
    ]


def test_no_output_can_overwrite_an_input(planned):
    export("sonic")
    for line in (
        "export sonic fleet.yaml plan --from out --out out",
        "export sonic fleet.yaml plan --out plan",
        "cabling fleet.yaml --out fleet.yaml",
    ):
        assert run(line).exit_code in (1, 2)
    run_json("verify fleet.yaml plan")
