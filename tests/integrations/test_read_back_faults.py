"""Switch tables as people paste them, and the place and code of each fault in one."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import allocate, ask, pod, run_json, write, write_fleet

SONIC, POLATIS = "OCS_CROSS_CONNECT", "optical-switch:cross-connects"
HEADER = "id a_side b_side a_side_status b_side_status\n"


@pytest.fixture(scope="module")
def empty_pod(tmp_path_factory):
    """A pod of 20 ports a side that runs nothing, so each circuit read back is a finding."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("empty"))
        write_fleet(pod(cubes=1, ports=20, max_cubes=8))
        allocate(ask("small", "2x2x1"))
        return Path.cwd()


@pytest.fixture
def read_back(empty_pod):
    def drift(table):
        shutil.copy(empty_pod / "fleet.yaml", ".")
        text = table if isinstance(table, str) else json.dumps(table, indent=1)
        write("live/east/y21.txt", text)
        return run_json("drift fleet.yaml", empty_pod / "plan", "live", code=1)

    return drift


def test_a_faulty_read_back_keeps_the_keys_of_the_refusal_that_it_once_was(read_back):
    faulty = read_back(pairs((3, 41)))
    assert not faulty["ok"] and faulty["problems"] and faulty["checked"]["switches"] == 0
    assert read_back(pairs())["checked"] == {"switches": 1, "clusters": 0}


def pairs(*ends):
    return {POLATIS: {"pair": [{"ingress": a, "egress": b} for a, b in ends]}}


@pytest.mark.parametrize(
    ("table", "circuits"),
    [
        ({POLATIS: {}}, []),
        (pairs((1, 40), (20, 21)), [(1, 20, None), (20, 1, None)]),
        ({SONIC: {"any": {"a_side": " 20a", "b_side": "1B"}}}, [(20, 1, None)]),
        (
            "Sorted by a_side\n| ID | A_SIDE | B_SIDE |\n+--+--+--+\n|c|3A|7B|\nTotal: 1\n",
            [(3, 7, None)],
        ),
        (HEADER + "c 3A 7B tuned tuned\nsorted by b_side\nd 4A 2B tuned connected\n",
         [(3, 7, None), (4, 2, None)]),
        (HEADER + "c 3A 7B tuned tuned\nadmin@ocs:~$ show ocs port status\n", [(3, 7, None)]),
        (HEADER + "c 3A 7B failed tuning\nd 4A 2B tuning blocked\n",
         [(3, 7, "failed"), (4, 2, "blocked")]),
    ],
)  # fmt: skip
def test_a_table_gives_its_circuits_and_the_worse_state_of_each(read_back, table, circuits):
    found = read_back(table)
    assert "east/y21" not in found["unknown"]
    assert [(f["north"], f["south"], f["state"]) for f in found["findings"]] == circuits


@pytest.mark.parametrize(
    ("table", "code", "line", "words"),
    [
        ({POLATIS: {"other": 1, "pair": 3}}, "bad-type", 4, "`pair`"),
        ({"other": 1, POLATIS: []}, "bad-type", 3, "`pair`"),
        ({POLATIS: {"pair": ["3>27"]}}, "port-range", 4, "from 21 to 40"),
        (pairs((3, 27), (4, 20)), "port-range", 8, "from 21 to 40"),
        (pairs((3, 41)), "port-range", 4, "from 21 to 40"),
        (pairs((21, 27)), "port-range", 4, "from 1 to 20"),
        (pairs(("north", 27)), "port-range", 4, "from 1 to 20"),
        ({"other": 1, SONIC: []}, "bad-type", 3, SONIC),
        ({SONIC: {"3A-7B": "up"}}, "port-range", 3, "`a_side`"),
        ({SONIC: {"c": {"a_side": "3A", "b_side": "21B"}}}, "port-range", 3, "1B to 20B"),
    ],
)
def test_a_fault_in_json_is_located(read_back, table, code, line, words):
    (problem,) = read_back(table)["problems"]
    assert (problem["code"], problem["line"]) == (code, line) and words in problem["message"]


@pytest.mark.parametrize(
    ("text", "code", "line", "words"),
    [
        (HEADER + "\n3A-7B\n", "syntax", 3, "cut short"),
        (HEADER + "c 0A 7B tuned tuned\n", "port-range", 2, "0A"),
        (HEADER + "c 3A 7B tuned blokced\n", "bad-value", 2, "blocked"),
        ("\npermission denied\n", "unknown-format", 1, "show ocs cross-connect status"),
    ],
)
def test_a_fault_in_a_pasted_table_is_located(read_back, text, code, line, words):
    (problem,) = read_back(text)["problems"]
    assert (problem["code"], problem["line"], problem["column"]) == (code, line, 1)
    assert words in problem["message"]
