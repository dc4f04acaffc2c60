"""Whole fleets under seeded faults: no cut without a cause, no false claim, and convergence.

`make soak` runs many more seeds. TPUPLAN_SOAK_SEED is the first, so that one can be run again.
"""

import os
import time
from collections import Counter
from random import Random

import pytest

from tests.soak import faults, operators
from tests.soak.cluster import Cluster
from tests.soak.world import World
from tests.support import write
from tpuplan.integrations.gke.connection import Connection
from tpuplan.integrations.restconf import Endpoint

STEPS = 100  # of each seed
FIRST = int(os.environ.get("TPUPLAN_SOAK_SEED", "1"))
SEEDS = range(FIRST, FIRST - (-int(os.environ.get("TPUPLAN_SOAK_STEPS", "800")) // STEPS))


def has_cluster(seed):
    return seed % 8 in (1, 2) if seed <= 8 else seed % 8 == 1


pytestmark = pytest.mark.filterwarnings("ignore:.*releases the brake")


@pytest.fixture
def soak(monkeypatch, record_property):
    """Runs one seed. Calls reach the emulator without HTTP, and pauses are short."""
    monkeypatch.setattr("tpuplan.live.session.FIRST_PAUSE", 0.0002)
    monkeypatch.setattr("tpuplan.live.switches.switch.FIRST_PAUSE", 0.001)
    monkeypatch.setattr("ssl.create_default_context", lambda cafile: None)
    monkeypatch.setattr("os.fsync", lambda _: None)
    monkeypatch.setenv("NETRC", str(write("netrc", "").resolve()))
    monkeypatch.delenv("TPUPLAN_STATE", raising=False)

    def run(seed, cluster=None):
        tally, log = Counter(), []
        world = World(Random(seed), tally, cluster)
        _stand_between(world, monkeypatch)
        try:
            _take_steps(world, log)
        except Exception as error:
            again = f"TPUPLAN_SOAK_SEED={seed} make soak STEPS=1"
            error.add_note("\n".join([f"Seed {seed}; run it again with `{again}`. Steps:", *log]))
            raise
        tally.update({"steps": len(log), "steps on the API server": len(log) * bool(cluster)})
        record_property("soak", dict(tally))

    return run


def _stand_between(world, monkeypatch):
    replace, request, now, steady = os.replace, Connection._send, time.time, time.monotonic

    def to_switch(endpoint, method, path, body=None):
        return world.call(lambda: world.switches.call_directly(endpoint.url, method, path, body))

    def to_cluster(client, method, path, query, *more):
        def send():
            return request(client, method, path, query, *more)

        return world.call(lambda: world.cluster.call(method, query, send))

    monkeypatch.setattr(Endpoint, "call", to_switch)
    monkeypatch.setattr(Connection, "_send", to_cluster)
    monkeypatch.setattr("os.replace", lambda *paths: world.call(lambda: replace(*paths)))
    monkeypatch.setattr("time.time", lambda: now() + world.skipped_seconds + world.clock_error)
    monkeypatch.setattr("tpuplan.live.clock.monotonic", lambda: steady() + world.skipped_seconds)


def _take_steps(world, log):
    def take(step):
        log.append(f"{len(log) + 1:>4} {step.__name__}")
        if (said := step(world)) is None:
            log.pop()
            return
        log[-1] += f" {said}"
        if world.cluster:
            world.follow_cluster(world.true)

    for _ in range(6):
        take(operators.request)
    world.allocate(world.true)
    if world.random.random() < 0.3:  # before the state knows any switch
        take(faults.double_url)
        take(operators.run)
    take(operators.settle)
    take(operators.pull)
    weights = operators.OPERATORS | faults.FAULTS | (faults.CLUSTER_FAULTS if world.cluster else {})
    while len(log) < STEPS - 1:
        take(*world.random.choices(list(weights), list(weights.values())))
    take(operators.settle)


@pytest.mark.parametrize("seed", [seed for seed in SEEDS if not has_cluster(seed)])
def test_on_the_emulator(soak, seed):
    soak(seed)


@pytest.mark.parametrize("seed", [seed for seed in SEEDS if has_cluster(seed)])
def test_on_the_api_server_too(soak, seed, api_server, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(api_server.kubeconfig))
    cluster = Cluster(api_server)
    try:
        soak(seed, cluster)
    finally:
        cluster.empty()
    assert not cluster.double_booked
