"""A real kube-apiserver and etcd on the loopback, with the Slice resource installed."""

import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import trustme
import yaml

ROOT = Path(__file__).parent.parent.parent
SLICES = "/apis/accelerator.gke.io/v1beta1/slices"
NODES = "/api/v1/nodes"
# `sync` and `jobs` have exactly the roles that the guides give; `reader` may only list.
USERS = {"admin": "system:masters", "sync": "none", "jobs": "none", "reader": "none"}


def program(name):
    folders = [os.environ.get("TPUPLAN_KUBERNETES_BIN"), str(ROOT / "build/kubernetes/bin")]
    return shutil.which(name, path=os.pathsep.join(filter(None, folders)))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def role_in_the_guide(page="gke"):
    guide = (ROOT / f"docs/{page}.md").read_text()
    return yaml.safe_load(re.search(r"```yaml\n(apiVersion: rbac.*?)```", guide, re.DOTALL)[1])


def slice_definition():
    text = {"type": "string"}
    ids = {"type": "array", "items": text, "maxItems": 200}
    spec = {
        "type": "object",
        "required": ["type", "topology", "partitionIds"],
        "properties": {"type": text | {"enum": ["tpu7x"]}, "topology": text, "partitionIds": ids},
        "x-kubernetes-validations": [{"rule": "self == oldSelf", "message": "spec is immutable"}],
    }
    status = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    metadata = {"type": "object", "properties": {"name": text | {"maxLength": 49}}}
    properties = {"metadata": metadata, "spec": spec, "status": status}
    version = {
        "name": "v1beta1",
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "schema": {"openAPIV3Schema": {"type": "object", "properties": properties}},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "slices.accelerator.gke.io"},
        "spec": {
            "group": "accelerator.gke.io",
            "scope": "Cluster",
            "names": {"plural": "slices", "singular": "slice", "kind": "Slice"},
            "versions": [version],
        },
    }


class ApiServer:
    def __init__(self, folder):
        self.folder, self.port = Path(folder), free_port()
        self.url, self.kubeconfig = f"https://127.0.0.1:{self.port}", self.folder / "kubeconfig"
        self._etcd_url = f"http://127.0.0.1:{free_port()}"
        self._etcd = self._server = None
        self._write_credentials()
        self.admin = httpx.Client(
            base_url=self.url,
            verify=ssl.create_default_context(cafile=self.folder / "ca.pem"),
            headers={"Authorization": "Bearer admin-token"},
            trust_env=False,
            timeout=30,
        )

    def __enter__(self):
        try:
            self._etcd = self._spawn(
                "etcd",
                f"--data-dir={self.folder}/etcd",
                f"--listen-client-urls={self._etcd_url}",
                f"--advertise-client-urls={self._etcd_url}",
                f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
                "--unsafe-no-fsync",
            )
            self.start("/readyz")
            self.post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", slice_definition())
            self._grant("sync", role_in_the_guide())
            self._grant("jobs", role_in_the_guide("jobs") | {"metadata": {"name": "jobs"}})
            rules = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["list"]}]
            self._grant("reader", {"metadata": {"name": "reader"}, "rules": rules})
            self._wait_for(SLICES)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.admin.close()
        for process in filter(None, (self._server, self._etcd)):
            process.kill()
            process.wait()

    def start(self, ready=SLICES):
        folder = self.folder
        self._server = self._spawn(
            "kube-apiserver",
            f"--etcd-servers={self._etcd_url}",
            f"--secure-port={self.port}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--tls-cert-file={folder}/server.pem",
            f"--tls-private-key-file={folder}/server.pem",
            f"--token-auth-file={folder}/tokens.csv",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://127.0.0.1",
            f"--service-account-key-file={folder}/key.pem",
            f"--service-account-signing-key-file={folder}/key.pem",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--disable-admission-plugins=TaintNodesByCondition",
        )
        self._wait_for("/readyz")
        self._wait_for(ready)

    @contextmanager
    def scheduling(self):
        """With Kubernetes's own scheduler and controllers."""
        common = f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0"
        common += "--kube-api-qps=500", "--kube-api-burst=1000"
        names = "job", "statefulset", "serviceaccount", "garbage-collector", "disruption"
        controllers = ",".join(f"{name}-controller" for name in names)
        processes = [
            self._spawn("kube-scheduler", *common),
            self._spawn("kube-controller-manager", *common, f"--controllers={controllers}"),
        ]
        try:
            self._wait_for("/api/v1/namespaces/default/serviceaccounts/default")
            yield self
        finally:
            for process in processes:
                process.kill()
                process.wait()

    def stop(self):
        self._server.kill()
        self._server.wait()

    def post(self, path, body):
        answer = self.admin.post(path, json=body)
        assert answer.is_success, answer.text
        return answer.json()

    def patch(self, path, body):
        headers = {"Content-Type": "application/merge-patch+json"}
        return self.admin.patch(path, content=json.dumps(body), headers=headers)

    def items(self, path):
        return self.admin.get(path).raise_for_status().json()["items"]

    def _spawn(self, name, *arguments):
        with (self.folder / f"{name}.log").open("ab") as log:
            return subprocess.Popen([program(name), *arguments], stdout=log, stderr=log)

    def _wait_for(self, path):
        deadline = time.monotonic() + 180
        while time.monotonic() < deadline and self._server.poll() is None:
            try:
                if self.admin.get(path).is_success:
                    return
            except httpx.HTTPError:
                pass
            time.sleep(0.2)
        raise AssertionError((self.folder / "kube-apiserver.log").read_text()[-2000:])

    def _grant(self, user, role):
        base, group = "/apis/rbac.authorization.k8s.io/v1", "rbac.authorization.k8s.io"
        self.post(f"{base}/clusterroles", role)
        binding = {
            "metadata": {"name": user},
            "subjects": [{"kind": "User", "name": user, "apiGroup": group}],
            "roleRef": {"kind": "ClusterRole", "name": role["metadata"]["name"], "apiGroup": group},
        }
        self.post(f"{base}/clusterrolebindings", binding)

    def _write_credentials(self):
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.folder / "ca.pem")
        issued = authority.issue_cert("127.0.0.1")
        issued.private_key_and_cert_chain_pem.write_to_path(self.folder / "server.pem")
        issued.private_key_pem.write_to_path(self.folder / "key.pem")
        tokens = "".join(f"{u}-token,{u},{u},{group}\n" for u, group in USERS.items())
        (self.folder / "tokens.csv").write_text(tokens)
        cluster = {"server": self.url, "certificate-authority": str(self.folder / "ca.pem")}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "admin",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": user, "user": {"token": f"{user}-token"}} for user in USERS],
            "contexts": [{"name": u, "context": {"cluster": "test", "user": u}} for u in USERS],
        }
        self.kubeconfig.write_text(yaml.safe_dump(config))
