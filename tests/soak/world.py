"""A fleet, its operators' checkouts, and one run of tpuplan under the oracle's eye."""

import threading
import time
from contextlib import suppress
from pathlib import Path

import tpuplan
from tests.soak import claims
from tests.soak.checkout import Checkout
from tests.soak.cluster import POD, partitions
from tests.soak.oracle import Hook, Oracle, Run
from tests.soak.switches import PODS, Switches
from tests.support import run_json, write_fleet


class Killed(BaseException):
    """From then on the run can neither call a server nor replace a file."""


class World:
    def __init__(self, random, tally, cluster=None):
        self.random, self.tally, self.cluster = random, tally, cluster
        self.switches = Switches(has_identities=random.random() < 0.6)
        self.pods = [*PODS, *[POD] * bool(cluster)]
        self.oracle, self.state = Oracle(tally), "state"
        self.true = self.other = Checkout(Path("ann"))
        self.hooks = {}  # by slice: fails or hangs
        self.skipped_seconds = self.clock_error = 0
        # Set when something happened that only --take-over is promised to get out of.
        self.may_need_take_over = False
        self.is_settled = False
        self.is_known = False  # the state has seen every pod
        self._calls_left, self._ambush, self._counting = None, None, threading.RLock()
        write_fleet(*self.switches.pods(), path=self.true.fleet)
        if cluster:
            run_json("import kubernetes --context sync --out", self.true.fleet)

    def call(self, make):
        """Each call to a server, and each replacement of a file, comes through here."""
        with self._counting:
            if self._calls_left == 0:
                self._ambush()
            elif self._calls_left:
                self._calls_left -= 1
            return make()

    def kill(self):
        raise Killed

    def allocate(self, checkout, **options):
        fleet = tpuplan.load_fleet(checkout.fleet)

        def decide(running):
            asked = tpuplan.load_requests(checkout.write_requests(), fleet, previous=running)
            return tpuplan.allocate(
                fleet, asked, previous=running, options=tpuplan.Options(**options)
            )

        with suppress(tpuplan.TpuplanError):
            made = tpuplan.PlanStore(checkout.plan).update(
                decide, fresh=options.get("fresh", False)
            )
            checkout.alarms = frozenset()
            self.look(checkout, made.plan)

    def look(self, checkout, plan=None):
        checkout.look(self.cluster.failed_cubes() if self.cluster else (), plan)

    def run(
        self, checkout, *, sync=None, state=None, ambush=(None, None), starts_jobs=True, **orders
    ):
        """`sync` is that command's options, or None for `apply`. Gives the run and its result."""
        taken = tuple(orders["pods"]) if orders.get("take_over") else ()
        run = Run(
            checkout, state or self.state, sync is not None, taken, orders.get("force", False)
        )
        for site in filter(None, (self.switches, self.cluster)):
            site.watch(run)
        has_ended = threading.Event()

        def hook(name, pod):
            fault = self.hooks.get(name)
            self.call(lambda: run.events.append(Hook(name, pod, not fault)))
            if fault == "hangs":
                has_ended.wait()
            return fault

        def on_ready(name, *_):
            self.call(lambda: announced.append(name))

        announced = []
        orders = {"on_ready": on_ready} | orders
        limit = 0.02 if "hangs" in self.hooks.values() else 60
        orders = {"timeout": 0.02, "before_stop": hook, "hook_timeout": limit} | orders
        self._calls_left, self._ambush = ambush
        try:
            result = self._result(run, sync, orders)
        finally:
            self._calls_left = None
            has_ended.set()
        self.look(checkout)
        self.oracle.judge(run)
        applied = result.applied if result and run.is_sync else result
        ready = claims.check_ready(self, run, applied) if applied else []
        assert not applied or set(announced) <= {spot.name for spot in ready}
        self.tally["starts announced"] += len(announced)
        if starts_jobs:
            self._start_jobs(run, ready, is_recorded=bool(applied and applied.ok))
        else:
            claims.check_free(self, ready)
        self.is_settled = False
        return run, result

    def _result(self, run, sync, orders):
        checkout = run.checkout
        try:
            if sync is None:
                fleet = tpuplan.load_fleet(checkout.fleet)
                orders |= {"state": run.state, "clock": time.time}
                return tpuplan.apply(fleet, checkout.plan, **orders)
            files = checkout.fleet, [checkout.write_requests()], checkout.plan
            return tpuplan.sync(*files, options=tpuplan.Options(**sync), state=run.state, **orders)
        except Killed:
            self.tally["kills"] += 1
        except tpuplan.TpuplanError as error:
            assert not {"damaged-state", "internal"} & {p.code for p in error.problems}, error
        return None

    def _start_jobs(self, run, ready, *, is_recorded):
        old = {spot: job.state for spot, job in self.oracle.jobs.items()}
        started = {spot.pod for spot in ready if self.oracle.start(run, spot)}
        for spot in () if is_recorded else old.keys() & ready:  # a refusal saves no state
            self.oracle.jobs[spot].state = old[spot]
        changed = run.written.union(*[started, run.take_over] * is_recorded)
        for pod in changed | {spot.pod for spot in ready}:
            self.oracle.note_applied(run, pod, pod in changed)

    def follow_cluster(self, checkout):
        """A job lives as long as its Slice is active, whether or not tpuplan has seen that."""
        states, jobs = self.cluster.states(), self.oracle.jobs
        for spot in [spot for spot in jobs if spot.pod == POD]:
            if states[spot.name][0] == "FAILED":
                del jobs[spot]
        for name, (state, held) in states.items():
            if state != "ACTIVE" or any(spot[:2] == (name, POD) for spot in jobs):
                continue
            for at in reversed(range(len(checkout.chain))):
                spot = checkout.chain[at].spot(name)
                if spot and partitions(spot) == held:
                    then = Checkout(checkout.folder, chain=checkout.chain[: at + 1])
                    self.oracle.start(Run(then, state=""), spot)
                    break
