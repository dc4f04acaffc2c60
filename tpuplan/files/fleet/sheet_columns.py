"""The columns of an inventory sheet."""

from collections.abc import Mapping
from contextlib import suppress

from tpuplan.files.fleet.sheet_parts import PART_COLUMNS, lists_parts
from tpuplan.model.problem import TpuplanError
from tpuplan.reading.sheet import Sheet
from tpuplan.reading.text_stream import TextStream

_COLUMNS = {
    "pod": "podname block",
    "generation": "gen",
    "cube": "cubename rack",
    "port": "ocsport switchport",
    "host": "hostname node nodename",
    "position": "hostnumber slot",
    "state": "status health",
    "heldby": "",
    "note": "notes comment comments reason",
    **dict.fromkeys(PART_COLUMNS, ""),
}
_NEEDED = [
    ["cube", "host", "part", "link", "switch"],
    ["state", "port", "position", "pod", "generation"],
]


def open_sheet(stream: TextStream, chosen: Mapping[str, str]) -> Sheet:
    try:
        return Sheet(stream, _COLUMNS, _NEEDED, chosen=chosen)
    except TpuplanError:
        # These headings often mean something else, so they count only with addresses below.
        needed = [["port", "address", "chip"], ["state"]]
        with suppress(TpuplanError):
            if lists_parts(Sheet(stream, _COLUMNS, needed, chosen=chosen)):
                return Sheet(stream, _COLUMNS, needed, chosen=chosen)
        raise
