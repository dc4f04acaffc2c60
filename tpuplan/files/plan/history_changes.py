"""A change of the plan as a line of the history, and back."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tpuplan.files.plan.entries import present, read_slice, read_unplaced, slice_data, unplaced_data
from tpuplan.files.plan.plan_spec import SliceSpec, UnplacedSpec
from tpuplan.model.history import Event, EventKind, PlanChange
from tpuplan.model.plan import Plan, Slice
from tpuplan.model.problem import refusal
from tpuplan.results.allocation import Allocation
from tpuplan.results.history import Entry
from tpuplan.text.bad_value import BadValue
from tpuplan.text.times import parse_moment


def change_data(allocation: Allocation, base: Plan | None) -> dict[str, Any]:
    """`base` is what the folder held. With none, every slice is new to it."""
    plan = allocation.plan
    events = [_event_data(event) for event in allocation.events]
    if base is None and allocation.previous:
        events = [{"slice": s.name, "event": "placed", "cause": "first saved"} for s in plan.slices]
    old, touched = {s.name: s for s in base.slices} if base else {}, {e["slice"] for e in events}
    terms = [
        slice_data(old[placed.name])
        for placed in plan.slices
        if placed.name not in touched and placed.request != old[placed.name].request
    ]
    waited = {entry.name: entry for entry in base.waiting} if base else {}
    queue = {entry.name: entry.request for entry in plan.waiting}
    waits = [
        present({"name": u.name, "reason": u.reason, "owner": u.owner})
        for u in plan.waiting
        if u.name not in waited
    ]
    left = [unplaced_data(u) for name, u in waited.items() if queue.get(name, ...) != u.request]
    notes = [
        {"slice": note.slice, "message": note.message}
        for note in allocation.notes
        if note.code in ("updated", "renamed")
    ]
    rest = {"terms_before": terms, "waits": waits, "waiting_before": left, "notes": notes}
    return {"events": events, "from": base and base.digest, "to": plan.digest} | present(
        {"fresh": allocation.is_fresh or None} | rest
    )


def _event_data(event: Event) -> dict[str, Any]:
    return present(
        {
            "slice": event.slice,
            "event": event.event.value,
            "cause": event.cause,
            "owner": event.owner,
            "before": event.before and slice_data(event.before),
        }
    )


def is_plan_change(entry: Entry) -> bool:
    return "to" in entry.data


def read_change(entry: Entry, path: Path) -> PlanChange:
    data = entry.data
    try:
        before = {
            e["slice"]: _slice(e["before"]) if "before" in e else None for e in data["events"]
        }
        terms = {s.name: s.request for s in map(_slice, data.get("terms_before", ()))}
        left = map(read_unplaced, map(UnplacedSpec.model_validate, data.get("waiting_before", ())))
        waiting = dict.fromkeys(name for name, _ in entry.waits) | {u.name: u for u in left}
        time = parse_moment(entry.time)
    except (ValidationError, BadValue, TypeError):
        message = f"change {entry.serial} was edited, and cannot be undone; restore the file"
        raise refusal("history-gap", message, path) from None
    for name, placed in before.items():
        if placed and placed.ends is not None:  # a slice that comes back has what it had left then
            before[name] = replace(placed, ends=None, left=max(1, placed.ends - time))
    finished = frozenset(e.slice for e in entry.events if e.event == EventKind.FINISHED)
    return PlanChange(
        entry.serial, data.get("from"), data["to"], before, waiting, terms, finished=finished
    )


def _slice(data: object) -> Slice:
    return read_slice(SliceSpec.model_validate(data))
