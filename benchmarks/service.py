"""`sync --every 1h` as a process: how soon it acts, and what it costs with nothing to do."""

import os
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import httpx
import yaml

import tpuplan
from benchmarks.harness import TPUPLAN, UNIT, Bench, Row, run_once
from benchmarks.inputs import busy_fleet
from tests.cluster.kubelets import Kubelets, path_of, template
from tests.cluster.server import SLICES, ApiServer, free_port, program
from tpuplan.integrations.emulator.faults import devices_of
from tpuplan.integrations.emulator.server import Emulator
from tpuplan.integrations.gke.rules import resource_name

TRIALS, JOBS, TURNS, IDLE_SECONDS = 5, 100, 2000, 20


class Service:
    def __init__(self, process: subprocess.Popen[str], log: Path) -> None:
        self.process, self.log = process, log

    @property
    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    @property
    def mib(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def until(self, condition: Callable[[], object], pause: float = 0.01) -> None:
        deadline = time.monotonic() + 300
        while not condition():
            assert time.monotonic() < deadline and self.process.poll() is None, (
                self.log.read_text()[-2000:]
            )
            time.sleep(pause)

    def settle(self) -> None:
        before = -1.0
        while (now := self.cpu_seconds) - before > 0.02:
            before = now
            time.sleep(1)


@contextmanager
def serving(folder: Path, *words: object) -> Iterator[Service]:
    command = [TPUPLAN, "sync", "fleet.yaml", *map(str, words), "--yes", "--every", "1h"]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, text=True)
    try:
        service = Service(process, folder / "log")
        service.until(lambda: "in sync" in service.log.read_text(), 0.2)
        yield service
    finally:
        process.terminate()
        process.wait()


def rows(bench: Bench) -> Iterator[Row]:
    only = os.environ.get("TPUPLAN_BENCH_PART")
    if only in (None, "switches"):
        yield _from_mark_to_write(bench.folder / "switches")
    if not (program("kube-apiserver") and program("etcd")):
        yield Row("the service on a cluster", "skipped: needs kube-apiserver and etcd")
        return
    with (
        ApiServer(bench.folder) as server,
        patch.dict(os.environ, KUBECONFIG=str(server.kubeconfig)),
    ):
        if only in (None, "memory"):
            yield _memory(bench.folder / "small", server)
        if only in (None, "cluster"):
            yield from _large_cluster(bench.folder / "large", server)


def _latency(case: str, service: Service, trial: Callable[[int], float]) -> Row:
    times, units = [], []
    for number in range(TRIALS):
        service.settle()
        units.append(run_once(UNIT).seconds)
        times.append(trial(number))
    seconds = statistics.median(times)
    ratio = seconds / statistics.median(units)
    return Row(case, f"{ratio:.2f} F, {seconds:.2f} s", "2 F", ratio <= 2)


def _from_mark_to_write(folder: Path) -> Row:
    fleet, requests = busy_fleet(folder, 25, load=0.8)
    written = threading.Event()

    class Watched(Emulator):
        def answer(self, key, method, *rest):  # type: ignore[no-untyped-def]
            if method != "GET":
                written.set()
            return super().answer(key, method, *rest)

    with Watched(devices_of(tpuplan.load_fleet(fleet))) as emulator:
        data = yaml.safe_load(fleet.read_text())
        for pod in data["pods"]:
            pod |= {"spares": 2, "control": {"driver": "sonic", "url": emulator.url}}
        fleet.write_text(yaml.safe_dump(data, default_flow_style=None, sort_keys=False))
        with serving(folder, requests) as service:
            tori = {
                s.pod: s for s in tpuplan.load_plan(folder / "plan").slices if s.shape.chips > 64
            }

            def trial(number: int) -> float:
                placed = list(tori.values())[number]
                written.clear()
                tpuplan.mark(fleet, "failed", [f"{placed.pod}/{placed.cubes[0]}/h1"])
                started = time.monotonic()
                assert written.wait(60), service.log.read_text()[-2000:]
                return time.monotonic() - started

            return _latency(
                "`sync --every 1h`, 25 pods: from `mark` to the first write", service, trial
            )


