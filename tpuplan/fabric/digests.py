"""What a plan records so that a later change of cabling, or of a file, is noticed.

Digests cover meaning, not bytes: a file that was only reformatted keeps its digest.
"""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import sha256

from tpuplan.model.circuit import Changes, PodTables, Programs, Table, map_tables
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.plan import PodRecord, Slice, by_pod
from tpuplan.text.names import fold
from tpuplan.topology.cube import SWITCHES

_in_key_order = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def tables_digest(tables: PodTables) -> str:
    return _digest(list(map_tables(_table_digest, [tables.get(s, ()) for s in SWITCHES])))


def plan_digest(slices: Iterable[Slice], pods: Iterable[PodRecord]) -> str:
    placements = sorted(
        [fold(s.name), fold(s.pod), s.shape, s.wiring, s.topology.offsets, s.origin, s.state]
        + [fold(cube or "") for cube in s.cubes]
        + [f"{key}={value}" for key in ("partition", "resource_name") if (value := getattr(s, key))]
        for s in slices
    )
    return _digest([placements, sorted((fold(pod.name), pod.digest) for pod in pods)])


def spot_digest(placed: Slice) -> str:
    """Of where a slice is, and how it is wired."""
    return _digest(
        [[fold(cube or "") for cube in placed.cubes], placed.shape, placed.topology.offsets]
    )


def seal_of(data: object) -> str:
    """A digest of a file's content, in which the order of a list of entries does not count."""

    def in_order(value: object) -> object:
        if isinstance(value, dict):
            return {key: in_order(item) for key, item in value.items()}
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return sorted(map(_in_key_order, value))
        return value

    return _digest(in_order(data))


def changes_seal(changes: Changes) -> str:
    removed = map_tables(_table_digest, (change.remove for change in changes.switches))
    added = map_tables(_table_digest, (change.add for change in changes.switches))
    switches = sorted(
        (fold(change.pod), change.switch, remove, add)
        for change, remove, add in zip(changes.switches, removed, added, strict=True)
    )
    return _digest([changes.start, changes.to, sorted(map(fold, changes.stopped)), switches])


def pod_records(fleet: Fleet, slices: Sequence[Slice], programs: Programs) -> tuple[PodRecord, ...]:
    in_pod = by_pod(slices)
    return tuple(_record(pod, in_pod[pod.name], programs.get(pod.name, {})) for pod in fleet.pods)


def _record(pod: Pod, slices: Sequence[Slice], tables: PodTables) -> PodRecord:
    used = {cube for placed in slices for cube in placed.held}
    return PodRecord(
        pod.name,
        pod.generation.name,
        pod.generation.link_gb_per_s,
        tables_digest(tables),
        pod.managed,
        tuple((cube.name, cube.port) for cube in pod.cubes if cube.port and cube.name in used),
        tuple((fibre, port) for fibre, port in pod.patches if fibre.cube in used),
    )


@lru_cache(maxsize=1024)  # the tables of 256 pods, which a run reads, wires and proves
def _table_digest(table: Table) -> str:
    return _digest(sorted((north, south, fold(name)) for north, south, name in table))


def _digest(value: object) -> str:
    return "sha256:" + sha256(json.dumps(value).encode()).hexdigest()[:32]
