"""A huge number is a limit that is never reached, or is refused. It is never a fault."""

import click
import pytest

import tpuplan
from tests.live.rig import Rig
from tests.support import ROOT, allocate, ask, by_name, run, write
from tpuplan.cli.main import cli

HUGE = [2**31, 2**63 - 1, 2**63, 10**400, -(10**400)]
SIMULATE = "simulate fleet.yaml --days 1 --runs 2 --workers 1 --published-rates 1d"
LINES = {
    "allocate": "allocate fleet.yaml --slice big=4x4x8 --max-moves 2 --dry-run",
    "sync": "sync fleet.yaml requests.yaml --slice b=4x4x8 --max-moves 2 --max-stops 1 --dry-run",
    "rollback": "rollback fleet.yaml --dry-run",
    "analyze": "analyze 4x4x4 --routed",
    "export": "export routes fleet.yaml plan --out out",
    "goodput": "goodput fleet.yaml",
    "shapes": f"shapes --chips 64 --workload {ROOT}/tests/compatibility/v1/transformer.yaml",
    "simulate": SIMULATE,
    "size": "size requests.yaml",
    "stragglers": "stragglers --workers 4 --trials 100",
}


@pytest.fixture(autouse=True)
def scattered(scratch_folder, monkeypatch):
    """Two cubes are free only if one small slice joins the other."""
    monkeypatch.setenv("NETRC", str(write("netrc", "").resolve()))
    monkeypatch.delenv("TPUPLAN_STATE", raising=False)
    pins = [ask(f"s{n}", "2x2x2", pods=["east"], cubes=[f"c{n}"], origin=[0, 0, 0]) for n in (1, 2)]
    with Rig("sonic") as rig:
        rig.fleet(count=3)
        rig.plan(*pins)
        yield


def integer_options():
    for name in LINES:
        for option in cli.get_command(click.Context(cli), name).params:
            if isinstance(option.type, click.types.IntParamType):
                yield name, max(option.opts, key=len)


@pytest.mark.parametrize(("command", "flag"), sorted(integer_options()))
def test_no_integer_option_ends_in_a_fault(command, flag):
    assert (plain := run(LINES[command])).exit_code == 0, plain.output
    for number in HUGE:
        assert run(LINES[command], f"{flag}={number}").exit_code in (0, 1, 2, 3)


@pytest.mark.parametrize("number", [*HUGE[:-1], 10**5000], ids=int.bit_length)
def test_a_huge_limit_plans_as_an_ample_one(number):
    fleet, previous = tpuplan.load_fleet("fleet.yaml"), tpuplan.load_plan("plan")
    big = [tpuplan.make_request("big", "4x4x8")]

    def plan(most):
        options = tpuplan.Options(max_moves=most, max_stops=most)
        return tpuplan.allocate(fleet, big, previous=previous, options=options).plan

    assert plan(0).unplaced and not plan(5).unplaced
    assert plan(number).digest == plan(5).digest


def test_a_huge_limit_on_the_command_line_moves_one_slice():
    result = allocate(flags=f"--slice big=4x4x8 --max-moves {10**30}")
    assert len({by_name(result["slices"])[name]["cubes"][0] for name in ("s1", "s2")}) == 1


@pytest.mark.parametrize(
    "wrong",
    [
        *({"effort": value} for value in (10**400, float("inf"), float("nan"), -1, "5")),
        *({key: v} for key in ("max_moves", "max_stops") for v in (-1, 1.5, float("inf"), "2")),
    ],
)
def test_options_refuses_what_the_flags_refuse(wrong):
    with pytest.raises(tpuplan.TpuplanError, match=next(iter(wrong))):
        tpuplan.Options(**wrong)
