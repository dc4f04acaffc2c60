"""The outcome of an `apply`, as the history keeps it."""

from typing import Any

from tpuplan.results.applied import Applied
from tpuplan.text.words import listed


def outcome_data(applied: Applied, digest: str | None) -> dict[str, Any]:
    written = [report for report in applied.switches if report.written]
    slices = [report for report in applied.resources if report.written]
    pods = [outcome.pod for outcome in applied.outcomes]
    foreign = {outcome.pod: outcome.foreign for outcome in applied.outcomes if outcome.foreign}
    unwritten = "nothing for certain" if applied.changed else "nothing"
    summary = (
        f"{'applied' if applied.ok else 'did not finish applying'} the plan: "
        f"wrote to {applied.written or unwritten} in {listed(pods) or 'any pod'}"
    )
    notes = [(None, summary), *((p.slice, p.message) for p in applied.problems[:20])]
    notes += [(p.slice, f"{p.slice} was taken down; {p.why}") for p in applied.permits]
    notes += [(r.slice, f"{r.action} the Slice {r.name}: {r.reason}") for r in slices]
    notes += [
        (name, f"{name} was interrupted: a switch had lost its circuits")
        for name in applied.interrupted
    ]
    notes += [
        (s.name, f"{s.name} is ready" if s.ready else f"{s.name} is not ready: {s.reason}")
        for s in applied.slices
        if s.touched
    ]
    return {
        "applied": {"plan": digest, "ok": applied.ok, "pods": pods, "switches": len(written)}
        | ({"foreign": foreign} if foreign else {}),
        "notes": [{"slice": name, "message": message} for name, message in notes],
    }
