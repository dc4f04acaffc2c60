"""Switches that are alike are wired, digested and proved once. That must hide nothing."""

import json
from dataclasses import replace
from hashlib import sha256

import pytest

import tpuplan
from tests.support import ask, fleet, pod, write_requests
from tpuplan.fabric.digests import tables_digest
from tpuplan.fabric.programs import _unusual_table
from tpuplan.fabric.proof import prove
from tpuplan.model.problem import errors_in
from tpuplan.topology.cube import SWITCHES

TORI = [ask("a", "4x4x8", wiring="twisted"), ask("b", "4x8x12"), ask("c", "4x4x4")]
CASES = {
    "tori": (TORI, []),
    "with failures": (TORI, ["switch east/y21", "link east/c1/x12+", "link east/c7/z33-"]),
    "with a synthesized slice": ([*TORI[:2], ask("s", "4x4x12", wiring="synthesized")], []),
}


@pytest.fixture(params=CASES.values(), ids=CASES)
def planned(request):
    slices, failed = request.param
    inventory = fleet(pod(cubes=11), failed=failed)
    plan = tpuplan.allocate(inventory, tpuplan.load_requests(write_requests(*slices))).plan
    assert len(plan.slices) == 3
    return inventory, plan


def test_each_table_is_the_one_that_its_switch_gets_alone(planned):
    inventory, plan = planned
    missing = {fibre for placed in plan.slices for fibre in placed.left_out}
    alone = {s: _unusual_table(inventory.pods[0], plan.slices, s, missing) for s in SWITCHES}
    assert plan.programs["east"] == alone


def test_the_digest_covers_each_of_the_48_tables(planned):
    def digest(value):
        return "sha256:" + sha256(json.dumps(value).encode()).hexdigest()[:32]

    tables = planned[1].programs["east"]
    assert tables_digest(tables) == digest([digest(tables[switch]) for switch in SWITCHES])


def test_a_wrong_table_is_caught_on_any_one_switch(planned):
    inventory, plan = planned
    tables = plan.programs["east"]
    for before, switch in zip((SWITCHES[-1], *SWITCHES), SWITCHES, strict=False):
        for wrong in {tables[before], tables[switch][1:]} - {tables[switch]}:
            faulty = replace(plan, programs={"east": tables | {switch: wrong}})
            assert {fault.switch for fault in errors_in(prove(inventory, faulty))} == {switch}
