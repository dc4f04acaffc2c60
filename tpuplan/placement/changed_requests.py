"""How a new request differs from the one that a running slice was placed for."""

import json
from collections.abc import Sequence
from dataclasses import replace

from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.placement.inventory.eligibility import BY_REQUEST, standing_exclusion
from tpuplan.text.names import fold
from tpuplan.text.times import length_text
from tpuplan.text.words import listed

_TERMS = (
    "priority",
    "resilient",
    "protected",
    "owner",
    "duration",
    "hold",
    "min_count",
    "generation",
    "pods",
    "zone",
    "reservation",
)


def form_change(
    fleet: Fleet, members: Sequence[Slice], now: Request, *, to_the_letter: bool
) -> str | None:
    """What only a restart can change, in words that follow the request's name.

    Pins say where a slice starts, so one that a repair has since moved has not changed, unless
    the request is taken to the letter.
    """
    was = members[0].request
    if (now.count, now.shape, now.wiring) != (was.count, was.shape, was.wiring):
        return f"runs as {_form(was)} and is now requested as {_form(now)}"
    if now.topology not in (None, members[0].topology):
        key, offsets = members[0].topology.offsets_key, members[0].topology.offsets
        return f"runs with the {key} {offsets} and is now requested with other {key} numbers"
    if len(members) < now.least:
        return f"runs with {len(members)} members and now needs {now.least}"
    for placed in members:
        if is_ruled_out(fleet, placed, now):
            return f"runs in {placed.pod}, which its request now rules out"
    for placed in members:
        if is_off_its_pins(placed, now, to_the_letter=to_the_letter):
            there = " ".join(cube or "(lost)" for cube in placed.cubes[:8])
            pins = " ".join(_pins(now, placed)[:8])
            more = " ..." * (len(placed.cubes) > 8)
            block, wanted = placed.partition or placed.origin, now.partition or now.origin
            if wanted and wanted != block:
                there, pins = f"{there} at {block}", f"{pins} at {wanted}"
            return f"runs on {there}{more} and its `cubes` now say {pins}{more}"
    return None


def is_ruled_out(fleet: Fleet, placed: Slice, now: Request) -> bool:
    pod = fleet.pod(placed.pod)
    return pod is not None and standing_exclusion(now, pod) in BY_REQUEST


def is_off_its_pins(placed: Slice, now: Request, *, to_the_letter: bool) -> bool:
    if not now.cubes:
        return False
    pins = _addresses(placed, now)
    there = [(fold(placed.pod), fold(cube or "")) for cube in placed.cubes]
    was, block = placed.request, now.partition or now.origin
    if not pins or (pins == there and block in (None, placed.partition or placed.origin)):
        return False
    is_new = (pins, block) != (_addresses(placed, was), was.partition or was.origin)
    # Version 1.0 recorded a corrected order without following it.
    is_reordered = pins != there and sorted(pins) == sorted(there)
    return to_the_letter or is_new or is_reordered


def with_new_terms(was: Request, now: Request, *, is_same_form: bool) -> Request:
    """The terms that a running slice takes at once. They never move it."""
    if now.ad_hoc and not (was.ad_hoc and is_same_form):
        return was  # --slice states few terms, and must not take a slice from its file
    if is_same_form:
        return now
    return replace(
        was,
        priority=now.priority,
        protected=now.protected,
        owner=now.owner,
        duration=now.duration,
        hold=now.hold,
    )


def terms_change(was: Request, now: Request) -> str:
    def shown(request: Request, key: str) -> str:
        value = getattr(request, key)
        if value is None or value == ():
            return "none"
        if isinstance(value, tuple):
            return f"[{listed(value, 4)}]"
        return (
            length_text(value)
            if key == "duration"
            else json.dumps(value)
            if isinstance(value, bool)
            else str(value)
        )

    changed = (key for key in _TERMS if getattr(was, key) != getattr(now, key))
    return listed(f"{key} {shown(now, key)} (was {shown(was, key)})" for key in changed)


def _pins(request: Request, placed: Slice) -> tuple[str, ...]:
    size = request.shape.cubes
    return request.cubes[(placed.number - 1) * size : placed.number * size]


def _addresses(placed: Slice, request: Request) -> list[tuple[str, str]]:
    pins = _pins(request, placed)
    pod = next((pin.split("/")[0] for pin in pins if "/" in pin), placed.pod)
    return [(fold(pod), fold(pin.split("/")[-1])) for pin in pins]


def _form(request: Request) -> str:
    gang = f"{request.count} x " if request.count > 1 else ""
    return f"{gang}{request.shape} {request.wiring}"
