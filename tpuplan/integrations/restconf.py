"""HTTP calls to switches: TLS is checked, redirects are not followed, and secrets stay secret."""

import ipaddress
import json
import netrc
import os
import re
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from http.client import responses
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from tpuplan.integrations.driver import CallFailed
from tpuplan.model.control import SwitchControl
from tpuplan.model.problem import refusal
from tpuplan.reading.other_kinds import other_kind

MOST_CONNECTIONS = 64
CALL_SECONDS = 10.0
_MOST_BYTES = 8 << 20
_JSON = "application/yang-data+json"


class Rejected(CallFailed):
    """An answer that is no success. Its body is never shown, as it may echo a password."""

    def __init__(self, status: int) -> None:
        is_login = status in (401, 403)
        mend = "; check its entry in .netrc" if is_login else ""
        mend += "; redirects are not followed, so give its real URL" * (300 <= status < 400)
        super().__init__(
            f"it answered {status} {responses.get(status, '')}".strip() + mend,
            is_final=status < 500 and status not in (404, 408, 409, 429),
            is_harmless=is_login or status < 400,
        )
        self.status = status


@dataclass(frozen=True)
class Endpoint:
    connections: "Connections"
    url: str
    control: SwitchControl

    def write(self, method: str, path: str, body: object, *, already_so: int) -> None:
        """`already_so` is the status by which the switch says that there was nothing to do."""
        try:
            self.call(method, path, body)
        except Rejected as error:
            if error.status != already_so:
                raise

    def table(self, path: str, *parents: str) -> str:
        """An empty table may answer 404, as a wrong path does. What holds it tells them apart."""
        try:
            return self.call("GET", path)
        except Rejected as error:
            name = re.split("[/:]", path)[-1]
            filled = rf'{name}"\s*:\s*\{{\s*"|<{name}\b[^>]*(?<!/)>\s*<\w'
            for parent in parents if error.status == 404 else ():
                with suppress(Rejected):
                    text = self.call("GET", parent)
                    if other_kind(text or "{}") in ("JSON", "XML") and not re.search(filled, text):
                        return "{}"
                    break
            raise

    def call(self, method: str, path: str, body: object = None) -> str:
        """The text of a successful answer."""
        seconds, content = self.connections.seconds, None if body is None else json.dumps(body)
        headers = {"Accept": _JSON} | ({"Content-Type": _JSON} if content else {})
        deadline, data = time.monotonic() + 3 * seconds, bytearray()
        try:
            with (
                self.connections.client(self.control.ca, self.url) as client,
                client.stream(
                    method, self.url + path, content=content, headers=headers, auth=self._login()
                ) as answer,
            ):
                for chunk in answer.iter_bytes():
                    data += chunk
                    if len(data) > _MOST_BYTES or time.monotonic() > deadline:
                        raise CallFailed("its answer does not end", is_final=True)
        except httpx.TimeoutException:
            raise CallFailed(f"it gave no answer in {seconds:g}s") from None
        except httpx.ConnectError as error:
            is_tls = "SSL" in str(error)
            mend = f"; {self._certificate_advice(str(error))}" * is_tls
            message = f"cannot connect ({error}){mend}"
            raise CallFailed(message, is_final=is_tls, is_harmless=True) from None
        except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError, UnicodeError) as error:
            raise CallFailed(f"the call broke off ({type(error).__name__})") from None
        if not answer.is_success:
            raise Rejected(answer.status_code)
        return data.decode("utf-8-sig", errors="replace")

    def _certificate_advice(self, error: str) -> str:
        if self.control.driver == "sonic" and re.search("self.signed cert|mismatch", error):
            return (
                "a stock SONiC switch makes a new certificate for `localhost` at each start, which "
                "no `ca` can trust. Set its REST_SERVER's `server_crt` and `server_key` to one "
                "for this host name, and name the issuer in the pod's `ca`"
            )
        return "check the URL and the pod's `ca`"

    def _login(self) -> tuple[str, str] | None:
        host = urlsplit(self.url).hostname or ""
        login = self.connections.login(host)
        is_exposed = self.url.startswith("http:") and not _is_this_machine(host)
        if login and is_exposed and not self.control.allow_http:
            message = "its password would go over plain HTTP; use https, or set `allow_http: true`"
            raise CallFailed(message, is_final=True, is_harmless=True)
        return login


class Connections:
    """The connections of one run. Few stay open, however many switches there are.

    Each client has one. httpx's own pool looks at every pair of its connections for each call.
    """

    def __init__(self, seconds: float = CALL_SECONDS) -> None:
        self.seconds = seconds
        self._trusted: dict[Path | None, ssl.SSLContext] = {}
        self._idle: list[tuple[object, httpx.Client]] = []  # the longest idle first
        self._count = 0
        self._lock = threading.Lock()

    def endpoint(self, control: SwitchControl, url: str) -> Endpoint:
        """Faults in the certificates or in .netrc are raised here, before any call."""
        if (ca := control.ca) not in self._trusted:
            try:
                self._trusted[ca] = ssl.create_default_context(cafile=ca)
            except OSError as error:
                cause = "it holds no PEM" if isinstance(error, ssl.SSLError) else error.strerror
                message = f"cannot read these certificates: {cause}"
                raise refusal("unreadable", message, ca) from None
        self.login("")
        return Endpoint(self, url, control)

    @contextmanager
    def client(self, ca: Path | None, url: str) -> Iterator[httpx.Client]:
        """For one call. No more than `MOST_CONNECTIONS` threads may be calling."""
        server = ca, urlsplit(url)[:2]
        client = self._take(server) or httpx.Client(
            verify=self._trusted[ca],
            trust_env=False,  # a proxy from the environment would see plain passwords
            follow_redirects=False,
            timeout=self.seconds,
        )
        try:
            yield client
        finally:
            with self._lock:
                self._idle.append((server, client))

    def _take(self, server: object) -> httpx.Client | None:
        """An idle client of this server. Failing that, room is made for a new one."""
        with self._lock:
            for at in reversed(range(len(self._idle))):
                if self._idle[at][0] == server:
                    return self._idle.pop(at)[1]
            if self._count >= MOST_CONNECTIONS and self._idle:
                self._idle.pop(0)[1].close()
            else:
                self._count += 1
        return None

    def login(self, host: str) -> tuple[str, str] | None:
        entry = self._logins.get(host) or self._logins.get("default")
        return (entry[0], entry[2] or "") if entry else None

    def close(self) -> None:
        for _, client in self._idle:
            client.close()

    @cached_property
    def _logins(self) -> dict[str, tuple[str, str | None, str | None]]:
        named = os.environ.get("NETRC")
        path = Path(named or os.path.expanduser("~/.netrc"))  # noqa: PTH111 (there may be no home)
        if not named and not path.is_file():
            return {}
        try:
            return {host.lower(): entry for host, entry in netrc.netrc(path).hosts.items()}
        except netrc.NetrcParseError as error:  # its own message may quote a password
            message = f"this is not a valid .netrc, near line {error.lineno}; mend it"
        except (OSError, UnicodeError) as error:
            message = f"cannot read this file: {getattr(error, 'strerror', 'unknown encoding')}"
        raise refusal("unreadable", message, path)


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
