"""A program that repeats the one before it is known by its bytes. Any other is read in full."""

from pathlib import Path

import pytest

import tpuplan
from tests.support import allocate, ask, pod, tables, write_fleet
from tpuplan.files.plan.folder import read_folder

EDITS = {
    "a port": lambda text: text.replace("south: 2", "south: 3"),
    "a line more": lambda text: text + "  - {north: 4, south: 4, slice: a}\n",
    "a line fewer": lambda text: text[: text.rindex("  - ")],
    "cut in a line": lambda text: text[:-3],
    "another switch's": lambda text: text.replace("x12", "x11"),
    "another pod's": lambda text: text.replace("east", "west"),
}


@pytest.fixture(autouse=True)
def planned():
    write_fleet(pod(), failed=["switch east/y11"])
    allocate(ask("a", "4x4x8"))


def test_the_tables_are_those_that_a_plain_parser_reads():
    path = Path("plan/switches/east/x12.yaml")
    path.write_text("# only a comment\n" + path.read_text())
    read = tpuplan.load_plan("plan").programs["east"]
    assert {("east", switch): set(table) for switch, table in read.items()} == tables()


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edit_among_equal_programs_is_noticed(edit):
    path = Path("plan/switches/east/x12.yaml")
    path.write_text(edit(path.read_text()))
    with pytest.raises(tpuplan.TpuplanError):
        tpuplan.load_plan("plan")


def test_a_fault_that_two_programs_share_is_reported_for_both():
    for switch in ("x12", "x13"):
        path = Path(f"plan/switches/east/{switch}.yaml")
        path.write_text(path.read_text().replace("south: 2", "south: 1"))
    problems = read_folder(Path("plan")).problems
    assert [(p.code, p.switch) for p in problems] == [("port-twice", "x12"), ("port-twice", "x13")]
