import json
from pathlib import Path
from random import Random

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import tpuplan
from tests.support import TOPOLOGIES, allocate, ask, codes, pod, read, run_json, write, write_fleet
from tpuplan.model.problem_codes import CODES
from tpuplan.text import yaml_out

CLEAN = """\
format: tpuplan/fleet/v1
pods:
  - {name: 東😀, generation: v4, cubes: 4, spares: 1}
  - {name: west, generation: v4, cubes: 4, spares: 1}
failures:
  - {host: west/c3/h5}
"""
SAVED_AS = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "json": json.dumps(yaml.safe_load(CLEAN), indent="\t"),
    "markers": f"---\n# comment\n{CLEAN}...\n---\n",
    "quoted numbers": CLEAN.replace(": 4", ': "4"'),
    "case and spaces": CLEAN.replace("v4", "' V4 '")
    .replace("west/c3/h5", "WEST / C3 / H5")
    .replace("pods", "Pods"),
    "merge keys": CLEAN.replace("- {name: 東", "- &p {name: 東").replace(
        "{name: west, generation: v4, cubes: 4, spares: 1}", "{name: west, <<: *p}"
    ),
    "empty values": CLEAN.replace("spares: 1}", "spares: 1, patches: , state: ~}"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(form):
    clean = tpuplan.load_fleet(write("clean.yaml", CLEAN))
    assert tpuplan.load_fleet(write("saved.yaml", SAVED_AS[form])) == clean


@pytest.mark.parametrize(
    "name",
    [
        "010",
        "no",
        "1e3",
        "2026-01-02",
        "2026-13-45",
        "1:30",
        "y",
        "0x1F",
        "имя",
        "a b",
        "=1+1",
        "<b>",
    ],
)
def test_a_name_that_yaml_would_misread_stays_text(name):
    write(
        "fleet.yaml",
        f"format: tpuplan/fleet/v1\nfailures:\npods:\n- name: {name}\n  generation: "
        f"v4\n  cubes:\n  - name: {name}\n    port: 010\n",
    )
    allocate(ask(name, "4x4x4"))
    placed = read("plan/plan.yaml")["slices"][0]
    assert (placed["name"], placed["pod"], placed["cubes"]) == (name, name, [name])
    assert read(f"plan/switches/{name}/x00.yaml")["cross_connects"] == [
        {"north": 10, "south": 10, "slice": name}
    ]
    assert not allocate()["changed"]


@given(
    st.text()
    | st.floats(allow_nan=False, allow_infinity=False, width=32).map(lambda x: float(f"{x:.9g}"))
)
def test_any_written_value_reads_back(value):
    assert yaml.safe_load(f"[{yaml_out.flow(value)}]") == [value]


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("faulty/*.yaml")), ids=lambda path: path.stem
)
def test_each_marked_line_and_no_other_is_reported(path):
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    marked = [
        (number, code)
        for number, line in lines
        if "# !" in line
        for code in line.split("# !")[1].split()
    ]
    problems = tpuplan.validate([path]).problems
    assert sorted((p.line, p.code) for p in problems) == sorted(marked)
    assert all(CODES[p.code] == p.severity and p.column for p in problems)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("format: tpuplan/fleet/v1\npods:\n\t- name: a\n", "tab-indent", 3),
        (CLEAN + "---\n" + CLEAN, "second-document", 8),
        ("format: tpuplan/fleet/v1\n# café\n".encode("cp1252"), "encoding", 2),
        ("format: tpuplan/fleet/v2\n", "newer-format", 1),
        ("format: tpuplan/flet/v1\n", "unknown-format", 1),
        ("pods: []\n", "missing-format", 1),
        ("", "missing-format", 1),
        ("format: tpuplan/requests/v1\n", "missing-key", 1),
        ("a: 1\nb: \x00\n", "syntax", 2),
        ("a: &a [*a]\n", "syntax", 1),
        ("a: !!python/name:os.getcwd x\n", "syntax", 1),
        ("[" * 100_000, "limit", 1),
        (BOMB, "limit", 19),
        ("".join(f"k{n}: 1\n" for n in range(2000)), "limit", 1001),
        ("format: tpuplan/fleet/v1\npods:\n" + "- {cubes: 1024}\n" * 70, "limit", 67),
        (
            f"format: tpuplan/fleet/v1\npods: [&p {{cubes: [{'{}, ' * 1000}]}}{', *p' * 60}]",
            "limit",
            1,
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_ambiguous_or_oversized_file_names_the_cause(text, code, line):
    problems = run_json("validate", write("f.yaml", text), code=1)["problems"]
    assert [(p["code"], p["line"]) for p in problems] == [(code, line)]


def test_a_misspelt_key_gets_its_mend_from_every_command():
    write("fleet.yaml", CLEAN.replace("failures", "failuers"))
    found = run_json("validate fleet.yaml", code=1)["problems"]
    assert found[0]["message"] == "unknown key `failuers`; did you mean `failures`?"
    for command in ("allocate fleet.yaml", "verify fleet.yaml plan", "status fleet.yaml"):
        assert run_json(command, code=1)["problems"] == found
    assert not Path("plan").exists()


def test_the_arguments_in_the_wrong_order_are_noticed():
    swapped = run_json(
        "allocate", TOPOLOGIES / "production-mix.yaml", TOPOLOGIES / "v4-pod.yaml", code=1
    )
    assert codes(swapped) == ["wrong-format"] * 2


@pytest.fixture
def outputs():
    write_fleet(pod("no", 3), failed=["link no/c1/x00+"])
    allocate(ask("g", "4x4x4", count=2), ask("é x", "4x4x4"))
    return [Path("plan", name) for name in ("plan.yaml", "changes.yaml", "switches/no/x01.yaml")]


def damaged(text, random):
    junk = [
        "",
        "[",
        "}",
        ":",
        "- ",
        "\n",
        "  ",
        "null",
        "[]",
        "{}",
        "-1",
        "9" * 30,
        "*x",
        "&x ",
        '"',
        "/",
        "0",
        "7",
    ]
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(text))
        text = text[:start] + random.choice(junk) + text[start + random.choice([0, 1, 1, 3, 12]) :]
    return text


def test_damaged_files_give_a_value_or_a_located_problem(outputs):
    random = Random(0)
    for source in [*outputs, *sorted(TOPOLOGIES.rglob("*.yaml"))]:
        for _ in range(60):
            path = write("damaged.yaml", damaged(source.read_text(encoding="utf-8"), random))
            assert all(
                p.line and p.column and p.code in CODES for p in tpuplan.validate([path]).problems
            )
