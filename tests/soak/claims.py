"""What tpuplan says, held against the light and the Slices."""

import tpuplan
from tests.soak.cluster import POD, partitions


def check_ready(world, run, applied):
    """Gives the spots that were called ready."""
    plan, lit, ready = run.checkout.chain and run.checkout.latest, world.switches.lit(), []
    states = world.cluster.states() if world.cluster else {}
    for name in (report.name for report in applied.slices if report.ready):
        spot = plan.spot(name)
        assert spot, f"{name} was called ready, and is broken or not in the plan"
        if spot.pod == POD:
            found = states.get(name)
            assert found == ("ACTIVE", partitions(spot)), f"{spot} was called ready, and is {found}"
        dark = sorted(plan.circuits_of(name) - lit)
        assert not dark, f"{spot} was called ready, with no light on {dark[:3]}"
        ready.append(spot)
    if applied.matches:
        pods = {report.pod for report in applied.switches}
        dark = sorted(circuit for circuit in plan.circuits.keys() - lit if circuit[0] in pods)
        assert not dark, f"the switches were said to match, with no light on {dark[:3]}"
    world.tally["slices called ready"] += len(ready)
    return ready


def check_free(world, ready):
    """For a run with no state, to which only the light shows another's job."""
    for job in world.oracle.jobs.values():
        for spot in ready if job.circuits and job.is_up else ():
            assert spot == job.spot or not spot.overlaps(job.spot), (
                f"{spot} is ready over {job.spot}"
            )


def check_safe(world, checkout, part, state):
    fleet = tpuplan.load_fleet(checkout.fleet)
    try:
        is_safe = tpuplan.part_status(fleet, checkout.plan, part, state=state).safe_to_remove
    except tpuplan.TpuplanError:
        return
    is_failed_switch = (
        part in checkout.failed and part.split("/")[-1][0] in "xyz" and part[-1].isdigit()
    )
    if is_safe and not is_failed_switch:  # that is safe once no plan needs it, whatever its light
        world.tally["parts called safe"] += 1
        users = [job.spot for job in world.oracle.jobs.values() if job.is_up and job.uses(part)]
        assert not users, f"{part} was called safe to pull, and {users} runs on it"


def unmet(world, turn):
    """What keeps the fleet from being just as the true checkout's plan has it."""
    plan, lit = world.true.latest, world.switches.lit()
    wanted = {s.name: ("ACTIVE", partitions(s)) for s in plan.slices if s.pod == POD}
    ready = {report.name for report in turn.applied.slices if report.ready}
    broken = {report.name for report in turn.applied.slices if report.reason == "it is broken"}
    states = world.cluster.states() if world.cluster else {}
    # A broken slice keeps its failed Slice, as when a campaign has taken its lost cube.
    states = {name: its for name, its in states.items() if name not in broken or its[0] != "FAILED"}
    # A name that came back with another shape waits for --replace, as it should.
    # So does maintenance, for leave to stop a slice.
    waiting = "changed-request", "too-many-stops", "maintenance-late"
    errors = [p for p in turn.blockers if p.severity == "error" and p.code not in waiting]
    found = {
        "blockers": list(map(str, errors)) or not turn.applied.matches,
        "missing": sorted(plan.circuits.keys() - lit)[:3],
        "stray": sorted(lit - plan.circuits.keys())[:3],
        "not ready": {spot.name for spot in plan.slices} - ready,
        "still running": {s for s, job in world.oracle.jobs.items() if job.is_up}
        - plan.slices.keys(),
        "Slices": states != wanted and states,
    }
    return {what: which for what, which in found.items() if which}
