import pytest

from tests.live.rig import Rig
from tests.support import write
from tpuplan.integrations.restconf import Endpoint


@pytest.fixture(autouse=True)
def short_pauses_and_nobodys_settings(monkeypatch, scratch_folder):
    monkeypatch.setattr("tpuplan.live.session.FIRST_PAUSE", 0.001)
    monkeypatch.setattr("tpuplan.live.switches.switch.FIRST_PAUSE", 0.001)
    monkeypatch.setattr("tpuplan.live.switches.switch._RESEND_SECONDS", 0.001)
    monkeypatch.setenv("NETRC", str(write("netrc", "").resolve()))
    monkeypatch.delenv("TPUPLAN_STATE", raising=False)


def _direct(driver, monkeypatch):
    rig = Rig(driver)
    rig.server_close()
    monkeypatch.setattr("ssl.create_default_context", lambda cafile: None)
    monkeypatch.setattr("os.fsync", lambda _: None)
    monkeypatch.setattr(
        Endpoint,
        "call",
        lambda self, method, path, body=None: rig.call_directly(self.url, method, path, body),
    )
    rig.fleet()
    return rig


@pytest.fixture(params=["sonic", "polatis"])
def rig(request, monkeypatch):
    """One pod of six cubes, with each driver in turn. No call goes over HTTP."""
    return _direct(request.param, monkeypatch)


@pytest.fixture
def sonic(monkeypatch):
    return _direct("sonic", monkeypatch)


@pytest.fixture
def served():
    """The same pod over HTTP."""
    with Rig("sonic") as rig:
        rig.fleet()
        yield rig
