"""Steps that people take. Each gives its line for the log, or None if it did nothing."""

import time
from contextlib import suppress
from pathlib import Path

import tpuplan
from tests.soak import claims, cluster, faults
from tests.soak.switches import CUBES, PODS
from tests.support import ask

_SHAPES = "2x2x1", "2x2x2", "2x4x4", "4x4x4", "4x4x4", "4x4x8", "4x4x8", "4x4x12"
_NAMES = [f"job{number}" for number in range(9)]  # few, so that names come back


def _anyone(world):
    return world.true if world.random.random() < 0.75 else world.other


def request(world, checkout=None):
    checkout, random = checkout or _anyone(world), world.random
    if not (free := [name for name in _NAMES if name not in checkout.requests]):
        return None
    pod = random.choice([*world.pods, *[cluster.POD] * (2 * bool(world.cluster)), None])
    keys = {"protected": random.random() < 0.25, "resilient": random.random() < 0.7}
    keys |= random.choice([{}, {}, {"duration": "20m"}, {"duration": "2h"}])
    asked = ask(
        random.choice(free), random.choice(_SHAPES), **keys, **{"pods": [pod]} if pod else {}
    )
    checkout.requests[asked["name"]] = asked
    return f"in {checkout}: {asked}"


def withdraw(world):
    checkout = _anyone(world)
    if len(checkout.requests) < 3:
        return None
    del checkout.requests[name := world.random.choice(list(checkout.requests))]
    return f"in {checkout}: {name}"


def mark(world):
    checkout, part, state = _anyone(world), faults.a_part(world), "failed"
    if part.count("/") == 1 and "/c" in part:
        state = "draining"
    checkout.mark(state, part)
    return f"in {checkout}: {part} {state}"


def plan_work(world):
    """A window or a campaign, on a pod or one of its cubes."""
    checkout, pick = _anyone(world), world.random.choice
    pod = pick(world.pods)
    cubes = cluster.CUBES if pod == cluster.POD else [f"c{n}" for n in range(1, CUBES + 1)]
    part, now = pick([pod, f"{pod}/{pick(cubes)}", f"{pod}/{pick(cubes)}"]), time.time()
    terms = pick(
        [{"start": now + pick([0, 3000])}, {"by": now + 8 * 3600, "at_once": pick([1, 6])}]
    )
    tpuplan.mark(checkout.fleet, "maintenance", [part], length="1h", **terms)
    return f"in {checkout}: {part} {list(terms)}"


def service(world):
    """Only what `status` calls ready, on which nothing may run."""
    checkout = world.true
    fleet = tpuplan.load_fleet(checkout.fleet)
    ready = tpuplan.status(fleet, checkout.plan, state=world.state).maintenance.ready
    for cube in ready:
        users = [job.spot for job in world.oracle.jobs.values() if job.is_up and job.uses(cube)]
        assert not users, f"{cube} was called ready for work, and {users} runs on it"
        world.tally["cubes called ready for work"] += 1
        with suppress(tpuplan.TpuplanError):  # it may be a window's
            tpuplan.mark(checkout.fleet, "serviced", [cube])
    return f"in {checkout}: {ready}" if ready else None


def unmark(world, checkout=None):
    checkout = checkout or _anyone(world)
    if not checkout.marks:
        return None
    checkout.mark("ok", *checkout.marks)
    checkout.alarms = frozenset()
    return f"in {checkout}"


def allocate(world):
    checkout = _anyone(world)
    options = {"prune": True, "queue": True}
    if world.random.random() < 0.1:
        options = {"fresh": True, "force": True}
    elif gone := [s.name for s in checkout.latest.slices if s.name not in checkout.requests]:
        options |= {"release": gone[:1], "force": True}
    world.allocate(checkout, **options)
    return f"in {checkout}: {options}"


def rollback(world):
    checkout = _anyone(world)
    with suppress(tpuplan.TpuplanError):
        world.look(
            checkout,
            tpuplan.rollback(
                tpuplan.load_fleet(checkout.fleet), checkout.plan, force=True, state=world.state
            ).plan,
        )
        checkout.alarms = frozenset()
    return f"in {checkout}"


def pull(world):
    """The other operator gets the true files, and may carry on from them."""
    world.other = world.true.copy("bob" if str(world.true) != "bob" else "ann")
    if world.random.random() < 0.3:
        world.other.forget_last_applies()
        world.is_settled = False
    if world.random.random() < 0.5:
        world.true, world.other = world.other, world.true
    return f"{world.true} is the true one"


def _turn_or_apply(world):
    return world.random.choice(
        [None, {}, {"prune": True, "max_stops": 9}, {"prune": True, "max_stops": 9}]
    )


def _told(run, result):
    problems = result and (result.blockers if run.is_sync else result.problems)
    codes = sorted({problem.code for problem in problems}) if result else "killed or refused"
    command = "sync" if run.is_sync else "apply"
    return f"{command} in {run.checkout}: {codes}, wrote {sorted(run.written)}"


def run(world):
    """From the true checkout, which may be killed or lied to at any call."""
    random, ambush, said, orders = world.random, (None, None), [], {}
    calls = int(random.choice([10, 300, 600, 1500]) * random.random())

    def lie():
        said[:] = said or [f"falsify {faults.falsify(world)} at call {calls}"]

    def wake(_):
        world.cluster.delay = 0
        world.cluster.step()
        world.follow_cluster(world.true)
        said.append("Slices turned active at the question")
        return True

    if (chance := random.random()) < 0.3:
        ambush, said = (calls, world.kill), [f"kill at call {calls}"]
    elif chance < 0.4:
        ambush = calls, lie
    elif world.cluster and world.cluster.delay and chance < 0.8:
        orders = {"confirm": wake}
    ran = world.run(world.true, sync=_turn_or_apply(world), ambush=ambush, **orders)
    return "; ".join([_told(*ran), *said])


