"""The loop of `sync --every`, and its end by a signal."""

import gc
import json
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from tpuplan.cli import output
from tpuplan.model.maintenance import NOTICE
from tpuplan.model.signals import handling
from tpuplan.results.turn import Turn
from tpuplan.views.turn import log_lines


def repeat(
    one_turn: Callable[[], Turn], every: float, data: Callable[[Turn], object] | None
) -> None:
    """`data` gives a turn as JSON, if that is wanted in place of text."""
    before, signals = None, list[int]()

    def interrupt(number: int, _: object) -> None:
        # It is noted too: a library that is loading may lose the interrupt, or make it an error.
        signals.append(number)
        if len(signals) == 1:  # another would only break off the tidying up
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt), handling(interrupt, signal.SIGTERM, signal.SIGINT):
        while not signals:
            turn = one_turn()
            now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
            lines = [f"{now} {' '.join(line.split())}\n" for line in log_lines(turn, before)]
            if lines:
                output.write(json.dumps(data(turn)) + "\n" if data else "".join(lines))
            before = turn
            gc.collect()
            if not signals:
                time.sleep(_pause(turn, every))


def _pause(turn: Turn, every: float) -> float:
    """It ends early for a time limit or for maintenance."""
    if not (allocation := turn.allocation):
        return every
    times = [placed.ends for placed in allocation.plan.slices if placed.ends]
    for step in allocation.maintenance.timeline:
        times += step.start - NOTICE * (step.kind == "window"), step.end
    return min([every, *(max(1, t - time.time()) for t in times if t > allocation.time)])
