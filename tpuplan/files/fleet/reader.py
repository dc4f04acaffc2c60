"""A fleet file, checked for meaning and turned into a `Fleet`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, replace
from functools import lru_cache

from tpuplan.files.fleet.control import ControlReader
from tpuplan.files.fleet.maintenance import with_maintenance
from tpuplan.files.fleet.managed import read_partitions, read_reported
from tpuplan.files.fleet.reliability import read_reliability
from tpuplan.files.fleet.spec import CubeSpec, FailureSpec, FleetSpec, PatchSpec, PodSpec
from tpuplan.integrations.managers import MANAGERS
from tpuplan.model import limits
from tpuplan.model.address import check_port, find_cube, parse_fibre, resolve
from tpuplan.model.fleet import Cube, Failure, Fibre, Fleet, Part, Pod
from tpuplan.model.generation import Generation
from tpuplan.reading.document import Document, Seen
from tpuplan.reading.yaml_tree import KeyPath
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold, natural
from tpuplan.text.words import counted, listed, quoted
from tpuplan.topology.cube import PORT_LETTER

# Stands in for a generation that could not be read, and lets every other check run.
_UNKNOWN = Generation("unknown", limits.CUBES_A_POD, 1, 1, 1, limits.PORTS, None)
_PARTS = tuple(Part)


def read_fleet(document: Document) -> Fleet:
    """The fleet, or as much of it as is sound. The document holds the problems."""
    return _FleetReader(document).fleet()


class _FleetReader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.pod_names = Seen(document, "duplicate-name")
        self.host_names = Seen(document, "duplicate-host")
        self.controls = ControlReader(document)
        # Pods whose parts could not all be read: an address in one is not judged.
        self.doubtful: set[str] = set()

    def fleet(self) -> Fleet:
        self._check_total()
        spec = self.document.parse(FleetSpec)
        pods = [self._pod(pod, ("pods", index)) for index, pod in enumerate(spec.pods or ())]
        in_order = sorted(filter(None, pods), key=lambda pod: natural(pod.name))
        history = spec.history or any(pod.is_controlled for pod in in_order)
        fleet = Fleet(
            tuple(in_order),
            tuple(MANAGERS.values()),
            history,
            spec.rehearsal,
            path=str(self.document.path),
        )
        if spec.reliability:
            fleet = replace(fleet, reliability=read_reliability(self.document, spec.reliability))
        if spec.maintenance and fleet.pods and not self.doubtful:
            fleet = with_maintenance(fleet, self.document, spec.maintenance)
        return fleet.with_failures(self._failures(fleet, spec.failures) if fleet.pods else ())

    def _check_total(self) -> None:
        """On the raw data, before any count or range of hosts is expanded."""
        pods, total = self.document.tree.data.get("pods"), 0
        for index, pod in enumerate(pods if isinstance(pods, list) else ()):
            cubes = pod.get("cubes") if isinstance(pod, dict) else None
            with suppress(ValueError, OverflowError):
                count = len(cubes) if isinstance(cubes, list) else int(float(str(cubes)))
                total += count if 0 < count <= limits.CUBES_A_POD else 0
            if total > limits.CUBES:
                message = f"the fleet is over the limit of {limits.CUBES:,} cubes; split it"
                raise self.document.fatal(
                    *self.document.tree.locate(("pods", index)), "limit", message
                )

    def _pod(self, spec: PodSpec, path: KeyPath) -> Pod | None:
        overrides = {
            field.name: getattr(spec, field.name)
            for field in fields(Generation)
            if field.name != "name" and getattr(spec, field.name, None) is not None
        }
        generation = replace(spec.generation or _UNKNOWN, **overrides)
        pod = Pod(
            spec.name or "?",
            generation,
            (),
            spec.spares,
            spec.state,
            MANAGERS.get(spec.managed or ""),
        )
        pod = replace(pod, zone=spec.zone, reservation=spec.reservation or None)
        pod = replace(pod, tolerate=tuple(spec.tolerate or ()), note=spec.note)
        if spec.control:
            pod = self.controls.with_control(pod, spec.control, (*path, "control"))
        if spec.slices is not None and pod.manager:
            sound = (entry for entry in spec.slices if entry.name and entry.state)
            pod = replace(pod, slices=tuple(read_reported(entry, pod.manager) for entry in sound))
        self._check_size(pod, spec, path)
        if isinstance(spec.cubes, int):
            cubes = _numbered_cubes(spec.cubes)
        else:
            given = self._cubes(pod, spec.cubes or [], path)
            cubes = tuple(sorted(given, key=lambda cube: (cube.port or 0, natural(cube.name))))
        if spec.cubes is None or (
            isinstance(spec.cubes, list) and not all(c.name for c in spec.cubes)
        ):
            self.doubtful.add(fold(pod.name))
        pod = replace(pod, cubes=cubes)
        if spec.patches and fold(pod.name) not in self.doubtful:
            pod = replace(pod, patches=self._patches(pod, spec.patches, path))
        if not spec.name:
            return None
        repeat = f"the pod name {quoted(spec.name)} is already used", "rename one"
        return pod if self.pod_names.is_new(fold(spec.name), (*path, "name"), *repeat) else None

    def _check_size(self, pod: Pod, spec: PodSpec, path: KeyPath) -> None:
        count = spec.cubes if isinstance(spec.cubes, int) else len(spec.cubes or ())
        generation, where = pod.generation, (*path, "cubes")
        if count > generation.max_cubes:
            message = (
                f"pod {pod.name} has {count} cubes and a {generation.name} pod holds "
                f"{generation.max_cubes}; split it, or set `max_cubes`"
            )
            self.document.report(where, "too-many-cubes", message)
        elif isinstance(spec.cubes, int) and count and not pod.managed:
            with self.document.checking(*where):
                check_port(pod, count)
        if pod.spares > count > 0:
            message = (
                f"pod {pod.name} keeps {pod.spares} spares of {counted(count, 'cube')}; keep fewer"
            )
            self.document.report((*path, "spares"), "too-many-spares", message, "warning")

    def _cubes(self, pod: Pod, specs: list[CubeSpec], pod_path: KeyPath) -> Iterator[Cube]:
        names, ports = Seen(self.document, "duplicate-name"), Seen(self.document, "duplicate-port")
        for index, spec in enumerate(specs):
            path = (*pod_path, "cubes", index)
            if spec.port:
                with self.document.checking(*path, "port"):
                    check_port(pod, spec.port)
                cause = f"port {spec.port} of pod {pod.name} already has a cube"
                ports.is_new(spec.port, (*path, "port"), cause, "give each cube its own")
            elif (
                not pod.managed and spec.name and (*pod_path, "managed") not in self.document.faulty
            ):
                message = f"cube {spec.name} has no `port`; give it one, or mark the pod `managed`"
                self.document.report((*path, "port"), "missing-key", message)
            for number, host in enumerate(spec.hosts or ()):
                cause = f"the host name `{host}` is already used"
                if not self.host_names.is_new(
                    fold(host), (*path, "hosts", number), cause, "rename one"
                ):
                    break
            partitions = None
            with self.document.checking(*path, "partitions"):
                if spec.partitions and pod.manager:
                    partitions = read_partitions(spec.partitions)
            cause = f"the cube name `{spec.name}` is already used in pod {pod.name}"
            if spec.name and names.is_new(fold(spec.name), (*path, "name"), cause, "rename one"):
                yield Cube(
                    spec.name,
                    spec.port,
                    spec.hosts or (),
                    spec.state,
                    spec.held_by or None,
                    spec.degraded,
                    partitions,
                    spec.note,
                )

    def _patches(
        self, pod: Pod, specs: list[PatchSpec], pod_path: KeyPath
    ) -> tuple[tuple[Fibre, int], ...]:
        fibres, ports = (
            Seen(self.document, "duplicate-patch"),
            Seen(self.document, "duplicate-port"),
        )
        patches: dict[Fibre, tuple[int, KeyPath]] = {}
        for index, spec in enumerate(specs):
            path = (*pod_path, "patches", index)
            with self.document.checking(*path, "port"):
                check_port(pod, spec.port or 1)
            with self.document.checking(*path, "link"):
                fibre = _patched_fibre(pod, spec.link or "")
                if spec.port and fibres.is_new(
                    fibre, path, f"{fibre} is already patched", "keep one"
                ):
                    patches[fibre] = spec.port, (*path, "port")
        for fibre, (port, path) in patches.items():
            name = f"{fibre.switch}/{PORT_LETTER[fibre.side]}{port}"
            ports.is_new(name, path, f"port {name} already has a patch", "use a free port")
            resident = pod.cubes_by_port.get(port)
            if resident and fibre._replace(cube=resident.name) not in patches:
                message = f"port {name} has the fibre of cube {resident.name}; use a free port"
                self.document.report(path, "duplicate-port", message)
        return tuple(sorted((fibre, port) for fibre, (port, _) in patches.items()))

    def _failures(self, fleet: Fleet, specs: list[FailureSpec]) -> Iterator[Failure]:
        seen = Seen(self.document, "repeated-failure", "warning")
        lost_hosts = any("hosts" in path for path in self.document.faulty)
        for index, spec in enumerate(specs):
            path = ("failures", index)
            parts = [part for part in _PARTS if getattr(spec, part) is not None]
            if len(parts) != 1:
                if parts or not self.document.has_fault_in(path):
                    message = f"a failure names exactly one of {listed(Part, joiner='or')}"
                    mend = "give each its own entry" if parts else "add one"
                    self.document.report(path, "bad-failure", f"{message}; {mend}")
                continue
            address = getattr(spec, parts[0])
            if fold(address.split("/")[0]) in self.doubtful or (lost_hosts and "/" not in address):
                continue
            with self.document.checking(*path, str(parts[0])):
                failure = resolve(fleet, parts[0], address)
                # An import and an operator may both report a part; neither is at fault.
                key = failure.part, failure.address, spec.source
                seen.is_new(key, path, f"{failure.address} is already listed", "drop one")
                yield failure if spec.note is None else replace(failure, note=spec.note)


@lru_cache(maxsize=16)
def _numbered_cubes(count: int) -> tuple[Cube, ...]:
    return tuple(Cube(f"c{port}", port) for port in range(1, count + 1))


def _patched_fibre(pod: Pod, text: str) -> Fibre:
    pieces = [piece.strip() for piece in text.split("/")]
    if len(pieces) == 3 and fold(pieces[0]) == fold(pod.name):
        del pieces[0]
    if len(pieces) != 2:
        message = f"{quoted(text)} is not a link of pod {pod.name}; write one like c3/x12+"
        raise BadValue("bad-address", message)
    return parse_fibre(find_cube(pod, pieces[0]).name, pieces[1])
