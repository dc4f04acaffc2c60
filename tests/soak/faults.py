"""Steps that go wrong around tpuplan. Each gives its log line, or None if it did nothing."""

from tests.soak import cluster
from tests.soak.switches import CUBES, PODS

# A few switches, so that faults meet on one.
_SWITCHES = "x00", "x32", "x33", "y11", "z00", "z33"


def a_switch(world):
    return world.random.choice(list(PODS)), world.random.choice(_SWITCHES)


def a_part(world):
    """Most often one that a job runs on."""
    pick = world.random.choice
    used = [
        (spot.pod, cube) for spot in world.oracle.jobs if spot.pod in PODS for cube in spot.cubes
    ]
    pod, cube = pick([*used, *[(name, f"c{world.random.randint(1, CUBES)}") for name in PODS]])
    host, switch = f"h{world.random.randint(1, 16)}", pick(_SWITCHES)
    return f"{pod}/" + pick(
        [cube, f"{cube}/{host}", f"{cube}/{host}", f"{cube}/{switch}{pick('+-')}", switch]
    )


def _some_switches(world):
    pod, switch = a_switch(world)
    return pod if world.random.random() < 0.3 else f"{pod}/{switch}"


def fail(world):
    world.switches.fail(switch := "/".join(a_switch(world)))
    return switch


def falsify(world):
    which, pick = _some_switches(world), world.random.choice
    lie, reads = pick(["no-status", "empty", "dark"]), pick([None, None, 1, 2, 3, 5])
    world.switches.falsify(which, lie=lie, reads=reads)
    return f"{which} {lie}, for {reads or 'all'} reads"


def reboot(world):
    which, switches = _some_switches(world), world.switches
    if switches.aliases and not switches.has_identities:
        return None  # nothing could show the reboot of a switch that no name leads to
    before = switches.lit()
    switches.empty(which)
    world.oracle.darken(before - switches.lit())
    world.is_settled = False
    return which


def mend(world):
    world.switches.mend(*PODS)
    world.switches.aliases.clear()
    world.hooks.clear()
    for checkout in (world.true, world.other):
        if checkout.is_swapped:
            _swap(world, checkout)
    if world.cluster:
        world.cluster.mend()
    return "everything"


def double_url(world):
    switches, hidden, shown = world.switches, a_switch(world), a_switch(world)
    if switches.aliases or hidden == shown:
        return None
    if not switches.has_identities:
        # With no mark of its own, only a write can show that two names lead to one device.
        pairs = [{circuit[2:] for circuit in switches.lit(key)} for key in (hidden, shown)]
        if hidden[0] != shown[0] or not pairs[0] >= pairs[1]:
            return None
        world.may_need_take_over = True
    switches.aliases[hidden] = shown
    return f"{'/'.join(hidden)} leads to {'/'.join(shown)}"


def swap_urls(world):
    if not world.is_known:
        return None
    _swap(world, checkout := world.random.choice([world.true, world.other]))
    return f"in {checkout}"


def _swap(world, checkout):
    east, west = map(world.switches.url_of, PODS)
    pieces = [piece.replace(west, east) for piece in checkout.fleet.read_text().split(east)]
    checkout.fleet.write_text(west.join(pieces))
    checkout.is_swapped = not checkout.is_swapped


def false_alarm(world):
    """Monitoring marks a host of every cube in a pod."""
    checkout, pod = world.true, world.random.choice(list(PODS))
    hosts = [f"{pod}/c{number}/h1" for number in range(1, CUBES + 1)]
    if any(part.startswith(pod) for part in checkout.marks):
        return None
    jobs = [j for j in world.oracle.jobs.values() if j.is_up and j.spot in checkout.latest.slices]
    if sum(any(job.uses(host) for job in jobs) for host in hosts) > 4:
        checkout.alarms |= {pod}
        world.tally["alarms for the brake"] += 1
    checkout.mark("failed", *hosts)
    return pod


def spoil_hooks(world):
    names = [name for name in world.true.requests if world.random.random() < 0.6]
    world.hooks = {name: world.random.choice(["fails", "fails", "hangs"]) for name in names}
    return str(world.hooks)


def wait(world):
    world.skipped_seconds += (seconds := world.random.choice([30, 120, 700, 3000, 8000]))
    return f"{seconds}s"


def jump_clock(world):
    """A turn with the right time, and one a year ahead, which must take nothing by the clock."""
    options, checkout = {"max_stops": 9}, world.true
    first = world.run(checkout, sync=options)[1]
    if not (first and first.ok):
        return "but the turn before it was not in sync"
    world.clock_error = 365 * 86400
    turn = world.run(checkout, sync=options)[1]
    world.clock_error = 0
    if turn and turn.allocation and first.allocation.plan.time is not None:
        assert "wrong-clock" in {problem.code for problem in turn.blockers}
        assert not turn.allocation.stops
        assert not {"finished", "paused"} & {event.event for event in turn.allocation.events}
        world.tally["wrong clocks"] += 1
    return "a year ahead"


def spoil_node(world):
    node = f"{world.random.choice(cluster.CUBES)}-n{world.random.randrange(16)}"
    world.cluster.spoil_node(node, fails_its_slice=(is_real := world.random.random() < 0.6))
    return node if is_real else f"{node}, falsely"


def fail_probe(world):
    seen = [
        s.name
        for s, job in world.oracle.jobs.items()
        if s.pod == cluster.POD and job.state == world.state
    ]
    if not (names := [name for name in seen if name not in world.cluster.probed]):
        return None
    name, state = map(world.random.choice, (names, ["SliceHealthProbeFailed", "SOMETHING_NEW"]))
    world.cluster.fail_probe(name, state)
    return f"{name} is {state}"


def slow_down(world):
    world.cluster.delay = float("inf")
    return "new Slices stay ACTIVATING"


FAULTS = {
    fail: 2,
    falsify: 7,
    reboot: 3,
    mend: 8,
    double_url: 3,
    swap_urls: 1,
    false_alarm: 2,
    spoil_hooks: 5,
    wait: 6,
    jump_clock: 1.5,
}
CLUSTER_FAULTS = {spoil_node: 4, fail_probe: 5, slow_down: 6}
