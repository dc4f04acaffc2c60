"""A pod's `control`, and the calls made with it: TLS, redirects, passwords and connections."""

import base64
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
import trustme

from tests.live.rig import Rig, on, said
from tests.support import codes, pod, run, run_json, snapshot, write, write_fleet
from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.restconf import Connections
from tpuplan.model.control import SwitchControl

SECRET = "hunter2"
URL = "https://localhost/{pod}/{switch}"


def controlled(name="east", **keys):
    return pod(name, control={"driver": "sonic", "url": URL} | keys)


def call(url, seconds=10, **keys):
    connections = Connections(seconds)
    try:
        return connections.endpoint(SwitchControl("sonic", (), **keys), url).call("GET", "/table")
    finally:
        connections.close()


@pytest.fixture
def server():
    """It echoes the login. /STATUS chooses the answer, and /mute gives none."""
    done = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.paths.append(self.path)
            if "mute" in self.path:
                done.wait()
                return
            self.send_response(int(self.path.split("/")[1]))
            self.send_header("Location", "/200/moved")
            self.end_headers()
            self.wfile.write(base64.b64decode(self.headers.get("Authorization", "")[6:]))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.paths, served.url = [], f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        done.set()
        served.shutdown()


@pytest.fixture
def no_network(monkeypatch):
    """What would have been sent is kept, and no socket can be made or name looked up."""
    sent = []
    for name in ("socket", "getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("it tried to connect"))
    monkeypatch.setattr(
        httpx.HTTPTransport,
        "handle_request",
        lambda _, request: sent.append(request) or httpx.Response(200),
    )
    return sent


@pytest.mark.parametrize(
    ("pods", "code"),
    [
        ([controlled(url="https://localhost/{pod}")], "duplicate-url"),
        ([controlled(urls={"x12": "HTTPS://LOCALHOST.:443/east/x00/"})], "duplicate-url"),
        ([controlled(urls={"x12": "http://localhost/east/x00"})], "duplicate-url"),
        ([controlled(n, url="https://localhost/{switch}") for n in "ab"], "duplicate-url"),
        ([controlled(url=f"https://me:{SECRET}@localhost/{{switch}}")], "bad-url"),
        ([controlled(urls={"x12": f"me:{SECRET}@localhost"})], "bad-url"),
        ([controlled(url=f"https://localhost/{{switch}}?token={SECRET}")], "bad-url"),
        ([controlled(urls={"x12": f"http://localhost?k={SECRET}"})], "bad-url"),
        ([controlled(url="https://localhost/{rack}")], "bad-url"),
        ([controlled(url="https://localhost:99999/{switch}")], "bad-url"),
        ([controlled(password=SECRET)], "unknown-key"),
        ([controlled(urls={"x44": "https://localhost"})], "unknown-part"),
        ([controlled(driver="sonik")], "bad-value"),
        ([pod(control={"driver": "sonic"})], "missing-key"),
    ],
)
def test_a_faulty_control_is_refused_and_no_password_is_repeated(pods, code):
    write_fleet(*pods)
    assert codes(run_json("validate fleet.yaml", code=1)) == [code]
    for form in ("text", "json", "github"):
        assert SECRET not in run("validate fleet.yaml --format", form).output


def test_the_login_comes_from_netrc_and_no_message_has_it(server):
    write("netrc", f"machine 127.0.0.1 login me password {SECRET}\n")
    assert call(f"{server.url}/200") == f"me:{SECRET}"
    write_fleet(controlled(url=server.url + "/401/{switch}"))
    run_json("allocate fleet.yaml --slice a=4x4x4")
    result = run("apply fleet.yaml --yes")
    assert result.exit_code == 1 and ".netrc" in result.output and SECRET not in result.output
    assert not any(SECRET.encode() in content for content in snapshot().values())


def test_a_faulty_netrc_is_named_and_not_quoted(served):
    served.plan(on("a", 1))
    write("netrc", f"machine 127.0.0.1 login me password two {SECRET}\n")
    result = served.apply(code=1)
    assert codes(result) == ["unreadable"] and SECRET not in str(result) and not served.calls


@pytest.mark.parametrize("host", ["ocs.invalid", "localhost.invalid", "127.0.0.1.invalid"])
def test_no_password_goes_over_plain_http_to_another_machine_unless_allowed(no_network, host):
    call(f"http://{host}")
    write("netrc", f"default login me password {SECRET}\n")
    with pytest.raises(CallFailed, match="allow_http"):
        call(f"http://{host}")
    assert ["Authorization" in request.headers for request in no_network] == [False]
    call(f"http://{host}", allow_http=True)
    assert "Authorization" in no_network[-1].headers


def test_a_redirect_is_not_followed_and_no_proxy_is_used(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(CallFailed, match="redirects are not followed"):
        call(f"{server.url}/307")
    assert server.paths == ["/307/table"]


def test_a_call_that_gets_no_answer_times_out(server):
    with pytest.raises(CallFailed, match="no answer"):
        call(f"{server.url}/mute", seconds=0.05)


def test_tls_is_checked_against_the_pods_ca_and_the_hosts_name():
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    write("certs/ours.pem", authority.cert_pem.bytes())
    write("certs/other.pem", trustme.CA().cert_pem.bytes())
    rig = Rig("polatis")
    rig.socket = context.wrap_socket(rig.socket, server_side=True, do_handshake_on_connect=False)
    url = rig.url.replace("http:", "https:")
    with rig:
        rig.fleet(url=url)
        rig.plan(on("a", 1))
        for keys in (
            {"url": url},
            {"url": url, "ca": "certs/other.pem"},
            {"url": url.replace("127.0.0.1", "localhost"), "ca": "certs/ours.pem"},
        ):
            rig.fleet(**keys)
            assert "CERTIFICATE_VERIFY_FAILED" in said(rig.apply(code=1)) and not rig.calls
        assert "server_crt" not in said(rig.apply(code=1))
        rig.fleet(**keys, driver="sonic")  # a stock switch's certificate is for another name
        assert "`server_crt` and `server_key`" in said(rig.apply(code=1))
        rig.fleet(url=url, ca="certs/none.pem")
        assert codes(rig.apply(code=1)) == ["unreadable"]
        rig.fleet(url=url, ca="certs/ours.pem")
        rig.apply()
    assert rig.lit() == rig.wanted()


def test_few_connections_stay_open_however_many_hosts_there_are(no_network, monkeypatch):
    closed, connections = [], Connections()
    monkeypatch.setattr(httpx.Client, "close", lambda client: closed.append(client))
    for port in (*range(1, 101), 100, 99):
        connections.endpoint(SwitchControl("sonic", ()), f"http://localhost:{port}").call("GET", "")
    assert len(closed) == 100 - 64
    connections.close()
    assert len(set(closed)) == 100
