"""An idle turn of `sync`, against a real Kubernetes API server on the loopback."""

import json
import os
from collections.abc import Iterator
from unittest.mock import patch

from benchmarks.harness import TPUPLAN, Bench, Row, run_once
from tests.cluster.controller import Controller
from tests.cluster.server import ApiServer, program
from tests.support import ask, write_requests

CUBES = 144
CASE = "An idle `sync` turn: 2,304 nodes, 128 Slices, 4 dead nodes and a request that waits"
REQUESTS = (
    ask("large", "8x16x16"),
    ask("medium", "8x8x8", count=5),
    ask("small", "4x4x8", count=16),
    ask("cube", "4x4x4", count=26),
    ask("quarter", "2x2x4", count=16),
    ask("host", "2x2x1", count=64),
    ask("waits", "8x16x16", priority=-1),
)


def rows(bench: Bench) -> Iterator[Row]:
    if not (program("kube-apiserver") and program("etcd")):
        yield Row(CASE, "skipped: needs kube-apiserver and etcd, which `make test` fetches")
        return
    fleet, requests = bench.folder / "fleet.yaml", bench.folder / "requests.yaml"
    write_requests(*REQUESTS, path=requests)
    turn = "sync", fleet, requests, "--out", bench.folder / "plan", "--yes", "--format", "json"
    with (
        ApiServer(bench.folder) as server,
        patch.dict(os.environ, KUBECONFIG=str(server.kubeconfig)),
    ):
        gke = Controller(server)
        gke.add_cubes(*(f"k{number}" for number in range(CUBES)))
        for number in range(4):
            gke.set_ready(f"k{number}-n0", False)
        run_once((TPUPLAN, "import", "kubernetes", "--context", "sync", "--out", fleet))
        with gke.running():  # and not while the turns are timed
            run_once((TPUPLAN, *turn, "--timeout", "5m"))
        run_once((TPUPLAN, *turn))
        run = bench.run(*turn)
    result = json.loads(run.stdout)
    assert not (result["changed"] or result["refreshed"] or result["written"])
    assert sum(entry["ready"] for entry in result["slices"]) == 128
    yield bench.row(CASE, run, 6)
