"""Whether `sync` can believe the wall clock, which ends and pauses jobs."""

import time
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from tpuplan.model.problem import Problem
from tpuplan.model.sync_memory import ClockReading
from tpuplan.text.times import when
from tpuplan.text.units import MINUTE, duration_text

MOST_DEPARTURE = 10 * MINUTE
_BOOT = Path("/proc/sys/kernel/random/boot_id")


class Believed(NamedTuple):
    time: float  # the best that is known, which is never later than the truth if in doubt
    doubt: Problem | None = None


def read_clocks(given: float | None) -> ClockReading:
    """A time that a person gives has no monotonic clock to be compared with."""
    if given is not None:
        return ClockReading(given, None)
    boot = ""
    with suppress(OSError):
        boot = _BOOT.read_text(encoding="ascii").strip()
    return ClockReading(time.time(), monotonic(), boot)


def believed(now: ClockReading, last: ClockReading | None) -> Believed:
    if last is None:
        return Believed(now.wall)
    expected = None
    if now.monotonic is not None and last.monotonic is not None and now.boot == last.boot:
        expected = (
            last.wall + now.monotonic - last.monotonic if now.monotonic >= last.monotonic else None
        )
    if expected is not None and abs(now.wall - expected) >= MOST_DEPARTURE:
        way = "ahead of" if now.wall > expected else "behind"
        minutes = round(abs(now.wall - expected) / MINUTE) * MINUTE
        fault = f"is {duration_text(minutes)} {way} the time that has passed since the last turn"
    elif now.wall < last.wall:
        fault = f"is earlier than the last turn, {when(last.wall)}"
    else:
        return Believed(now.wall)
    message = (
        f"the clock {fault}, so no slice is ended, paused or resumed by the time; repairs go on. "
        "Set the clock, or if it is right, run `tpuplan allocate`"
    )
    return Believed(expected or last.wall, Problem("wrong-clock", message))
