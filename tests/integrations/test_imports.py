import json
from pathlib import Path

import pytest

import tpuplan
from tests.nodes import cluster, label, save
from tests.support import by_name, codes, cubes, pod, read, run, run_json, write, write_fleet

OPERATORS_FILE = """\
# Hall 2. Ask before recabling.
format: tpuplan/fleet/v1
pods:
  - name: east   # the old pod
    generation: v4
    cubes:
      - {name: 010, port: 7, hosts: "t-[01-16]"}  # odd name
      - {name: no, port: 8, state: draining}
      - {name: c3, port: 9, note: 2026-13-45}
    patches:
      - {link: 010/x12+, port: 130}
failures:
  - {link: east/c3/x00+, note: mine}
  # ordered a new fibre
"""


def failures(path="fleet.yaml"):
    return {f.address for pod in tpuplan.load_fleet(path).pods for f in pod.failures}


def import_sheet(text, flags="", code=0):
    return run_json("import csv", write("sheet.csv", text), "--out fleet.yaml", flags, code=code)


def test_every_kind_of_node_trouble_and_nothing_guessed():
    cubes = cluster("ok", "down", "short", "chips", "cordon", "weak", "sick", "1234e5")
    cubes["down"][3]["status"]["conditions"][0]["status"] = "Unknown"
    cubes["short"].pop()
    cubes["chips"][0]["status"]["allocatable"]["google.com/tpu"] = "3"
    cubes["cordon"][5]["spec"]["unschedulable"] = True
    label(cubes["weak"], "gke-tpu-partition-4x4x4-state", "DEGRADED")
    label(cubes["sick"], "gke-tpu-partition-4x4x4-state", "UNHEALTHY")
    label(cubes["1234e5"], "gke-tpu-slice", "theirs")
    printed = run("import kubernetes", save(cubes))
    assert "Passed over 1 node with no TPU" in printed.stderr
    fleet = read(write("fleet.yaml", printed.stdout))
    assert {f["cube"].split("/")[1] for f in fleet["failures"]} == {
        "down",
        "short",
        "chips",
        "sick",
    }
    pod, found = fleet["pods"][0], by_name(fleet["pods"][0]["cubes"])
    assert (pod["managed"], pod["generation"]) == ("gke", "tpu7x")
    assert (found["cordon"]["state"], found["weak"]["state"], found["1234e5"]["held_by"]) == (
        "cordoned",
        "degraded",
        "theirs",
    )
    assert not any("port" in cube or "hosts" in cube for cube in found.values())


