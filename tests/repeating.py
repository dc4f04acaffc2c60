"""`sync --every` in this process, with the test's own steps between its turns."""

import signal
from types import SimpleNamespace

from tests.support import run


def repeated(
    monkeypatch, *steps, flags="", command="sync fleet.yaml requests.yaml --yes --every 1h"
):
    """Each step follows a turn, and SIGTERM follows the last. It gives the lines of each turn."""
    turns, steps = [[]], list(steps)

    def between_turns(service, _):
        if not steps:
            signal.raise_signal(signal.SIGTERM)
        steps.pop(0)()
        service._ring("/period")
        turns.append([])

    log = SimpleNamespace(write=lambda text: turns[-1].extend(text.splitlines()))
    # Nothing is watched, so that the steps alone say when a turn comes.
    monkeypatch.setattr("tpuplan.api.service.Service.idle", between_turns)
    monkeypatch.setattr("tpuplan.api.service.Service._cluster_changed", None)
    monkeypatch.setattr("tpuplan.files.watching.FileWatch._run", lambda _: None)
    monkeypatch.setattr("tpuplan.cli.repeating.output", log)
    result = run(command, flags)
    assert result.exit_code == 0, result.stderr
    return turns if "json" in flags else [[line.split(" ", 1)[1] for line in t] for t in turns]


def nothing():
    pass
