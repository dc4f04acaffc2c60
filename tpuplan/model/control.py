"""How a pod's live system is reached."""

import ipaddress
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, urlsplit

from tpuplan.text.bad_value import BadValue

_DEFAULT_PORTS = {"http": 80, "https": 443}
_EXAMPLE = '"https://ocs-{pod}-{switch}.example.net"'


@dataclass(frozen=True)
class SwitchControl:
    driver: str
    urls: tuple[tuple[str, str], ...]  # each switch with its URL, in the form of `plain_url`
    ca: Path | None = None
    allow_http: bool = False


def switch_url(template: str, pod: str, switch: str) -> str:
    return plain_url(template.replace("{pod}", quote(pod, safe="")).replace("{switch}", switch))


def plain_url(url: str) -> str:
    """The one spelling of a URL. No message repeats it, as it may hold a secret."""
    if "@" in url:
        raise BadValue("bad-url", "a URL may not hold a user or a password; put those in .netrc")
    if "{" in url or "}" in url:
        raise BadValue("bad-url", f"only {{pod}} and {{switch}} are filled in, as in {_EXAMPLE}")
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        raise BadValue("bad-url", f"the host or port is faulty; write it like {_EXAMPLE}") from None
    if parts.scheme not in _DEFAULT_PORTS or not re.fullmatch(r"[\w.:-]+", host):
        message = f"a switch's URL starts with https:// or http:// and a host, like {_EXAMPLE}"
        raise BadValue("bad-url", message)
    if re.search(r"[?#\s\x00-\x1f\x7f]", url):
        raise BadValue("bad-url", "a switch's URL may end in a path, but has no ?, # or space")
    host = f"[{host}]" if ":" in host else host.rstrip(".")
    place = host if port in (None, _DEFAULT_PORTS[parts.scheme]) else f"{host}:{port}"
    return f"{parts.scheme}://{place}{parts.path.rstrip('/')}"


def device_of(url: str) -> str:
    """A switch stays the same switch when it moves from http to https."""
    return url.partition("://")[2]


@dataclass(frozen=True)
class ClusterControl:
    context: str  # of the kubeconfig
    owner: str  # the label on our slices
    # It may differ between the pods of one cluster, which are still applied together.
    workloads: bool = field(default=False, compare=False)


def is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
