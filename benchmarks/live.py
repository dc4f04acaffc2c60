"""`apply` against the emulator, which answers each call after 100 ms and tunes at once."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import TPUPLAN, Bench, Row, Run, run_once
from tests.support import ask, pod, write_fleet, write_requests
from tpuplan import load_fleet
from tpuplan.integrations.emulator.faults import devices_of
from tpuplan.integrations.emulator.server import Emulator

CALL_SECONDS = 0.1
MOST_CONNECTIONS = 64


def tpuplan(*words: object) -> Run:
    return run_once((TPUPLAN, *words))


def rows(bench: Bench) -> Iterator[Row]:
    for driver in ("sonic", "polatis"):
        yield from one_pod(bench.folder / driver, driver)
    yield many_pods(bench.folder / "many")


def one_pod(folder: Path, driver: str) -> Iterator[Row]:
    fleet, plan, requests = folder / "fleet.yaml", folder / "plan", folder / "requests.yaml"
    write_fleet(home := pod(cubes=64), path=fleet)
    with Emulator(devices_of(load_fleet(fleet))) as emulator:
        home["control"] = {"driver": driver, "url": emulator.url}
        write_fleet(home, path=fleet)
        tpuplan("allocate", fleet, "--out", plan, "--slice", "whole=16x16x16")
        emulator.delay = CALL_SECONDS
        seconds = tpuplan("apply", fleet, plan, "--yes").seconds
        case = f"`apply`, {driver}, 100 ms a call: an empty pod is filled"
        yield Row(case, f"{seconds:.1f} s", "5 s", seconds < 5)

        write_requests(ask("small", "4x4x4", count=64), path=requests)
        tpuplan("allocate", fleet, requests, "--out", plan, "--release", "whole")
        seconds = tpuplan("apply", fleet, plan, "--yes").seconds
        case = f"`apply`, {driver}, 100 ms a call: all 3,072 circuits of a pod are replaced"
        most = 5 if driver == "sonic" else 20  # Polatis deletes one pair a call
        yield Row(case, f"{seconds:.1f} s", f"{most} s", seconds < most)

        emulator.delay = 0
        write_requests(ask("half", "8x16x16"), path=requests)
        tpuplan("allocate", fleet, requests, "--out", plan, "--release", "small")
        tpuplan("apply", fleet, plan, "--yes")
        emulator.delay = CALL_SECONDS
        port = min(emulator.devices["east", "x00"].config.values())[0]
        write_fleet(home, failed=[f"host east/c{port}/h1"], path=fleet)
        tpuplan("allocate", fleet, "--out", plan)
        seconds = tpuplan("apply", fleet, plan, "--yes").seconds
        yield Row("the same, for the repair of one cube", f"{seconds:.1f} s", "5 s", seconds < 5)


def many_pods(folder: Path) -> Row:
    fleet, plan = folder / "fleet.yaml", folder / "plan"
    write_fleet(*(homes := [pod(f"p{n}", 64) for n in range(25)]), path=fleet)
    requests = write_requests(ask("whole", "16x16x16", count=25), path=folder / "requests.yaml")
    with Emulator(devices_of(load_fleet(fleet)), delay=CALL_SECONDS) as emulator:
        control = {"driver": "sonic", "url": emulator.url}
        write_fleet(*(home | {"control": dict(control)} for home in homes), path=fleet)
        tpuplan("allocate", fleet, requests, "--out", plan)
        run, most = tpuplan("apply", fleet, plan, "--yes"), emulator.most_connections
    return Row(
        "`apply`, sonic, 100 ms a call: 25 empty pods are filled",
        f"{most} connections, {run.seconds:.0f} s, {run.mib:.0f} MiB",
        f"{MOST_CONNECTIONS} connections",
        most <= MOST_CONNECTIONS,
    )
