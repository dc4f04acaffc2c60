"""An edit anywhere in a plan folder is noticed; in an unsealed one, as far as it can be."""

import re
from pathlib import Path

import pytest

from tests.support import (
    allocate,
    ask,
    codes,
    dump,
    pod,
    read,
    run_json,
    snapshot,
    write,
    write_fleet,
)

WANTED = ask("a", "4x4x12", priority=3, pods=["east"]), ask("waits", "8x8x8")


def fleet_with(*failed):
    write_fleet(pod(cubes=6), failed=["link east/c6/y11+", *failed])


def unseal():
    """The folder as the first release wrote it."""
    for path in map(Path, ("plan/plan.yaml", "plan/changes.yaml")):
        write(path, re.sub("(?m)^seal: .*\n", "", path.read_text()))


def first_plan():
    fleet_with()
    allocate(*WANTED, code=3)


def new_slice():
    first_plan()
    allocate(flags="--slice b=4x4x8")


def repair():
    first_plan()
    fleet_with("cube east/c2")
    allocate()


def release():
    new_slice()
    allocate(flags="--release a")


@pytest.mark.parametrize("step", [first_plan, new_slice, repair, release])
def test_changes_that_were_cut_short_are_never_exported(step):
    step()
    run_json("export sonic fleet.yaml plan --out whole")
    text = Path("plan/changes.yaml").read_text()
    entries = [found.start() for found in re.finditer("(?m)^  - pod", text)]
    ends = [text.index("from:"), text.index("switches:"), *(entries[n] for n in (0, 2, 16, 47))]
    for end in ends:
        write("plan/changes.yaml", text[:end])
        assert codes(run_json("verify fleet.yaml plan", code=1)) == ["stale-changes"]
    assert codes(run_json("export sonic fleet.yaml plan --out cut", code=1)) == ["stale-changes"]
    run_json("validate plan/changes.yaml", code=1)


EDITS = {
    "priority": lambda plan: plan["slices"][0]["request"].update(priority=9),
    "pods": lambda plan: plan["slices"][0]["request"].pop("pods"),
    "waiting": lambda plan: plan["unplaced"].clear(),
    "ports": lambda plan: plan["pods"][0].pop("ports"),
    "rate": lambda plan: plan["pods"][0].update(link_gb_per_s=99),
}


@pytest.mark.parametrize("edit", EDITS)
def test_edited_terms_are_refused_until_they_are_accepted(edit):
    first_plan()
    plan, changes = read("plan/plan.yaml"), snapshot()["changes.yaml"]
    EDITS[edit](plan)
    dump("plan/plan.yaml", plan)
    for command in (
        "verify fleet.yaml",
        "validate",
        "status fleet.yaml",
        "allocate fleet.yaml --out",
    ):
        assert set(codes(run_json(command, "plan", code=1))) == {"edited"}
    assert codes(run_json("validate plan/plan.yaml", code=1)) == ["edited"]
    assert allocate(flags="--accept-edits")["written"]
    run_json("verify fleet.yaml plan")
    assert snapshot()["changes.yaml"] == changes  # the step that may not be applied yet


@pytest.mark.parametrize("sealed", [True, False])
def test_a_deleted_left_out_is_noticed(sealed):
    fleet_with("switch east/z00")
    allocate(WANTED[0])
    if not sealed:
        unseal()
    plan = read("plan/plan.yaml")
    del plan["slices"][0]["left_out"]
    dump("plan/plan.yaml", plan)
    assert codes(run_json("verify fleet.yaml plan", code=1)) == ["edited"] * sealed + [
        "wrong-state"
    ]


@pytest.mark.parametrize(("name", "code"), [("plan", "edited"), ("changes", "stale-changes")])
def test_one_seal_cannot_be_dropped(name, code):
    first_plan()
    document = read(f"plan/{name}.yaml")
    del document["seal"]
    dump(f"plan/{name}.yaml", document)
    assert codes(run_json("verify fleet.yaml plan", code=1)) == [code]
    assert name == "changes" or "edited" in codes(allocate(code=1))


def test_the_next_real_change_seals_a_folder_and_keeps_its_step():
    first_plan()
    sealed = snapshot()["changes.yaml"]
    unseal()
    before = snapshot()
    assert not allocate(*WANTED, code=3)["written"] and snapshot() == before
    assert allocate(WANTED[0] | {"priority": 4})["written"]
    assert "seal" in read("plan/plan.yaml") and snapshot()["changes.yaml"] == sealed


def test_an_export_from_unsealed_changes_says_that_they_may_not_be_whole():
    first_plan()
    unseal()
    assert "no seal" in run_json("export sonic fleet.yaml plan --out commands")["notes"][-1]