def test_a_refresh_changes_only_what_the_import_wrote():
    cubes = cluster("a", "b", "c")
    label(cubes["a"] + cubes["b"], "gke-tpu-partition-4x4x4-state", "DEGRADED")
    cubes["c"].pop()
    run("import kubernetes", save(cubes), "--out fleet.yaml")
    text = (
        Path("fleet.yaml")
        .read_text()
        .replace("name: b, state: degraded", "name: b, state: draining")
    )
    write("fleet.yaml", text + "  # watch c\n  - {cube: block-a/b}\n")
    run("import kubernetes", save(cluster("a", "c", "d")), "--out fleet.yaml")
    states = {cube["name"]: cube.get("state") for cube in read("fleet.yaml")["pods"][0]["cubes"]}
    assert states == {"a": None, "b": "draining", "c": None, "d": None}
    assert [f.get("source") for f in read("fleet.yaml")["failures"]] == [None, "kubernetes"]
    assert "# watch c" in Path("fleet.yaml").read_text()
    assert not run_json("import kubernetes nodes.json --out fleet.yaml")["changed"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_refresh_and_its_undoing_keep_every_byte_of_the_operators(line_end):
    original = OPERATORS_FILE.replace("\n", line_end).encode()
    write("fleet.yaml", original)
    import_sheet("host,cube,state,note\nT-07,,down,DIMM\n,no,cordoned,\n,c3,degraded,\n")
    assert failures() == {"east/010/h7", "east/c3/x00+"}
    assert [cube.state for cube in tpuplan.load_fleet("fleet.yaml").pods[0].cubes] == [
        "ready",
        "draining",
        "degraded",
    ]
    import_sheet("host,state\nt-07,ok\n")
    assert Path("fleet.yaml").read_bytes() == original


@pytest.mark.parametrize(
    "fleet",
    [
        "format: tpuplan/fleet/v1\npods:\n- {name: a, generation: v4, cubes: 2}\n- {name: "
        "b, generation: v4, cubes: 2}\nfailures:\n",
        "format: tpuplan/fleet/v1\npods:\n- &p\n  name: a\n  generation: v4\n  cubes: "
        "2\n- {<<: *p, name: b}\n",
        "format: tpuplan/fleet/v1\npods:\n- {name: a, generation: v4, cubes: &c [{name: c1, "
        "port: 1}, {name: c2, port: 2}]}\n- {name: b, generation: v4, cubes: *c}\n",
        json.dumps(
            {
                "format": "tpuplan/fleet/v1",
                "pods": [{"name": n, "generation": "v4", "cubes": 2} for n in "ab"],
            }
        ),
    ],
    ids=["counts", "merge key", "shared list", "json"],
)
def test_one_cubes_state_reaches_no_other_pod(fleet):
    write("fleet.yaml", fleet)
    import_sheet("pod,cube,state\na,c2,cordoned\nb,c1,failed\n")
    states = [cube.state for pod in tpuplan.load_fleet("fleet.yaml").pods for cube in pod.cubes]
    assert (states, failures()) == (["ready", "cordoned", "ready", "ready"], {"b/c1"})


@pytest.mark.parametrize(
    "text",
    [
        (
            "Inventaire été;;\r\n\r\nPOD;Generation;Rack;OCS "
            "Port;Status\r\né;V4;=1+1;1,0;OK\r\n;;;;\r\né;v4;a b;2;Not Ready\r\n"
        ).encode(),
        "state\tport\tcube\tpod\tgeneration\n\t1\t'=1+1\té\tv4\nfailed\t2\ta b\té\t\n".encode(
            "utf-16"
        ),
    ],
)
def test_a_sheet_as_people_save_it(text):
    clean = "pod,generation,cube,port,state\né,v4,=1+1,1,ready\né,v4,a b,2,failed\n".encode(
        "utf-8-sig"
    )
    assert (
        run("import csv", write("a.csv", text)).stdout
        == run("import csv", write("clean/a.csv", clean)).stdout
        != ""
    )


def test_hosts_are_named_only_with_their_positions():
    rows = "".join(f"r1,5,n{n},{17 - n},{'down' if n == 1 else 'up'}\n" for n in range(1, 17))
    import_sheet(
        f"cube,port,host,slot,state\n{rows}r2,6,other,,down\n", "--pod east --generation v4"
    )
    assert failures() == {"east/r1/h16", "east/r2"}
    assert [cube.hosts[:1] for cube in tpuplan.load_fleet("fleet.yaml").pods[0].cubes] == [
        ("n16",),
        (),
    ]


def test_bad_imports_are_located_and_write_nothing():
    found = import_sheet(
        "pod,generation,cube,port,state\na,v4,r1,1,redy\na,v4,r2,1,ok\na,v5p,r3,3,ok\n", code=1
    )
    assert {(p["line"], p["code"]) for p in found["problems"]} >= {
        (2, "bad-value"),
        (3, "duplicate-port"),
        (4, "conflict"),
    }
    cubes = cluster("a")
    cubes["a"].append(cubes["a"][0])
    twice = run_json("import kubernetes", save(cubes), "--out fleet.yaml", code=1)
    assert codes(twice) == ["duplicate-host"] and twice["problems"][0]["line"] > 300
    for text, code in (
        ("", "syntax"),
        ('{"items": [', "syntax"),
        ("[" * 100_000, "limit"),
        ('{"items": []}', "missing-key"),
    ):
        assert codes(run_json("import kubernetes", write("bad.json", text), code=1)) == [code]
    assert not Path("fleet.yaml").exists()


def test_the_operators_holder_stays_and_the_imports_note_follows():
    write_fleet(pod(cubes=cubes(2, c1={"held_by": "mine"})))
    assert (
        "keeps your held_by mine"
        in import_sheet("cube,state,held by,note\nc1,ok,x,\nc2,down,,see #12\n")["notes"][0]
    )
    import_sheet("cube,state,note\nc2,down,see #13\n")
    assert read("fleet.yaml")["failures"][0]["note"] == "see #13"
    import_sheet("cube,state\nc2,ok\n")
    assert "#" not in Path("fleet.yaml").read_text()
    assert tpuplan.load_fleet("fleet.yaml").pods[0].cubes[0].held_by == "mine"


def test_a_cordoned_cube_is_still_degraded():
    nodes = cluster("a")
    label(nodes["a"], "gke-tpu-partition-4x4x4-state", "DEGRADED")
    for cordoned, state in ((True, "cordoned"), (False, "degraded")):
        nodes["a"][0]["spec"]["unschedulable"] = cordoned
        run("import kubernetes", save(nodes), "--out fleet.yaml")
        block = tpuplan.load_fleet("fleet.yaml").pods[0]
        assert (block.cubes[0].state, block.bad_links(block.cubes[0])) == (state, 1)
