"""Requests against running slices: what is new, what is kept, and what was asked to go."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tpuplan.model.fleet import Fleet
from tpuplan.model.options import Options
from tpuplan.model.plan import Slice, by_request, slices_named
from tpuplan.model.problem import refusal
from tpuplan.model.request import Request, is_whole_list
from tpuplan.placement.inventory.eligibility import Exclusion, standing_exclusion
from tpuplan.results.allocation import Note
from tpuplan.text.names import fold


@dataclass
class Wanted:
    kept: list[Slice] = field(default_factory=list)
    new: list[Request] = field(default_factory=list)
    released: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def follow_request_edits(
    fleet: Fleet, running: Sequence[Slice], requests: Sequence[Request] | None, options: Options
) -> Wanted:
    asked = {fold(request.name): request for request in requests or ()}
    if options.prune and requests is None:
        raise refusal("usage", "--prune needs a requests file, which says what to keep")
    release = {_to_release(name, running, asked) for name in options.release}
    has_file = is_whole_list(requests)
    result = Wanted()
    for key, members in by_request(running).items():
        was = members[0].request
        unlisted = key not in asked and not was.ad_hoc
        if key in release or (unlisted and options.prune):
            result.released += [placed.name for placed in members]
        elif key in asked:
            request = _updated(fleet, members, asked.pop(key), result.notes)
            result.kept += [replace(placed, request=request) for placed in members]
        else:
            result.kept += members
            if has_file:
                way = "--prune or --release" if unlisted else "--release"
                message = f"{was.name} is not in the requests and is kept; {way} frees it"
                result.notes.append(Note("kept", message, was.name))
    result.new = list(asked.values())
    return result


def _to_release(name: str, running: Sequence[Slice], asked: dict[str, Request]) -> str:
    gang = slices_named(name, running, "--release")[0].request.name
    if fold(name) != fold(gang):
        raise refusal(
            "usage", f"{name} is one of a gang, which goes whole; use --release {shlex.quote(gang)}"
        )
    if fold(gang) in asked and not asked[fold(gang)].ad_hoc:
        raise refusal(
            "still-requested",
            f"--release {gang}: the requests file still names it, so it would be placed again; "
            "take it out of the file, or leave the file off the command",
        )
    return fold(gang)


def _updated(fleet: Fleet, members: Sequence[Slice], now: Request, notes: list[Note]) -> Request:
    """The terms of a running slice after a new request for it. They never move it."""
    was = members[0].request
    pods = [pod for placed in members if (pod := fleet.pod(placed.pod))]
    excluded = [
        p
        for p in pods
        if standing_exclusion(now, p) in (Exclusion.NOT_LISTED, Exclusion.GENERATION)
    ]
    if _form(now) != _form(was):
        change = f"runs as {_form(was)} and is now requested as {_form(now)}"
    elif excluded:
        change = f"runs in {excluded[0].name}, which its request now rules out"
    else:
        # --slice states few terms, and must not reset the others or take a slice from its file.
        if now.ad_hoc and not was.ad_hoc:
            return was
        return replace(now, name=was.name, written_as=None)
    notes.append(
        Note(
            "changed",
            f"{was.name} {change}; it stays as it is. To change it, run `tpuplan allocate FLEET "
            f"--release {shlex.quote(was.name)}`, then allocate with the request again",
            was.name,
        )
    )
    return was if now.ad_hoc else replace(was, priority=now.priority)


def _form(request: Request) -> str:
    gang = f"{request.count} x " if request.count > 1 else ""
    return f"{gang}{request.shape} {request.wiring}"
