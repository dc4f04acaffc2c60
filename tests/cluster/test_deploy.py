"""The files in deploy/, each with the tool that will read it."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.cluster.kubelets import path_of
from tests.cluster.server import role_in_the_guide
from tests.cluster.service import until
from tests.repeating import repeated
from tests.support import ROOT, dump, read, run, write

DEPLOY = ROOT / "deploy"
RBAC = "/apis/rbac.authorization.k8s.io/v1"
PLACES = {
    "Namespace": "/api/v1/namespaces",
    "ServiceAccount": "/api/v1/namespaces/tpuplan/serviceaccounts",
    "ClusterRole": f"{RBAC}/clusterroles",
    "ClusterRoleBinding": f"{RBAC}/clusterrolebindings",
    "Service": "/api/v1/namespaces/tpuplan/services",
    "StatefulSet": "/apis/apps/v1/namespaces/tpuplan/statefulsets",
}


def as_its_service_account(server, monkeypatch):
    path = "/api/v1/namespaces/tpuplan/serviceaccounts/tpuplan/token"
    token = write("token", server.post(path, {})["status"]["token"]).resolve()
    library = "kubernetes.config.incluster_config"
    monkeypatch.setattr(f"{library}.SERVICE_TOKEN_FILENAME", str(token))
    monkeypatch.setattr(f"{library}.SERVICE_CERT_FILENAME", str(server.folder / "ca.pem"))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(server.port))
    monkeypatch.setenv("KUBECONFIG", "none")


def test_the_manifests_are_valid_and_their_commands_run_the_examples(kube, monkeypatch):
    server = kube.server
    made = {
        item["kind"]: item for item in yaml.safe_load_all((DEPLOY / "kubernetes.yaml").read_text())
    }
    assert made["ClusterRole"] == role_in_the_guide("jobs")
    for kind, item in made.items():
        answer = server.admin.post(f"{PLACES[kind]}?fieldValidation=Strict", json=item)
        assert answer.is_success and "Warning" not in answer.headers, answer.text
    until(lambda: server.items("/api/v1/namespaces/tpuplan/pods"))  # it has passed Pod security
    assert server.admin.delete(
        path_of(made["StatefulSet"], "statefulsets", "/apis/apps/v1")
    ).is_success

    kube.add_cubes("k1", "k2", "k3", "k4")
    jobs = f"/apis/batch/v1/namespaces/{kube.namespace}/jobs?fieldValidation=Strict"
    (member,) = read(DEPLOY / "examples/jobset.yaml")["spec"]["replicatedJobs"]
    members = [
        member["template"] | {"metadata": {"name": f"m{n}"}} for n in range(member["replicas"])
    ]
    for job in read(DEPLOY / "examples/job.yaml"), *members:
        server.post(jobs, job)
    pods = f"/api/v1/namespaces/{kube.namespace}/pods"
    until(lambda: len(server.items(pods)) == 64)

    as_its_service_account(server, monkeypatch)
    spec = made["StatefulSet"]["spec"]["template"]["spec"]
    assert run(spec["initContainers"][0]["command"][2].partition("|| tpuplan ")[2]).exit_code == 0
    words = [word for word in spec["containers"][0]["args"] if "--metrics" not in word]
    repeated(monkeypatch, command=shlex.join(words))
    until(lambda: {pod["status"]["phase"] for pod in server.items(pods)} == {"Running"})


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_the_unit_is_valid_and_its_flags_are_ours():
    text = (DEPLOY / "tpuplan.service").read_text()
    unit = write("tpuplan.service", text.replace("/usr/local/bin/tpuplan", sys.executable))
    checked = subprocess.run(
        ["systemd-analyze", "verify", unit.resolve()], capture_output=True, text=True
    )
    assert checked.returncode == 0 and "tpuplan.service" not in checked.stderr
    assert set(re.findall(r"--[a-z-]+", text)) <= set(
        re.findall(r"--[a-z-]+", run("sync --help").stdout)
    )


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")
def test_each_alert_fires_for_its_cause_and_none_for_a_sound_fleet():
    sound = {
        'up{job="tpuplan"}': "1+0x130",
        "tpuplan_last_turn_timestamp_seconds": "0+60x130",
        "tpuplan_last_success_timestamp_seconds": "0+60x130",
        'tpuplan_slices{state="broken"}': "0+0x130",
        'tpuplan_restarts_total{cause="repaired"}': "0+0.1x130",
        'tpuplan_blockers{code="at-risk",severity="warning"}': "1+0x130",
    }
    causes = {
        None: {},
        "TpuplanDown": {'up{job="tpuplan"}': "0+0x130"},
        "TpuplanStuck": {"tpuplan_last_turn_timestamp_seconds": "0+0x130"},
        "TpuplanBrake": {'tpuplan_blockers{code="brake",severity="error"}': "1+0x130"},
        "TpuplanBlocked": {'tpuplan_blockers{code="paused",severity="error"}': "1+0x130"},
        "TpuplanNotInSync": {"tpuplan_last_success_timestamp_seconds": "0+0x130"},
        "TpuplanSliceBroken": {'tpuplan_slices{state="broken"}': "1+0x130"},
        "TpuplanManyRestarts": {'tpuplan_restarts_total{cause="repaired"}': "0+1x130"},
    }
    rules = read(DEPLOY / "alerts.yaml")["groups"][0]["rules"]
    assert {rule["alert"] for rule in rules} == set(filter(None, causes))
    firing = 'count by (alertname) (ALERTS{alertstate="firing"})'
    tests = [
        {
            "interval": "1m",
            "input_series": [{"series": s, "values": v} for s, v in (sound | series).items()],
            "promql_expr_test": [
                {
                    "expr": firing,
                    "eval_time": "2h",
                    "exp_samples": [{"labels": f"{{alertname={json.dumps(name)}}}", "value": 1}]
                    * bool(name),
                }
            ],
        }
        for name, series in causes.items()
    ]
    path = dump("tests.yaml", {"rule_files": [str(DEPLOY / "alerts.yaml")], "tests": tests})
    checked = subprocess.run(["promtool", "test", "rules", path], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr
