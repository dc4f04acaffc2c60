"""GKE's part: nodes with their labels, and Slices that activate, fail and are taken down."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx

from tests.cluster.server import NODES, SLICES
from tests.nodes import PREFIX, node

FINALIZER = "accelerator.gke.io/slice-finalizer"
HOSTS = {"2x4x4": 8, "2x2x4": 4, "2x2x2": 2, "2x2x1": 1}
_READY = {"ACTIVE": "True", "ACTIVE_DEGRADED": "True", "SliceNotCreated": "Unknown"}


def partitioned_node(cube, number, block="block-a"):
    """Its number says nothing of its place, as on GKE."""
    made, place = node(cube, number, block), number * 7 % 16
    labels = made["metadata"]["labels"]
    for shape, hosts in HOSTS.items():
        labels[f"{PREFIX}gke-tpu-partition-{shape}-id"] = f"{cube}-{hosts}h{place // hosts}"
        labels[f"{PREFIX}gke-tpu-partition-{shape}-state"] = "HEALTHY"
    made["spec"]["taints"] = [{"key": "google.com/tpu", "value": "present", "effect": "NoSchedule"}]
    made["status"]["allocatable"] |= {"pods": "10"}
    return made


class Controller:
    """It runs in a thread. `stuck` Slices keep their finalizer, and `outcomes` fixes a state."""

    def __init__(self, server):
        self.server, self.delay = server, 0.0
        self.stuck, self.outcomes, self.down = set(), {}, set()
        self.nodes_of = {}  # by partition
        self.created, self.deleted, self.double_booked = [], [], []
        self._first_seen, self._gone = {}, set()
        self._lock, self._stop = threading.RLock(), threading.Event()

    @contextmanager
    def running(self):
        thread = threading.Thread(target=self._run, daemon=True)
        self._stop.clear()
        thread.start()
        try:
            yield self
        finally:
            self._stop.set()
            thread.join()

    def paused(self):
        return self._lock

    def empty(self):
        for name in self.slices():
            self.server.patch(f"{SLICES}/{name}", {"metadata": {"finalizers": None}})
        for path in (SLICES, NODES):
            self.server.admin.delete(path, timeout=300).raise_for_status()

    def add_cubes(self, *cubes, block="block-a"):
        nodes = [partitioned_node(cube, n, block) for cube in cubes for n in range(16)]
        for each in nodes:
            for key, value in each["metadata"]["labels"].items():
                if key.endswith("-id"):
                    self.nodes_of.setdefault(value, set()).add(each["metadata"]["name"])
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda each: self.server.post(NODES, each), nodes))

    def set_ready(self, name, is_ready, *, fails_its_slice=True):
        with self._lock:
            condition = {"type": "Ready", "status": str(is_ready)}
            status = {"status": {"conditions": [condition]}}
            self.server.patch(f"{NODES}/{name}/status", status).raise_for_status()
            (self.down.add if fails_its_slice and not is_ready else self.down.discard)(name)
            self.step()

    def add_slice(self, name, shape, partitions, **metadata):
        spec = {"type": "tpu7x", "topology": shape, "partitionIds": partitions}
        head = {"apiVersion": "accelerator.gke.io/v1beta1", "kind": "Slice"}
        made = self.server.post(
            SLICES, head | {"metadata": {"name": name, **metadata}, "spec": spec}
        )
        self.step()
        return made

    def remove_slice(self, name):
        self.server.admin.delete(f"{SLICES}/{name}").raise_for_status()
        self.step()

    def set_state(self, name, state, *others, **more):
        condition = {"type": "Ready", "status": _READY.get(state, "False"), "reason": state}
        status = {"status": {"conditions": [condition | more, *others]}}
        self.server.patch(f"{SLICES}/{name}/status", status)

    def slices(self):
        return {item["metadata"]["name"]: item for item in self.server.items(SLICES)}

    def partitions(self):
        return {name: item["spec"]["partitionIds"] for name, item in self.slices().items()}

    def uids(self):
        return {name: item["metadata"]["uid"] for name, item in self.slices().items()}

    def step(self):
        with self._lock:
            booked = {}
            for name, item in self.slices().items():
                ids = item["spec"]["partitionIds"]
                nodes = set().union(*(self.nodes_of.get(each, ()) for each in ids))
                self.double_booked += [(name, booked[n]) for n in nodes if n in booked][:1]
                booked |= dict.fromkeys(nodes, name)
                self._advance(name, item, nodes)

    def _advance(self, name, item, nodes):
        metadata, state = item["metadata"], state_of(item)
        uid, path = metadata["uid"], f"{SLICES}/{name}"
        if uid not in self._first_seen:
            self._first_seen[uid] = time.monotonic()
            self.created.append(name)
        if "deletionTimestamp" in metadata:
            if uid not in self._gone:
                self._gone.add(uid)
                self.deleted.append((name, state))
            if name not in self.stuck:
                self.server.patch(path, {"metadata": {"finalizers": None}})
            return
        if not metadata.get("finalizers"):
            self.server.patch(path, {"metadata": {"finalizers": [FINALIZER], "uid": uid}})
        is_due = time.monotonic() - self._first_seen[uid] >= self.delay
        wanted = "FAILED" if nodes & self.down else "ACTIVE" if is_due else "ACTIVATING"
        wanted = self.outcomes.get(name, wanted)
        may_change = state in (None, "ACTIVATING") or (state == "ACTIVE" and wanted != "ACTIVATING")
        if may_change and wanted != state:
            self.set_state(name, wanted)

    def _run(self):
        while not self._stop.wait(0.05):
            with suppress(httpx.HTTPError):  # the server may be restarting
                self.step()


def state_of(item):
    return item.get("status", {}).get("conditions", [{}])[0].get("reason")
