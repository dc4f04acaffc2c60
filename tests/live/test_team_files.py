"""Under `sync`, a faulty requests file holds up only its own requests."""

import re
from pathlib import Path

import pytest

from tests.live.turns import planned
from tests.support import ask, codes, run_json, write, write_requests

TURN = "sync fleet.yaml teams --yes --prune --max-stops 9"
A, B, NEW = (ask(name, "4x4x4") for name in ("ours", "theirs", "new"))


@pytest.fixture(autouse=True)
def two_teams(sonic):
    write_requests(A, path="teams/a.yaml")
    write_requests(B, path="teams/b.yaml")
    run_json(TURN)


@pytest.mark.parametrize("text", ["slices: [", "", "slices: [{name: other, shape: 3x3}]"])
def test_the_other_team_gets_its_slice_and_gives_one_up(text):
    write("teams/b.yaml", text)
    write_requests(NEW, path="teams/a.yaml")
    result = run_json(TURN, code=3)
    assert {problem["file"] for problem in result["problems"]} == {"teams/b.yaml"}
    assert planned().keys() == {"new", "theirs"}


def test_a_request_that_moved_into_the_faulty_file_is_not_pruned():
    write_requests(NEW, path="teams/a.yaml")
    write_requests(B, A | {"priorty": 1}, path="teams/b.yaml")
    assert codes(run_json(TURN, code=3)) == ["unknown-key"]
    assert planned().keys() == {"ours", "new", "theirs"}


def test_nor_is_one_whose_file_the_plan_does_not_know():
    plan = Path("plan/plan.yaml")
    text = re.sub(r"(?ms)^sources:.*?(?=^\w|\Z)", "", plan.read_text())
    assert text != plan.read_text()
    plan.write_text(text)
    write("teams/b.yaml", "")
    run_json(TURN, "--accept-edits", code=3)
    assert planned().keys() == {"ours", "theirs"}
