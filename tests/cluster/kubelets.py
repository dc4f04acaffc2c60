"""The nodes' part: they take their Slice's labels, and their Pods run and end."""

from itertools import count

from tests.cluster.controller import Controller, state_of
from tests.cluster.server import NODES
from tests.nodes import PREFIX

PODS, SLICE, SHAPE = "/api/v1/pods", f"{PREFIX}gke-tpu-slice", f"{PREFIX}gke-tpu-slice-topology"
_KINDS = "/apis/batch/v1/jobs", "/apis/apps/v1/statefulsets", "/apis/policy/v1/poddisruptionbudgets"
_numbers = count()


def template(shape, labels=None, terms=(), **spec):
    chips = {"limits": {"google.com/tpu": 4}}
    annotations = {SHAPE: shape} | {f"tpuplan/{key}": value for key, value in dict(terms).items()}
    common = {
        "schedulingGates": [{"name": "tpuplan/slice"}],
        "tolerations": [{"key": "google.com/tpu", "operator": "Exists"}],
        "containers": [{"name": "main", "image": "none", "resources": chips}],
        "restartPolicy": "Never",
    }
    return {"metadata": {"annotations": annotations, "labels": labels}, "spec": common | spec}


def hosts_of(shape):
    x, y, z = map(int, shape.split("x"))
    return x * y * z // 4


def path_of(item, plural="pods", group="/api/v1"):
    return f"{group}/namespaces/{item['metadata']['namespace']}/{plural}/{item['metadata']['name']}"


class Kubelets(Controller):
    """The Pods of the jobs in `saving` do not end when they are told to.

    `cut_under` are the Pods whose active Slice was deleted, and `strays` those that were bound to
    another's node. A dead node's Pods are never ended for it.
    """

    def __init__(self, server):
        super().__init__(server)
        self.saving, self.cut_under, self.strays, self.labels = set(), [], [], {}
        self.labels_nodes = True
        self.namespace = self.new_namespace()

    def new_namespace(self):
        name = f"team{next(_numbers)}"
        self.server.post("/api/v1/namespaces", {"metadata": {"name": name}})
        account = {"metadata": {"name": "default"}}
        self.server.admin.post(f"/api/v1/namespaces/{name}/serviceaccounts", json=account)
        return name

    def job(self, name, shape, *, namespace=None, job=(), pods=None, terms=(), **spec):
        pods = pods or hosts_of(shape)
        made = template(shape, {"job": name}, terms, **spec)
        spec = {"parallelism": pods, "completions": pods, "backoffLimit": 1000, "template": made}
        path = f"/apis/batch/v1/namespaces/{namespace or self.namespace}/jobs"
        self.server.post(path, {"metadata": {"name": name}, "spec": spec | dict(job)})
        return f"{namespace or self.namespace}.job.{name}"

    def job_path(self, name):
        return f"/apis/batch/v1/namespaces/{self.namespace}/jobs/{name}"

    def delete_job(self, name):
        self.server.admin.delete(f"{self.job_path(name)}?propagationPolicy=Background")

    def budget(self, name, **spec):
        path = f"/apis/policy/v1/namespaces/{self.namespace}/poddisruptionbudgets"
        selector = {"selector": {"matchLabels": {"job": name}}}
        self.server.post(path, {"metadata": {"name": name}, "spec": spec | selector})
        return f"{path}/{name}"

    def pods(self, job, namespace=None):
        path = f"/api/v1/namespaces/{namespace or self.namespace}/pods?labelSelector=job={job}"
        return [
            p for p in self.server.items(path) if p["status"]["phase"] in ("Pending", "Running")
        ]

    def running_on(self, job, namespace=None):
        """The node of each Pod that runs, by its UID."""
        return {
            pod["metadata"]["uid"]: pod["spec"]["nodeName"]
            for pod in self.pods(job, namespace)
            if pod["status"]["phase"] == "Running" and "deletionTimestamp" not in pod["metadata"]
        }

    def gated(self, job):
        return [pod for pod in self.pods(job) if pod["spec"].get("schedulingGates")]

    def succeed(self, job):
        with self.paused():
            for pod in self.pods(job):
                self._set_phase(pod, "Succeeded")

    def events(self, name, namespace=None):
        found = self.server.items(f"/api/v1/namespaces/{namespace or self.namespace}/events")
        ours = (e for e in found if e["source"].get("component") == "tpuplan")
        return {e["reason"]: e["message"] for e in ours if e["involvedObject"]["name"] == name}

    def empty(self):
        for path in _KINDS:
            group, _, plural = path.rpartition("/")
            for item in self.server.items(path):
                self.server.admin.delete(
                    f"{path_of(item, plural, group)}?propagationPolicy=Background"
                )
        while pods := self.server.items(PODS):
            for pod in pods:
                self.server.patch(path_of(pod), {"metadata": {"finalizers": None}})
                self.server.admin.delete(f"{path_of(pod)}?gracePeriodSeconds=0")
        super().empty()

    def step(self):
        with self._lock:
            slices = self.slices()
            pods = [p for p in self.server.items(PODS) if p["spec"].get("nodeName")]
            for pod in (pod for pod in pods if pod["spec"]["nodeName"] not in self.down):
                self._run_pod(pod, slices)
            self._label_nodes(slices)
            super().step()

    def _run_pod(self, pod, slices):
        metadata, phase = pod["metadata"], pod["status"]["phase"]
        own = pod["spec"].get("nodeSelector", {}).get(SLICE)
        if phase == "Running" and own in slices and "deletionTimestamp" in slices[own]["metadata"]:
            self.cut_under.append(metadata["name"])
        if "deletionTimestamp" in metadata:
            if metadata.get("labels", {}).get("job") not in self.saving:
                self._set_phase(pod, "Succeeded" if phase == "Succeeded" else "Failed")
                self.server.admin.delete(f"{path_of(pod)}?gracePeriodSeconds=0")
        elif phase == "Pending":
            self.strays += [metadata["name"]] * bool(
                own and self.labels[pod["spec"]["nodeName"]] != own
            )
            self._set_phase(pod, "Running")

    def _set_phase(self, pod, phase):
        ready = [{"type": "Ready", "status": str(phase == "Running")}]
        status = {"phase": phase, "conditions": ready}
        if phase == "Failed":  # long ago, or the Job would back off for ten minutes
            ended = {"exitCode": 143, "finishedAt": "2020-01-01T00:00:00Z"}
            state = {"name": "main", "image": "", "imageID": "", "ready": False, "restartCount": 0}
            status["containerStatuses"] = [state | {"state": {"terminated": ended}}]
        self.server.patch(f"{path_of(pod)}/status", {"status": status})

    def _label_nodes(self, slices):
        wanted = {
            node: (name, item["spec"]["topology"])
            for name, item in slices.items()
            if state_of(item) in ("ACTIVE", "FAILED") and self.labels_nodes
            for partition in item["spec"]["partitionIds"]
            for node in self.nodes_of[partition]
        }
        for node in wanted.keys() | self.labels.keys():
            name, shape = wanted.get(node, (None, None))
            if self.labels.get(node) != name:
                labels = {SLICE: name, f"{PREFIX}gke-tpu-topology": shape}
                self.server.patch(f"{NODES}/{node}", {"metadata": {"labels": labels}})
                self.labels[node] = name