def run_other(world):
    """If it is let through with changes of its own, it was first, and so is the true one."""
    ran, result = world.run(world.other, sync=_turn_or_apply(world))
    applied = result and (result.applied if ran.is_sync else result)
    is_refused = not applied or any(p.code == "old-checkout" for p in applied.problems)
    was_let_through = not is_refused and (
        ran.written or applied.matching or any(s.ready for s in applied.slices)
    )
    is_behind = world.other.latest.id in [version.id for version in world.true.chain[:-1]]
    if was_let_through and not is_behind:
        world.true, world.other = world.other, world.true
        world.may_need_take_over |= not applied.ok  # each may now have a pod
    return _told(ran, result)


def take_over(world):
    checkout, force = _anyone(world), world.random.random() < 0.5
    if checkout.is_swapped or world.switches.aliases:
        return None
    ran, result = world.run(checkout, take_over=True, pods=world.pods, force=force)
    if checkout is world.other:
        if result and result.ok:
            world.true, world.other = world.other, world.true
        else:
            world.may_need_take_over = True  # each may now have a pod
    return f"{_told(ran, result)}, force={force}"


def _run_and_undo(world, checkout, pods):
    """With no state. What it may add on free cubes is nobody's, so it is taken away again."""
    if checkout.is_swapped or world.switches.aliases or not pods:
        return None
    tables = world.switches.tables()
    ran = world.run(checkout, state=str(checkout.plan / "applied"), pods=pods, starts_jobs=False)
    world.switches.restore(tables)
    return f"{_told(*ran)}, with no state"


def mistype_out(world):
    typo = world.true.copy("plna", with_plan=False)
    request(world, typo)
    world.allocate(typo)
    if not typo.chain:
        return None
    if world.random.random() < 0.5 and world.is_known:
        return _told(*world.run(typo))
    return _run_and_undo(world, typo, list(PODS))


def clone_old(world):
    """Only the pods whose light shows that it is old: it has nothing else to go by."""
    clone, lit = world.other.copy("old-clone"), world.switches.lit()
    known = {c for version in clone.chain for c in version.circuits}
    shown = {c[0] for c in lit - known if not world.switches.devices[c[:2]].lie}
    return _run_and_undo(world, clone, sorted(shown))


def clone(world):
    """The state is lost, and all go on with that of a new clone."""
    if world.true.is_swapped or world.switches.aliases:
        return None
    world.may_need_take_over |= not world.is_settled
    world.state, world.is_known = world.state + "+", False
    world.oracle.applied.clear()
    for spot, job in () if world.is_settled else list(world.oracle.jobs.items()):
        if not job.circuits and spot.pod in PODS:  # neither the light nor the history shows it
            del world.oracle.jobs[spot]
    world.true = world.true.copy(min({"eve", "joe", "kim"} - {str(world.true), str(world.other)}))
    return _told(*world.run(world.true, sync=_turn_or_apply(world)))


def ask_safe(world):
    checkout, part = _anyone(world), faults.a_part(world)
    if world.cluster and world.random.random() < 0.4:
        part = f"{cluster.POD}/{world.random.choice(cluster.CUBES)}"
    state = world.state if world.random.random() < 0.8 else "staet"
    claims.check_safe(world, checkout, part, state)
    return f"in {checkout}: {part}, with {state}"


def settle(world):
    """The faults stop, and one turn from the true checkout must converge."""
    faults.mend(world)
    unmark(world, world.true)
    world.skipped_seconds += 3600  # past any back-off
    Path(world.state, "PAUSED").unlink(missing_ok=True)
    if world.cluster:
        world.follow_cluster(world.true)
    unmet = claims.unmet(world, world.run(world.true, sync={}, timeout=20)[1])
    if needed := unmet and world.may_need_take_over:
        world.run(world.true, sync={}, timeout=20, take_over=True, force=True, pods=world.pods)
        world.switches.keep_only(world.true.latest.circuits)
        for spot in world.oracle.jobs.keys() - world.true.latest.slices.keys():
            del world.oracle.jobs[spot]
        unmet = claims.unmet(world, world.run(world.true, sync={}, timeout=20)[1])
    assert not unmet, f"the faults have stopped, and a turn did not converge: {unmet}"
    for spot in world.oracle.jobs.keys() - world.true.latest.slices.keys():
        del world.oracle.jobs[spot]  # it was down, so no server saw it stop
    world.tally["turns that converged"] += 1
    world.may_need_take_over, world.is_settled, world.is_known = False, True, True
    return f"from {world.true}" + ", by --take-over" * bool(needed)


OPERATORS = {
    request: 12,
    withdraw: 8,
    mark: 6,
    unmark: 3,
    plan_work: 2.5,
    service: 4,
    allocate: 5,
    rollback: 1,
    pull: 1.5,
    run: 14,
    run_other: 3,
    take_over: 0.7,
    mistype_out: 1,
    clone_old: 0.7,
    clone: 0.7,
    ask_safe: 8,
    settle: 2,
}
