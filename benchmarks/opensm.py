"""The link load of OpenSM's deadlock-free routing engines, on a fabric that `ibsim` simulates."""

import os
import re
import shutil
import subprocess
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tpuplan.network.compiled import Array

ENDPOINT_PORT = 7  # InfiniBand counts ports from 1, so a chip's six are 1 to 6
START_SECONDS = 60
ROUTE_SECONDS = 1800


def opensm_load(behind: Array, engine: str, lanes: int, folder: Path) -> int | None:
    """The pairs on the busiest one-way link, or None if opensm or ibsim is not installed.

    `behind` is the chip behind each port of each chip, or -1. `engine` is nue or lash.
    """
    if engine not in ("nue", "lash") or lanes not in (1, 2, 4, 8):
        raise ValueError(f"Expected nue or lash on 1, 2, 4 or 8 lanes, not {engine} on {lanes}.")
    # Debian puts opensm in /usr/sbin, which only root has on its path.
    path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
    if not all(shutil.which(tool, path=path) for tool in ("opensm", "ibsim", "ibsim-run")):
        return None
    # OpenSM keeps addresses between runs, so each run starts in an empty folder.
    name = f"{engine}-{lanes}-{uuid.uuid4().hex[:12]}"
    work = folder.resolve() / name
    work.mkdir(parents=True)
    (work / "fabric.net").write_text("\n".join(_fabric(behind)))
    environment = {
        "PATH": path,
        "IBSIM_SOCKNAME": f"tpuplan-{name}",
        "OSM_CACHE_DIR": str(work),
        "OSM_TMP_DIR": str(work),
    }
    with _simulator(len(behind), work, environment):
        _route(engine, lanes, work, environment)
    return _busiest(behind, _ports((work / "opensm-lfts.dump").read_text(), len(behind)))


def _fabric(behind: Array) -> Iterator[str]:
    for chip, others in enumerate(behind.tolist()):
        yield f'Switch {ENDPOINT_PORT} "S{chip}"'
        for port, other in enumerate(others):
            if other >= 0:
                yield f'[{port + 1}] "S{other}"[{(port ^ 1) + 1}]'
        yield f'[{ENDPOINT_PORT}] "H{chip}"[1]\n'
        yield f'Hca 1 "H{chip}"\n[1] "S{chip}"[{ENDPOINT_PORT}]\n'


@contextmanager
def _simulator(chips: int, work: Path, environment: dict[str, str]) -> Iterator[None]:
    room = ["-N", str(2 * chips + 1), "-S", str(chips + 1), "-P", str(16 * chips)]
    log = work / "ibsim.log"
    with log.open("w") as out:
        simulator = subprocess.Popen(
            ["ibsim", "-s", "-n", *room, "fabric.net"],
            cwd=work,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=out,
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        # Its output is buffered, so the socket is the only sign that it is ready.
        while f"{environment['IBSIM_SOCKNAME']}:ctl" not in Path("/proc/net/unix").read_text():
            if simulator.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"ibsim did not start. See {log}.")
            time.sleep(0.05)
        yield
    finally:
        simulator.kill()
        simulator.wait()


def _route(engine: str, lanes: int, work: Path, environment: dict[str, str]) -> None:
    log = work / "opensm.log"
    options = {
        "routing_engine": engine,
        "nue_max_num_vls": lanes,
        "qos": "TRUE",
        "log_file": log,
        "log_flags": "0x43",  # errors, information, and the dumps of the tables
        "dump_files_dir": work,
    }
    (work / "opensm.conf").write_text("".join(f"{key} {to}\n" for key, to in options.items()))
    with (work / "opensm.out").open("w") as out:
        subprocess.run(
            ["ibsim-run", "opensm", "--config", "opensm.conf", "--once"],
            cwd=work,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=out,
            timeout=ROUTE_SECONDS,
            check=True,
        )
    said = log.read_text()
    used = set(re.findall(r"(\S+) tables configured on all switches", said))
    if used != {engine}:
        other = ", ".join(sorted(used - {engine})) or "no engine"
        raise RuntimeError(f"OpenSM fell back from {engine} to {other}. See {log}.")
    # lash has no option for a limit: it takes as many of the simulated ports' 8 lanes as it needs.
    if (needed := max(map(int, re.findall(r"Lanes needed: (\d+)", said)), default=0)) > lanes:
        raise RuntimeError(f"{engine} needs {needed} lanes, and may use {lanes}. See {log}.")


def _ports(dump: str, chips: int) -> Array:
    """The port that each chip takes to each endpoint, counted from 0, or -1."""
    ports = np.full((chips, chips), -1)
    for table in dump.split("Unicast lids")[1:]:
        chip = int(re.findall(r"\('S(\d+)'\)", table)[0])
        for port, goal in re.findall(r"^0x\w+ (\d+) .*'H(\d+)'$", table, re.MULTILINE):
            ports[chip, int(goal)] = int(port) - 1
    return ports


def _busiest(behind: Array, ports: Array) -> int:
    load = np.zeros(behind.shape, np.int64)
    at, goal = np.nonzero(~np.eye(len(behind), dtype=bool))
    for _ in range(len(behind)):
        port = ports[at, goal]
        if ((port < 0) | (port >= behind.shape[1])).any() or (behind[at, port] < 0).any():
            raise RuntimeError("OpenSM's tables send a pair to a port with no link.")
        np.add.at(load, (at, port), 1)
        at = behind[at, port]
        at, goal = at[at != goal], goal[at != goal]
        if not at.size:
            return int(load.max())
    raise RuntimeError("OpenSM's tables send a pair round a loop.")
