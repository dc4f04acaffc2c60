"""The pieces of the lists that the report starts with."""

from collections.abc import Sequence
from typing import Literal, NamedTuple
from urllib.parse import urlencode

from tpuplan.model.plan import Slice
from tpuplan.model.request import Request

Tone = Literal["bad", "warn", "good", "plain"]


class Line(NamedTuple):
    text: str
    link: str = ""  # only ever a place in this page
    label: str = ""  # a word or two before it
    is_aside: bool = False
    is_command: bool = False


class ConcernRow(NamedTuple):
    title: str
    link: str = ""
    tags: str = ""
    lines: Sequence[Line] = ()
    about: Sequence[str] = ()  # the slices on whose own screens it is shown too


class Concern(NamedTuple):
    key: str
    title: str
    tone: Tone
    rows: Sequence[ConcernRow]
    advice: str = ""
    command: str = ""  # that the advice ends with
    footnotes: Sequence[str] = ()  # which are not counted as rows


def link_to(**selection: object) -> str:
    """As `scripts/address.js` reads it."""
    return "#" + urlencode({k: v for k, v in selection.items() if v}, errors="replace")


def slice_row(placed: Slice, lines: Sequence[Line]) -> ConcernRow:
    tags = f"{placed.shape} in {placed.pod} · {terms(placed.request)}"
    return ConcernRow(placed.name, link_to(slice=placed.name), tags, lines)


def terms(request: Request) -> str:
    owner = [f"owner {request.owner}"] if request.owner else []
    return " · ".join([f"priority {request.priority}", *owner, *["protected"] * request.protected])
