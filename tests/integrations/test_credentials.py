"""Tokens and passwords reach their server, and no message, log, state or traceback."""

import base64
import json
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.nodes import cluster
from tests.support import (
    ask,
    dump,
    pod,
    run,
    run_json,
    snapshot,
    write,
    write_fleet,
    write_requests,
)
from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.gke.cluster import Cluster

SECRET = "hunter2"
IMPORT = "import kubernetes --context test --out fleet.yaml"


@pytest.fixture
def server(monkeypatch):
    """A cluster of one cube. With `echo`, it sends the header back in a refusal or as garbage."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.logins.append(login := self.headers.get("Authorization"))
            if served.echo == "garbage":
                self.wfile.write(f"{login}\r\n\r\n".encode())
                return
            if served.script:
                status, body = served.script.pop(0)
                self.send_response(status)
                self.send_header("Retry-After", "0")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())
                return
            self.send_response(401 if served.echo else 200)
            self.end_headers()
            items = cluster("a")["a"] if "nodes" in self.path else []
            body = {"message": f"bad header {login}"} if served.echo else {"items": items}
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("KUBECONFIG", str(Path("kubeconfig").resolve()))
    monkeypatch.delenv("TPUPLAN_STATE", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.logins, served.echo, served.script = [], None, []
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        served.shutdown()


def plugin(program):
    version = "client.authentication.k8s.io/v1"
    head = f"import json, sys; answer = {{'apiVersion': {version!r}, 'kind': 'ExecCredential'}}\n"
    command = {"command": sys.executable, "args": ["-S", "-c", head + program]}
    return {"exec": {"apiVersion": version, **command}}


def expired(token):
    status = {"token": token, "expirationTimestamp": "2001-01-01T00:00:00Z"}
    return f"print(json.dumps(answer | {{'status': {status!r}}}))"


USERS = {
    "file": lambda token: {"tokenFile": str(write("token", token).resolve())},
    "inline": lambda token: {"token": token},
    "plugin": lambda token: plugin(expired(token)),
}


def log_in(url, user):
    context = {"name": "test", "context": {"cluster": "c", "user": "u"}}
    clusters, users = [{"name": "c", "cluster": {"server": url}}], [{"name": "u", "user": user}]
    dump("kubeconfig", {"clusters": clusters, "users": users, "contexts": [context]})


def all_that_a_failed_sync_leaves(caplog):
    write_requests(ask("a", "4x4x4"))
    result = run("sync fleet.yaml requests.yaml --yes --timeout 1s")
    assert result.exit_code in (1, 5) and read_blockers()
    return result.output + caplog.text + str(snapshot())


def read_blockers():
    return json.loads(Path("plan/applied/sync.json").read_text())["blockers"]


def traceback_of_a_call():
    with pytest.raises(CallFailed) as caught:
        Cluster("test").slices()
    return "".join(traceback.format_exception(caught.value))


@pytest.fixture
def gke_fleet(server):
    log_in(server.url, {"token": "good"})
    run_json(IMPORT)
    server.logins.clear()


@pytest.mark.parametrize("user", USERS)
@pytest.mark.parametrize("token", [f"{SECRET}\n", f" {SECRET}\r\n\n"])
def test_white_space_around_a_token_is_dropped(server, user, token):
    log_in(server.url, USERS[user](token))
    assert run_json(IMPORT)["cubes"] == 1
    assert set(server.logins) == {f"Bearer {SECRET}"}


@pytest.mark.parametrize("user", USERS)
@pytest.mark.parametrize("token", [f"{SECRET}\nmore", f"{SECRET}\u2026", "\n"])
def test_a_token_that_is_no_header_is_named_and_not_quoted(server, gke_fleet, caplog, user, token):
    log_in(server.url, USERS[user](token))
    said = all_that_a_failed_sync_leaves(caplog) + traceback_of_a_call()
    assert "one line of ASCII" in said and SECRET not in said and not server.logins


@pytest.mark.parametrize("echo", ["refusal", "garbage"])
def test_a_token_that_comes_back_is_not_shown(server, gke_fleet, caplog, echo):
    log_in(server.url, USERS["file"](f"{SECRET}\n"))
    server.echo = echo
    assert SECRET not in all_that_a_failed_sync_leaves(caplog) + traceback_of_a_call()
    assert set(server.logins) == {f"Bearer {SECRET}"}


@pytest.mark.parametrize("works_once", [False, True])
def test_what_a_failed_plugin_printed_is_not_shown(server, gke_fleet, caplog, works_once):
    fail = f"sys.exit('Authorization: Bearer {SECRET}')"
    once = f"try: open('ran', 'x')\nexcept OSError: {fail}\n{expired('good')}"
    log_in(server.url, plugin(once if works_once else fail))
    said = all_that_a_failed_sync_leaves(caplog) + traceback_of_a_call()
    assert "credential plugin" in said and SECRET not in said and not server.logins


@pytest.mark.parametrize("echo", ["refusal", "garbage"])
def test_a_switchs_login_that_comes_back_is_not_shown(server, caplog, monkeypatch, echo):
    netrc = write("netrc", f"machine 127.0.0.1 login me password {SECRET}\r\n")
    monkeypatch.setenv("NETRC", str(netrc.resolve()))
    monkeypatch.setattr("tpuplan.live.session.FIRST_PAUSE", 0.001)
    write_fleet(pod(control={"driver": "sonic", "url": server.url + "/{switch}"}))
    server.echo, encoded = echo, base64.b64encode(f"me:{SECRET}".encode()).decode()
    said = all_that_a_failed_sync_leaves(caplog)
    assert set(server.logins) == {f"Basic {encoded}"}
    assert SECRET not in said and encoded not in said


def test_a_plugin_that_is_missing_or_hangs_is_named_and_no_call_goes_out(server, monkeypatch):
    monkeypatch.setattr("tpuplan.integrations.gke.credentials.PLUGIN_SECONDS", 0.2)
    missing = {"exec": plugin("")["exec"] | {"command": "gke-gcloud-auth-plugin-9"}}
    hangs = plugin("import time; time.sleep(3600)")
    for user, cause in (
        (missing, "`gke-gcloud-auth-plugin-9` is not installed"),
        (hangs, "no answer"),
    ):
        log_in(server.url, user)
        assert cause in run_json(IMPORT, code=1)["problems"][0]["message"] and not server.logins


def test_a_token_that_is_replaced_is_read_again(server):
    log_in(server.url, USERS["file"]("old"))
    connected, server.echo = Cluster("test"), "refusal"
    with pytest.raises(CallFailed):
        connected.slices()
    write("token", "new")
    server.echo = None
    assert connected.slices() == [] and server.logins == ["Bearer old", "Bearer new"]


@pytest.mark.parametrize("status", [410, 429])
def test_a_list_that_is_put_off_or_has_expired_is_asked_for_again(server, status):
    nodes = cluster("a")["a"]
    first = 200, {"items": nodes[:9], "metadata": {"continue": "more"}}
    rest = 200, {"items": nodes[9:]}
    server.script = [first, (status, {}), *[first] * (status == 410), rest]
    log_in(server.url, {"token": "good"})
    found = run_json(IMPORT)
    assert (found["cubes"], found["failures"], server.script) == (1, 0, [])
