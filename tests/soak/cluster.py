"""One pod on the real API server, and a watch on its Slices."""

from tests.cluster.controller import Controller, state_of
from tests.cluster.server import NODES
from tests.nodes import PREFIX
from tests.soak.oracle import Deleted

POD = "block-a"
CUBES = [f"k{number}" for number in range(1, 5)]
_FAILED = "FAILED", "INCOMPLETE", "SliceCreationFailed"


class Cluster(Controller):
    """GKE's controller takes a step after each write, so that a seed gives one order."""

    def __init__(self, server):
        super().__init__(server)
        self.add_cubes(*CUBES)
        self.run, self.bad_nodes, self.probed = None, set(), {}

    def watch(self, run):
        self.run = run

    def call(self, method, query, send):
        if method == "GET" or query.get("dryRun"):
            return send()
        before = self.slices()
        try:
            return send()
        finally:
            self.run.written.add(POD)
            self.step()
            left = set(self.uids().values())
            self.run.events += [
                Deleted(name)
                for name, item in before.items()
                if item["metadata"]["uid"] not in left and state_of(item) not in _FAILED
            ]

    def states(self):
        return {
            name: (state_of(item), item["spec"]["partitionIds"])
            for name, item in self.slices().items()
        }

    def failed_cubes(self):
        return {f"{POD}/{node.partition('-')[0]}" for node in self.bad_nodes}

    def spoil_node(self, node, *, fails_its_slice):
        self.bad_nodes.add(node)
        self.set_ready(node, False, fails_its_slice=fails_its_slice)

    def fail_probe(self, name, state):
        """The job runs on, but GKE no longer says so."""
        self.probed[name] = min(self.nodes_of[self.partitions()[name][0]]), self.uids()[name]
        self.set_state(name, state)
        self._label(self.probed[name][0], "UNKNOWN")

    def mend(self):
        uids = self.uids()
        for name, (node, uid) in self.probed.items():
            self._label(node, "HEALTHY")
            if uids.get(name) == uid:
                self.set_state(name, "ACTIVE")
        self.delay = 0
        self.step()  # a Slice on a dead node fails first
        for node in sorted(self.bad_nodes):
            self.set_ready(node, True)
        self.bad_nodes, self.probed = set(), {}

    def _label(self, node, state):
        labels = {f"{PREFIX}gke-tpu-partition-4x4x4-state": state}
        self.server.patch(f"{NODES}/{node}", {"metadata": {"labels": labels}}).raise_for_status()


def partitions(spot):
    return [spot.partition] if spot.partition else list(spot.cubes)
