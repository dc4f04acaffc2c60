"""HTTP calls to switches: TLS is checked, redirects are not followed, and secrets stay secret."""

import ipaddress
import json
import netrc
import os
import ssl
import time
from dataclasses import dataclass
from functools import cached_property
from http.client import responses
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from tpuplan.integrations.driver import CallFailed
from tpuplan.model.control import SwitchControl
from tpuplan.model.problem import refusal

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

    def call(self, method: str, path: str, body: object = None) -> str:
        """The text of a successful answer."""
        seconds, content = self.connections.seconds, None if body is None else json.dumps(body)
        headers = {"Accept": _JSON} | ({"Content-Type": _JSON} if content else {})
        deadline, data = time.monotonic() + 3 * seconds, bytearray()
        try:
            with self.connections.client(self.control.ca).stream(
                method, self.url + path, content=content, headers=headers, auth=self._login()
            ) as answer:
                for chunk in answer.iter_bytes():
                    data += chunk
                    if len(data) > _MOST_BYTES or time.monotonic() > deadline:
                        raise CallFailed("its answer does not end", is_final=True)
        except httpx.TimeoutException:
            raise CallFailed(f"it gave no answer in {seconds:g}s") from None
        except httpx.ConnectError as error:
            is_tls = "SSL" in str(error)
            mend = "; check the URL and the pod's `ca`" * is_tls
            message = f"cannot connect ({error}){mend}"
            raise CallFailed(message, is_final=is_tls, is_harmless=True) from None
        except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError, UnicodeError) as error:
            raise CallFailed(f"the call broke off ({type(error).__name__})") from None
        if not answer.is_success:
            raise Rejected(answer.status_code)
        return data.decode("utf-8-sig", errors="replace")

    def _login(self) -> tuple[str, str] | None:
        host = urlsplit(self.url).hostname or ""
        login = self.connections.login(host)
        is_exposed = self.url.startswith("http:") and not _is_this_machine(host)
        if login and is_exposed and not self.control.allow_http:
            message = "its password would go over plain HTTP; use https, or set `allow_http: true`"
            raise CallFailed(message, is_final=True, is_harmless=True)
        return login


class Connections:
    """The pools of one run. They keep few connections open, however many switches there are."""

    def __init__(self, seconds: float = CALL_SECONDS) -> None:
        self.seconds = seconds
        self._clients: dict[Path | None, httpx.Client] = {}

    def endpoint(self, control: SwitchControl, url: str) -> Endpoint:
        """Faults in the certificates or in .netrc are raised here, before any call."""
        self.client(control.ca)
        self.login("")
        return Endpoint(self, url, control)

    def client(self, ca: Path | None) -> httpx.Client:
        if ca not in self._clients:
            try:
                trusted = ssl.create_default_context(cafile=ca)
            except OSError as error:
                cause = "it holds no PEM" if isinstance(error, ssl.SSLError) else error.strerror
                raise refusal(
                    "unreadable", f"cannot read these certificates: {cause}", ca
                ) from None
            self._clients[ca] = httpx.Client(
                verify=trusted,
                trust_env=False,  # a proxy from the environment would see plain passwords
                follow_redirects=False,
                timeout=httpx.Timeout(self.seconds, pool=None),
                limits=httpx.Limits(
                    max_connections=MOST_CONNECTIONS, max_keepalive_connections=MOST_CONNECTIONS
                ),
            )
        return self._clients[ca]

    def login(self, host: str) -> tuple[str, str] | None:
        entry = self._logins.get(host) or self._logins.get("default")
        return (entry[0], entry[2] or "") if entry else None

    def close(self) -> None:
        for client in self._clients.values():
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
