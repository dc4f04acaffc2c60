"""Recording a failure, a mend, a drain or a cordon in the fleet file."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tpuplan.files.fleet.editor import FleetEditor
from tpuplan.files.fleet.lock import fleet_locked
from tpuplan.files.fleet.maintenance_marks import MaintenanceMarker
from tpuplan.files.fleet.marks import Mark, Marker
from tpuplan.files.paths import PathText
from tpuplan.files.writing.atomic import write_file
from tpuplan.model import limits
from tpuplan.model.maintenance import Address, address_text
from tpuplan.model.plan import Plan
from tpuplan.model.problem import TpuplanError, refusal, refusing
from tpuplan.reading.encoding import read_bytes
from tpuplan.results.marked import Marked
from tpuplan.text.names import parse_keyword
from tpuplan.text.times import Moment, as_duration, length_text, parse_length, seconds_of, when
from tpuplan.text.words import listed

__all__ = ["Mark", "mark", "previewed"]


def mark(
    fleet: PathText,
    state: str,
    parts: Iterable[str],
    *,
    note: str | None = None,
    plan: PathText | None = None,
    start: Moment | None = None,
    by: Moment | None = None,
    length: str | float | None = None,
    at_once: int | None = None,
) -> Marked:
    """Mark all the parts or, if one is refused, none. `start` and `length` are --from and --for."""
    path = Path(fleet)
    read_bytes(path)  # a mistyped path gets its error before a lock is made beside it
    with fleet_locked(path), refusing():
        editor = FleetEditor(path, must_exist=True)
        word, addresses = (
            parse_keyword(Mark, "state", state),
            [parts] if isinstance(parts, str) else list(parts),
        )
        terms = _terms(word, start, by, length, at_once)
        marker: Marker | MaintenanceMarker
        serviced: tuple[Address, ...] = ()
        if word is Mark.MAINTENANCE:
            (marker := MaintenanceMarker(editor)).plan(
                addresses,
                terms | ({"note": " ".join(note.split())} if note else {}),
                seconds_of(None),
            )
        elif word is Mark.SERVICED:
            serviced = (marker := MaintenanceMarker(editor)).serviced(addresses)
        else:
            (marker := Marker(editor, word, note)).mark_all(addresses)
        text, now = editor.result(path)
        notes = tuple(dict.fromkeys(marker.notes))
        marked = Marked(now, editor.is_changed, tuple(marker.done), notes, None, serviced)
        marked = marked if plan is None else _with_preview(marked, _loaded(plan))
        if editor.is_changed:
            write_file(path, text)
    return marked


def _terms(
    word: Mark,
    start: Moment | None,
    by: Moment | None,
    length: str | float | None,
    at_once: int | None,
) -> dict[str, Any]:
    """The keys of an entry of `maintenance`, but for its parts."""
    given = {"from": start, "by": by, "for": length, "at_once": at_once}
    terms: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    if word is not Mark.MAINTENANCE and terms:
        raise refusal("usage", f"--{min(terms).replace('_', '-')} goes with `maintenance`; drop it")
    if word is Mark.MAINTENANCE and (length is None or (start is None) == (by is None)):
        raise refusal(
            "usage", "maintenance takes --for, and --from for a window or --by for a campaign"
        )
    if at_once is not None and (by is None or not 1 <= at_once <= limits.CUBES):
        raise refusal("usage", f"--at-once goes with --by, and takes 1 to {limits.CUBES:,} cubes")
    for key in terms.keys() & {"from", "by"}:
        with refusing(f"--{key}"):
            terms[key] = when(seconds_of(None if terms[key] == "now" else terms[key]))
    if length is not None:
        with refusing("--for"):
            terms["for"] = length_text(parse_length(as_duration(length)))
    return terms


def previewed(marked: Marked, folder: PathText) -> Marked:
    """For a plan that nobody named: it may be another fleet's, and must not hold up the mark."""
    try:
        plan = _loaded(folder)
        if plan.rehearsal != marked.fleet.rehearsal:
            return marked
        return _with_preview(marked, plan)
    except TpuplanError as error:
        note = f"What `allocate` will do to {folder} is not known: {error.problems[0]}"
        return replace(marked, notes=(*marked.notes, note))


def _loaded(folder: PathText) -> Plan:
    from tpuplan.api.plans import load_plan

    return load_plan(folder)


def _with_preview(marked: Marked, plan: Plan) -> Marked:
    from tpuplan.api.allocate import allocate  # marking alone needs none of the planner

    busy = {(s.pod, cube) for s in plan.slices if not s.paused_for for cube in s.held}
    if unready := [address_text(cube) for cube in marked.serviced if cube in busy]:
        note = (
            f"The plan still has a slice on {listed(unready)}. If that was not serviced, take it "
            "out of the campaign's `serviced` in the fleet file."
        )
        marked = replace(marked, notes=(*marked.notes, note))
    return replace(marked, preview=allocate(marked.fleet, previous=plan))
