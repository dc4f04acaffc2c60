"""Telling an emulator in another process what to stage. Nothing else is ever written to."""

from dataclasses import asdict
from urllib.parse import urlsplit

import httpx

from tpuplan.integrations.emulator.incidents import GREETING, PATH, Incident, Struck
from tpuplan.integrations.restconf import CALL_SECONDS
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import refusal


def tell(fleet: Fleet, incident: Incident) -> Struck:
    origin = _origin(fleet)
    try:
        with httpx.Client(base_url=origin, trust_env=False, timeout=CALL_SECONDS) as client:
            # Its port may have passed to another program, such as a tunnel to a real switch.
            if client.get(PATH).json() != GREETING:
                raise ValueError
            answer = client.put(PATH, json=asdict(incident)).json()
    except (httpx.HTTPError, ValueError):
        message = f"no emulator answers at {origin}; start one with `emulate --write-fleet`"
        raise refusal("switch-unreadable", message) from None
    if "code" in answer:
        raise refusal(answer["code"], answer["message"])
    struck: Struck = answer
    return struck


def _origin(fleet: Fleet) -> str:
    urls = [urlsplit(url) for pod in fleet.pods if pod.control for _, url in pod.control.urls]
    places = {(url.scheme, url.hostname, url.port) for url in urls}
    if not fleet.rehearsal or len(places) != 1 or places.pop()[:2] != ("http", "127.0.0.1"):
        message = (
            "this fleet does not lead to one emulator on this machine; "
            "name the copy that `emulate --write-fleet` wrote"
        )
        raise refusal("rehearsal", message)
    return f"http://{urls[0].netloc}"