class Cluster(Kubelets):
    """It has no thread and no scheduler, which would take the cores that are being timed."""

    def __init__(self, server: ApiServer, folder: Path, cubes: int) -> None:
        super().__init__(server)
        self.add_cubes(*(f"k{number}" for number in range(cubes)))
        folder.mkdir()
        words = "import", "kubernetes", "--context", "jobs", "--workloads", "--out"
        run_once((TPUPLAN, *words, folder / "fleet.yaml"))
        self.namespaces = [self.new_namespace() for _ in range(10)]

    def submit(self, number: int, shape: str, pods: int) -> str:
        """It gives the name of the job's Slice."""
        namespace, name = self.namespaces[number % 10], f"j{number}"
        self.job(name, shape, namespace=namespace, pods=pods)
        owner = {
            "apiVersion": "batch/v1",
            "kind": "Job",
            "name": name,
            "uid": name,
            "controller": True,
        }
        for index in range(pods):
            pod = template(shape, {"job": name})
            pod["metadata"] |= {"name": f"{name}-{index}", "ownerReferences": [owner]}
            self.server.post(f"/api/v1/namespaces/{namespace}/pods", pod)
        return resource_name(f"{namespace}.job.{name}")

    def slice(self, name: str) -> dict[str, dict[str, str]] | None:
        answer = self.server.admin.get(f"{SLICES}/{name}")
        return answer.json() if answer.is_success else None

    def activate(self) -> None:
        for name, item in self.slices().items():
            if "status" not in item:
                self.set_state(name, "ACTIVE")
        self._label_nodes(self.slices())


def _large_cluster(folder: Path, server: ApiServer) -> Iterator[Row]:
    cluster = Cluster(server, folder, 144)
    names = [
        cluster.submit(n, *(("4x4x8", 32) if n % 4 == 0 else ("4x4x4", 16))) for n in range(JOBS)
    ]
    subprocess.run(
        [TPUPLAN, "sync", "fleet.yaml", "-y", "--timeout", "1s"], cwd=folder, capture_output=True
    )
    cluster.activate()
    with serving(folder) as service:
        service.settle()
        before = service.cpu_seconds
        time.sleep(IDLE_SECONDS)
        share = (service.cpu_seconds - before) / IDLE_SECONDS
        case = "the same, idle, on 2,304 nodes with 100 jobs of 2,000 Pods"
        yield Row(case, f"{share:.1%} of a core, {service.mib:.0f} MiB", "2%", share < 0.02)

        def new_job(number: int) -> float:
            name, started = cluster.submit(JOBS + number, "4x4x4", 1), time.monotonic()
            service.until(lambda: cluster.slice(name))
            seconds = time.monotonic() - started
            cluster.activate()
            return seconds

        def failure(number: int) -> float:
            name = names[4 * number + 1]
            old = cluster.slice(name) or {}
            node = f"{old['spec']['partitionIds'][0]}-n0"
            down = {"status": {"conditions": [{"type": "Ready", "status": "False"}]}}
            server.patch(f"/api/v1/nodes/{node}/status", down)
            cluster.set_state(name, "FAILED")
            started = time.monotonic()
            service.until(lambda: (cluster.slice(name) or old)["spec"] != old["spec"])
            seconds = time.monotonic() - started
            cluster.activate()
            return seconds

        yield _latency("the same, from a new Job's first Pod to our Slice", service, new_job)
        yield _latency("the same, from a failed Slice to our new one", service, failure)


def _memory(folder: Path, server: ApiServer) -> Row:
    """Each job is replaced by one of another shape, which ends it without the minute of grace."""
    cluster, sizes, port = Cluster(server, folder, 4), {}, free_port()
    with serving(folder, "--metrics-port", port) as service:
        number = 0
        while (turns := _turns(port)) < TURNS:
            sizes.setdefault(turns >= 100, service.mib)
            shape, name = ("2x2x1", "2x2x2")[number // 10 % 2], f"j{number % 10}"
            namespace = cluster.namespaces[number % 10]
            for pod in cluster.pods(name, namespace):
                server.admin.delete(f"{path_of(pod)}?gracePeriodSeconds=0")
            server.admin.delete(
                f"/apis/batch/v1/namespaces/{namespace}/jobs/{name}?propagationPolicy=Background"
            )
            its = cluster.submit(number % 10, shape, 1)
            service.until(
                lambda n=its, s=shape: (
                    (cluster.slice(n) or {"spec": {}})["spec"].get("topology") == s
                )
            )
            cluster.activate()
            number += 1
        service.settle()
        first, last = sizes[True], service.mib
    cluster.empty()
    case = f"the same, over {TURNS:,} turns with {number:,} jobs coming and going"
    return Row(
        case,
        f"{first:.0f} MiB after 100 turns, {last:.0f} at the end",
        "flat",
        last <= 1.05 * first,
    )


def _turns(port: int) -> float:
    text = httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False).text
    return float(text.partition("\ntpuplan_turn_seconds_count ")[2].split()[0])
