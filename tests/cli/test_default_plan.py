"""A command that can do without a plan still finds plan/."""

from pathlib import Path

import pytest

from tests.support import allocate, ask, dump, pod, read, run, run_json, write, write_fleet


@pytest.fixture(autouse=True)
def running():
    write_fleet(pod())
    allocate(ask("a", "4x4x8"))


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("status fleet.yaml", "plan"),
        ("status fleet.yaml --slice a", "plan"),
        ("status fleet.yaml --part east/c1", "plan"),
        ("analyze --slice a", "--plan plan"),
        ("mark fleet.yaml failed east/c1", "--plan plan"),
    ],
)
def test_it_answers_as_if_the_folder_were_named(command, named):
    found = run_json(command)
    write_fleet(pod())
    assert found == run_json(command, named)


def test_a_folder_of_that_name_with_no_plan_in_it_is_not_taken():
    Path("plan").rename("elsewhere")
    write("plan/notes.txt", "mine")
    assert run_json("status fleet.yaml")["slices"] == []
    assert "allocate" not in run_json("mark fleet.yaml failed east/c1")
    assert run("analyze --slice a").exit_code == 2


def test_a_damaged_plan_is_not_shown_as_free_cubes_and_does_not_hold_up_a_mark():
    Path("plan/plan.yaml").unlink()
    assert run("status fleet.yaml").exit_code == 1
    marked = run_json("mark fleet.yaml failed east/c1")
    assert "is not known" in marked["notes"][0] and "allocate" not in marked
    assert read("fleet.yaml")["failures"] == [{"cube": "east/c1"}]


def test_a_rehearsals_mark_promises_no_change_of_the_real_plan():
    dump("lab.yaml", read("fleet.yaml") | {"rehearsal": True})
    assert "allocate" not in run_json("mark lab.yaml failed east/c1")
