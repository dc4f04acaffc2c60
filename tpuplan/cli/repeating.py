"""The loop of `sync --every`, and its end by a signal."""

import gc
import json
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from tpuplan.cli import output
from tpuplan.results.turn import Turn
from tpuplan.views.turn import log_lines


def repeat(
    one_turn: Callable[[], Turn], every: float, data: Callable[[Turn], object] | None
) -> None:
    """`data` gives a turn as JSON, if that is wanted in place of text."""
    before, signals = None, list[int]()
    with suppress(KeyboardInterrupt), _interrupting_once(signals):
        while not signals:
            turn = one_turn()
            now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
            lines = [f"{now} {' '.join(line.split())}\n" for line in log_lines(turn, before)]
            if lines:
                output.write(json.dumps(data(turn)) + "\n" if data else "".join(lines))
            before = turn
            gc.collect()
            if not signals:
                time.sleep(every)


@contextmanager
def _interrupting_once(signals: list[int]) -> Iterator[None]:
    """They are noted too: a library that is loading may lose the interrupt, or make it an error."""

    def interrupt(number: int, _: object) -> None:
        signals.append(number)
        if len(signals) == 1:  # another would only break off the tidying up
            raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGTERM, signal.SIGINT) if is_main else ()
    handlers = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
