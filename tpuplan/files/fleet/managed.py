"""What an import records of a managed pod, to and from the fleet file."""

from typing import Any

from tpuplan.files.fleet.spec import PartitionsSpec, ReportedSpec
from tpuplan.model.manager import Manager, Reported
from tpuplan.model.partitions import SHAPES, Partitions
from tpuplan.text.bad_value import BadValue


def read_partitions(spec: PartitionsSpec) -> Partitions:
    lines = spec.halves, spec.quarters, spec.eighths, spec.hosts, spec.nodes
    *levels, nodes = (tuple((line or "").split()) for line in lines)
    ids = [name for level in levels for name in level]
    if [*map(len, levels), len(nodes)] != [2, 4, 8, 16, 16] or len(set(ids)) < len(ids):
        message = "`partitions` has 2, 4, 8 and 16 distinct ids, and 16 nodes; import it again"
        raise BadValue("bad-value", message)
    return Partitions(tuple(levels), nodes)


def partitions_data(partitions: Partitions) -> dict[str, str]:
    lines = (*partitions.levels, partitions.nodes)
    return {key: " ".join(line) for key, line in zip((*SHAPES, "nodes"), lines, strict=True)}


def read_reported(spec: ReportedSpec, manager: Manager) -> Reported:
    phase, partitions = manager.phase_of(spec.state), tuple(spec.partitions)
    terms = spec.shape, spec.owner, spec.slice
    return Reported(
        spec.name,
        spec.uid,
        partitions,
        spec.state,
        phase,
        *terms,
        message=spec.message,
        scheduler=spec.scheduler,
    )


def reported_data(report: Reported) -> dict[str, Any]:
    keys = "name", "state", "message", "shape", "owner", "scheduler", "slice", "uid"
    data = {key: getattr(report, key) for key in keys if getattr(report, key)}
    return data | {"partitions": list(report.partitions)}
