"""A device's own mark. A wrong one would make two switches look like one, so doubt gives None."""

import json
import re
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import fromstring

from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.restconf import Endpoint

_MARK = re.compile(r"[ -~]{1,100}")
_FILLER = re.compile(r"[^0-9]*|(.)\1*")  # "unknown", "N/A" or 00:00:00:00:00:00


def read_identity(endpoint: Endpoint, path: str, *keys: str) -> str | None:
    """`keys` lead to the mark in a JSON answer. The last one is also its tag in XML."""
    try:
        mark = _leaf(endpoint.call("GET", path).strip(), keys)
    except (CallFailed, ParseError, ValueError, LookupError, TypeError, RecursionError):
        return None
    if not isinstance(mark, str) or not _MARK.fullmatch(mark := mark.strip().lower()):
        return None
    return None if _FILLER.fullmatch(re.sub("[^0-9a-z]", "", mark)) else mark


def _leaf(text: str, keys: tuple[str, ...]) -> object:
    if text.startswith("<"):
        return fromstring(text).findtext(f".//{{*}}{keys[-1]}")
    found = json.loads(text)
    for key in keys:
        found = found[key]
    return found
