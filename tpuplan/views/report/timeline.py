"""The maintenance to come, as bars on one axis of time."""

from typing import Any

from tpuplan.results.status import Status
from tpuplan.text.times import when
from tpuplan.text.words import listed
from tpuplan.views.timing import step_text

_MOST_STEPS = 200


def timeline_data(status: Status) -> dict[str, Any] | None:
    outlook, now = status.maintenance, status.time
    if not outlook.timeline:
        return None
    end = max(now + 1, *(step.end for step in outlook.timeline))
    steps = [s for n, s in enumerate(outlook.timeline) if n < _MOST_STEPS or s.kind == "deadline"]

    def share(time: int) -> float:
        return round(100 * max(0, time - now) / (end - now), 2)

    return {
        "start": when(now),
        "end": when(end),
        "ready": listed((*outlook.ready, *outlook.switches_out), 64),
        "margins": " ".join(outlook.margins),
        "hidden": len(outlook.timeline) - len(steps),
        "steps": [
            {
                "when": "now" if step.start <= now else when(step.start),
                "text": step_text(step),
                "tone": "bad" if step.pauses else "warn" if step.moves else "plain",
                "left": share(step.start),
                "width": round(share(step.end) - share(step.start), 2),
            }
            for step in steps
        ],
    }
