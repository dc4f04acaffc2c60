"""`sync --every` as a process of its own."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

LOG = Path("sync.log")


@contextmanager
def service(*flags, files=("requests.yaml",)):
    command = "-m", "tpuplan", "sync", "fleet.yaml", *files, "--yes", *flags
    with LOG.open("ab") as log:
        process = subprocess.Popen([sys.executable, *command], stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def until(condition):
    """The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, LOG.exists() and LOG.read_text()[-3000:]
        time.sleep(0.02)
