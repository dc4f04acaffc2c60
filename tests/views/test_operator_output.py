"""What an operator reads during an incident."""

import pytest

import tpuplan
from tests.support import allocate, ask, by_name, codes, cubes, pod, run, run_json, write_fleet

NAMED = cubes(4, c1={"hosts": "tpu-[01-16].example.net"})


def said(*words):
    """The text, with its lines joined again."""
    return " ".join(run(*words).stdout.split())


@pytest.fixture
def running():
    write_fleet(pod(cubes=NAMED))
    allocate(
        ask("a", "4x4x4", cubes=["c1"], owner="[bold]ml"),
        ask("strict", "4x4x4", cubes=["c2"], resilient=False),
        ask("small", "2x2x1", cubes=["c3"], origin=[0, 0, 0]),
    )


@pytest.mark.parametrize(
    ("address", "effects"),
    [
        ("tpu-07", {"a": "restarts"}),
        ("east/c1", {"a": "restarts"}),
        ("east/c1/x12+", {"a": "degraded"}),
        ("east/x12/N2", {"strict": "restarts"}),
        ("east/x12", {"a": "degraded", "strict": "stops"}),
        ("east/c3/h1", {"small": "restarts"}),
        ("east/c3/h2", {}),
        ("east/c3/x00-", {}),
        ("east/c4", {}),
    ],
)
def test_a_part_is_safe_to_pull_only_if_nothing_uses_it(running, address, effects):
    found = run_json("status fleet.yaml plan --part", address)
    assert {entry["name"]: entry["effect"] for entry in found["slices"]} == effects
    assert found["safe_to_remove"] == (not effects)
    text = said("status fleet.yaml plan --part", address)
    assert text.startswith("NOT safe to pull" if effects else "Safe to pull")


def test_a_failed_host_is_safe_to_pull_once_its_slice_has_moved(running):
    fleet = tpuplan.mark("fleet.yaml", "failed", ["tpu-07"]).fleet
    assert not tpuplan.part_status(fleet, tpuplan.load_plan("plan"), "tpu-07").safe_to_remove
    allocate()
    assert tpuplan.part_status(fleet, tpuplan.load_plan("plan"), "tpu-07").safe_to_remove


def test_a_slice_is_shown_with_its_hosts_names(running):
    hosts = tuple(f"tpu-{n:02}.example.net" for n in range(1, 17))
    text = said("status fleet.yaml plan --slice A")
    assert " ".join(hosts) in text and "[bold]ml" in text
    found = tpuplan.slice_status(tpuplan.load_fleet("fleet.yaml"), tpuplan.load_plan("plan"), "a")
    assert found.slices[0].hosts == (("c1", hosts),)
    assert codes(run_json("status fleet.yaml plan --slice b", code=1)) == ["unknown-slice"]


@pytest.mark.parametrize("flag", ["--part east/c1", "--slice a"])
def test_a_part_or_a_slice_needs_the_plan(flag):
    write_fleet(pod())
    assert run("status fleet.yaml", flag).exit_code == 2


def test_a_blocked_drain_is_named_once_with_what_blocks_it():
    write_fleet(pod(cubes=1))
    allocate(ask("a", "4x4x4"))
    fleet = tpuplan.mark("fleet.yaml", "draining", ["east/c1"]).fleet
    reason = "it needs 1 free cube in east, which has 0, and no other pod can take it whole"
    for command in ("allocate fleet.yaml", "status fleet.yaml plan"):
        blocked = run_json(command)["blocked_drains"]
        assert blocked == [{"cube": "east/c1", "slice": "a", "reason": reason}]
        assert f"Blocked drains - a is on east/c1: {reason}" in said(command)
        assert "Notes" not in said(command)
    assert tpuplan.status(fleet, tpuplan.load_plan("plan")).blocked_drains[0].reason == reason


def test_an_evicted_job_comes_first_and_is_not_told_to_restart_or_preempt():
    write_fleet(pod(cubes=2))
    allocate(ask("low", "4x4x4", owner="kim"), ask("lower", "4x4x4", priority=-1, protected=True))
    evicting = "--slice u=4x4x4 --priority 9 --preempt"
    assert list(by_name(allocate(flags=f"{evicting} --dry-run", code=3)["restarts"])) == ["low"]
    text = said("allocate fleet.yaml", evicting)
    assert text.startswith("Stopped - low (owner kim): preempted for u Changed - placed u")
    assert "Must restart" not in text and "; 1 unplaced; 1 stop; 0 restarts." in text
    assert "--preempt" not in tpuplan.load_plan("plan").unplaced[0].reason
    later = said("allocate fleet.yaml")
    assert later.startswith("No slice changes. Still waiting") and "; 1 unplaced;" in later
    waits = "low (owner kim) (first in line, and holds room in east): preempted for u"
    assert waits in said("status fleet.yaml plan")


def test_a_strict_slice_on_a_dead_switch_gets_advice(running):
    run("mark fleet.yaml failed east/x12")
    assert (
        "strict is broken: east/x12 down, and it is not resilient. It runs again when the switch "
        "returns, or at once, degraded, with `resilient: true`"
    ) in said("allocate fleet.yaml")


def test_a_refusal_names_the_fewest_mends():
    write_fleet(pod(cubes=1), failed=[f"host east/c1/h{n}" for n in range(1, 17) if n != 11])
    (entry,) = allocate(ask("a", "2x2x2"), code=3)["unplaced"]
    assert entry["reason"].count("east/c1/h") == 1 and "east/c1/h12" in entry["reason"]


@pytest.mark.parametrize("shape", ["4x4x4", "4x4x8", "4x4x8_twisted"])
@pytest.mark.parametrize("failure", ["switch east/x12", "switch east/z00", "link east/c1/z12+"])
def test_a_degraded_slices_rates_are_upper_bounds_and_not_a_healthy_ones(shape, failure):
    write_fleet(pod())
    healthy = said("allocate fleet.yaml --slice", f"a={shape}").split(" useful a ")[1].split()
    write_fleet(pod(), failed=[failure])
    (bounds,) = allocate()["figures"]
    real = run_json("analyze --plan plan --slice a")
    assert bounds["is_upper_bound"]
    assert bounds["bisection_gb_per_s"] >= real["bisection"]["gb_per_s"]
    assert bounds["all_to_all_gb_per_s_per_chip"] >= real["all_to_all"]["gb_per_s_per_chip"] - 1e-6
    row = said("allocate fleet.yaml").split(" useful a ")[1].split("%")[0].split()
    assert not set(healthy[:2]) & set(row)


def test_no_line_is_wider_than_the_terminal_after_a_large_incident():
    write_fleet(pod(cubes=64))
    allocate(ask("big", "8x16x16", owner="a-team"), ask("g", "4x4x4", count=32, resilient=False))
    hosts = " ".join(f"east/c{n}/h{n % 16 + 1}" for n in range(1, 65))
    for command in (
        f"mark fleet.yaml failed {hosts} east/x12 --plan plan",
        "allocate fleet.yaml --slice u=16x16x16",
        "status fleet.yaml plan",
        "status fleet.yaml plan --part east/x00",
        "status fleet.yaml plan --slice big",
    ):
        assert max(map(len, run(command).stdout.splitlines())) <= 80, command
