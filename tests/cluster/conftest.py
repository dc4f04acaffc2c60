import os

import pytest

from tests.cluster.controller import Controller
from tests.cluster.kubelets import Kubelets
from tests.cluster.server import ApiServer, program


@pytest.fixture(scope="session")
def api_server(tmp_path_factory):
    if not (program("kube-apiserver") and program("etcd")):
        give_up = pytest.fail if os.environ.get("TPUPLAN_REQUIRE_KUBERNETES") else pytest.skip
        give_up("needs kube-apiserver and etcd, which `make test` fetches with micromamba or conda")
    with ApiServer(tmp_path_factory.mktemp("kubernetes")) as server:
        yield server


@pytest.fixture
def gke(api_server, monkeypatch):
    """An empty cluster, which is the only one that the kubeconfig knows."""
    monkeypatch.setenv("KUBECONFIG", str(api_server.kubeconfig))
    with Controller(api_server).running() as controller:
        yield controller
    controller.empty()
    assert not controller.double_booked


@pytest.fixture(scope="module")
def scheduler(api_server):
    with api_server.scheduling():
        yield


@pytest.fixture
def kube(api_server, scheduler, monkeypatch):
    """The same, with Pods that are scheduled and seem to run."""
    monkeypatch.setenv("KUBECONFIG", str(api_server.kubeconfig))
    with Kubelets(api_server).running() as kubelets:
        yield kubelets
    kubelets.empty()
    assert not (kubelets.double_booked or kubelets.cut_under or kubelets.strays)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker, and so one server."""
    for item in items:
        if "api_server" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("cluster"))
