"""The log and the metrics of `sync --every`, and its end by a signal."""

import json
import signal
import time
from contextlib import ExitStack, suppress

from tpuplan.api.service import Service
from tpuplan.cli import output
from tpuplan.model.signals import handling
from tpuplan.results.turn import Turn
from tpuplan.text.times import moment_text
from tpuplan.views.turn import TurnLog


def repeat(service: Service, form: str, metrics_at: tuple[str, int] | None) -> None:
    log, signals, metrics = TurnLog(), list[int](), None

    def interrupt(number: int, _: object) -> None:
        # It is noted too: a library that is loading may lose the interrupt, or make it an error.
        signals.append(number)
        if len(signals) == 1:  # another would only break off the tidying up
            raise KeyboardInterrupt

    def show(turn: Turn) -> None:
        now = moment_text(time.time())
        for line in log.lines(turn):
            as_text = f"{now} {' '.join(line.message.split())}"
            output.write((json.dumps(line.data(now, turn)) if form == "json" else as_text) + "\n")
        if metrics:
            metrics.observe(turn, time.time())

    with ExitStack() as stack, handling(interrupt, signal.SIGTERM, signal.SIGINT):
        with suppress(KeyboardInterrupt):
            if metrics_at:
                from tpuplan.cli.monitoring import serving
                from tpuplan.views.metrics import Metrics

                metrics = Metrics(service.last_success)
                stack.enter_context(serving(*metrics_at, metrics, service.is_alive))
            for turn in service.turns():
                show(turn)
                if signals:
                    break
        if last := service.last_turn():
            show(last)
