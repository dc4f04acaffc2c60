"""A fault trace: a JSON list of events with node_id, event_time in days, and event_type."""

from collections import defaultdict, deque
from typing import Any

from tpuplan.model.fault_trace import Outage
from tpuplan.reading.json_file import JsonFile
from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import DAY
from tpuplan.text.words import quoted, suggestion

_TYPES = ("fault_start", "fault_end")
_MOST_DAYS = 36_500


def read_fault_events(file: JsonFile) -> tuple[list[Outage], float]:
    """The outages, and the length of the record."""
    if not isinstance(file.data, list) or not file.data:
        raise file.fatal(
            1,
            1,
            "bad-type",
            "expected a list of events, each with node_id, event_time and event_type",
        )
    events: list[tuple[Any, ...]] = []
    for index, event in enumerate(file.data):
        values = []
        for key, parse in (("event_time", _time), ("event_type", _is_end), ("node_id", _node)):
            try:
                if not isinstance(event, dict) or event.get(key) is None:
                    raise BadValue("missing-key", f"this event has no `{key}`; give it one")
                values.append(parse(event[key]))
            except BadValue as error:
                file.report((index, key), error.code, str(error))
        events.append((*values, index))
    file.raise_errors()
    events.sort()
    length = events[-1][0]
    if not length:
        raise file.fatal(1, 1, "bad-value", "every event is at time 0; the trace needs a length")
    under_way: defaultdict[str, deque[float]] = defaultdict(deque)
    outages = []
    for time, is_end, node, index in events:
        if not is_end:
            under_way[node].append(time)
        elif under_way[node]:
            outages.append(Outage(under_way[node].popleft(), time, node))
        else:
            message = f"a fault of {quoted(node)} ends here that never started; add its fault_start"
            file.report((index, "event_type"), "bad-value", message)
    file.raise_errors()
    outages += [
        Outage(start, length, node) for node, starts in under_way.items() for start in starts
    ]
    return outages, length


def _time(value: Any) -> Any:
    try:
        days = float(str(value))
    except ValueError:
        days = -1
    if not 0 <= days <= _MOST_DAYS:
        message = (
            f"`event_time` is {quoted(value)}; write the days since the trace began, such as 3.5"
        )
        raise BadValue("bad-value", message)
    return days * DAY


def _is_end(value: Any) -> Any:
    word = str(value).strip().lower()
    if word not in _TYPES:
        raise BadValue(
            "bad-value", f"unknown event_type {quoted(value)}; {suggestion(word, _TYPES)}"
        )
    return word == "fault_end"


def _node(value: Any) -> Any:
    if isinstance(value, dict | list) or not str(value).strip():
        raise BadValue("bad-value", "`node_id` must name one server; write its name")
    return str(value).strip()
