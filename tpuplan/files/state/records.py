"""The state's files for pods and clusters, in each version of their format."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from tpuplan.model.applied import (
    Anchor,
    ClusterState,
    Light,
    Lineage,
    Owned,
    PodState,
    Running,
    SliceRecord,
    SwitchState,
)
from tpuplan.model.manager import Phase
from tpuplan.model.problem import TpuplanError, refusal
from tpuplan.text.names import fold

Record = TypeVar("Record")

_FORMAT = "tpuplan/state/v2"
_PortNumber = Annotated[int, Field(ge=1)]


class _StrictRecord(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, extra="forbid", defer_build=True)


class _SwitchRecordV2(_StrictRecord):
    name: str | None
    identity: str | None
    circuits: list[tuple[_PortNumber, _PortNumber, str, Light, str]]
    freed: set[tuple[_PortNumber, _PortNumber]] = set()
    retried: list[tuple[_PortNumber, _PortNumber, Annotated[int, Field(ge=1)], float]] = []
    foreign: set[tuple[_PortNumber, _PortNumber]] = set()
    doubted: set[tuple[_PortNumber, _PortNumber]] = set()

    def state(self) -> SwitchState:
        retried = {(north, south): rest for north, south, *rest in self.retried}
        circuits = {}
        for north, south, name, light, key in self.circuits:
            count, time = retried.get((north, south), (0, 0))
            is_freed = (north, south) in self.freed
            circuits[north, south] = Owned(name, light, key, is_freed, int(count), time)
        return SwitchState(self.name, self.identity, circuits, self.foreign, self.doubted)


class _PodRecordV2(_StrictRecord):
    format: Literal["tpuplan/state/v2"]
    pod: str | None
    lineage: Lineage
    settled: str | None
    holds_retries: bool
    slices: list[Running]
    switches: dict[str, _SwitchRecordV2]

    def state(self, name: str) -> PodState:
        switches = {device: spec.state() for device, spec in self.switches.items()}
        slices = {fold(running.name): running for running in self.slices}
        return PodState(
            name, self.pod, switches, slices, self.lineage, self.settled, self.holds_retries
        )


class _ClusterRecordV2(_StrictRecord):
    format: Literal["tpuplan/state/v2"]
    server: str
    context: str
    slices: dict[str, SliceRecord]
    lineage: Lineage
    settled: dict[str, str]

    def state(self, name: str) -> ClusterState:
        return ClusterState(
            name, self.server, self.context, self.slices, self.lineage, self.settled
        )


class _LineageV1(_StrictRecord):
    last: str | None
    anchor: Anchor | None
    replaced: list[str]  # the history holds these too

    def state(self) -> Lineage:
        return Lineage(self.last, anchor=self.anchor)


class _PodRecordV1(_StrictRecord):
    format: Literal["tpuplan/state/v1"]
    lineage: _LineageV1
    settled: str | None
    slices: dict[str, str]
    stopping: list[str]
    switches: dict[str, list[tuple[_PortNumber, _PortNumber, str, bool]]]

    def state(self, name: str) -> PodState:
        """It does not say which slices were ready, so all count as running."""
        state = PodState(name, lineage=self.lineage.state(), settled=self.settled)
        for device, rows in self.switches.items():
            circuits = {
                (north, south): Owned(owner, Light.LIT if is_lit else Light.NEVER)
                for north, south, owner, is_lit in rows
            }
            state.switches[device] = SwitchState(circuits=circuits)
        for owner, spot in self.slices.items():
            state.slices[fold(owner)] = Running(
                owner, [], spot=spot, was_ready=True, is_stopping=owner in self.stopping
            )
        return state


class _ClusterRecordV1(_StrictRecord):
    format: Literal["tpuplan/state/v1"]
    server: str
    context: str
    slices: dict[str, SliceRecord]
    lineage: _LineageV1
    settled: dict[str, str]

    def state(self, name: str) -> ClusterState:
        for record in self.slices.values():
            record.was_ready = record.phase == Phase.ACTIVE
        return ClusterState(
            name, self.server, self.context, self.slices, self.lineage.state(), self.settled
        )


_LATER = ConfigDict(defer_build=True)  # most commands read no state
_PODS: TypeAdapter[_PodRecordV2 | _PodRecordV1] = TypeAdapter(
    Annotated[_PodRecordV2 | _PodRecordV1, Field(discriminator="format")], config=_LATER
)
_CLUSTERS: TypeAdapter[_ClusterRecordV2 | _ClusterRecordV1] = TypeAdapter(
    Annotated[_ClusterRecordV2 | _ClusterRecordV1, Field(discriminator="format")], config=_LATER
)


class StoredPod(NamedTuple):
    """What the other pods need to know of a record. It is shared, and must not be changed."""

    name: str
    pod: str | None
    devices: dict[str, tuple[str | None, str | None]]  # each with its switch, and its identity
    lineage: Lineage
    placed_by: dict[str, str | None]  # by the folded name of a slice
    data: bytes

    def whole(self) -> PodState:
        return _PODS.validate_json(self.data).state(self.name)


_last_read: dict[str, StoredPod] = {}  # a `sync` that repeats finds most of them as they were


def read_pods(folder: Path) -> list[StoredPod]:
    """Oldest first."""
    global _last_read
    found = _read_all(folder / "pods", _stored_pod)
    _last_read = {its.name: its for its in found}
    return found


def read_clusters(folder: Path) -> list[ClusterState]:
    return _read_all(
        folder / "clusters", lambda name, data: _CLUSTERS.validate_json(data).state(name)
    )


def _stored_pod(name: str, data: bytes) -> StoredPod:
    if (known := _last_read.get(name)) and known.data == data:
        return known
    state = _PODS.validate_json(data).state(name)
    devices = {device: (its.name, its.identity) for device, its in state.switches.items()}
    placed_by = {key: running.placed_by for key, running in state.slices.items()}
    return StoredPod(name, state.pod, devices, state.lineage, placed_by, data)


def pod_text(state: PodState) -> str:
    data = {
        "format": _FORMAT,
        "pod": state.pod,
        "lineage": vars(state.lineage),
        "settled": state.settled,
        "holds_retries": state.holds_retries,
        "slices": [vars(running) for _, running in sorted(state.slices.items())],
        "switches": {device: _switch_data(its) for device, its in sorted(state.switches.items())},
    }
    return json.dumps(data) + "\n"


def cluster_text(state: ClusterState) -> str:
    data = {key: value for key, value in asdict(state).items() if key != "name"}
    return json.dumps({"format": _FORMAT} | data) + "\n"


def _switch_data(state: SwitchState) -> dict[str, Any]:
    circuits = sorted(state.circuits.items())
    rare: dict[str, list[Any]] = {
        "freed": [pair for pair, owned in circuits if owned.is_freed],
        "retried": [(*pair, o.retries, o.retried_at) for pair, o in circuits if o.retries],
        "foreign": sorted(state.foreign),
        "doubted": sorted(state.doubted),
    }
    return {
        "name": state.name,
        "identity": state.identity,
        "circuits": [(*pair, owned.slice, owned.light, owned.key) for pair, owned in circuits],
    } | {key: value for key, value in rare.items() if value}


def _read_all(folder: Path, read: Callable[[str, bytes], Record]) -> list[Record]:
    path, found = folder, []
    try:
        paths = [p for p in folder.iterdir() if p.suffix == ".json"] if folder.exists() else []
        for path in sorted(paths, key=lambda path: (path.lstat().st_mtime, path)):
            found.append(read(path.stem, path.read_bytes()))
    except OSError as error:
        raise _damaged(path, f"cannot be read ({error.strerror})") from None
    except ValueError:
        raise _damaged(path, "is damaged, or of a newer tpuplan") from None
    return found


def _damaged(path: Path, fault: str) -> TpuplanError:
    message = (
        f"this part of the state {fault}; restore it. If you delete it, `apply` rebuilds it from "
        "the history where it can, and otherwise asks for --take-over"
    )
    return refusal("damaged-state", message, path)
