"""Requests for the Slices that a cluster already has."""

from collections.abc import Iterator, Sequence

from tpuplan.model.fleet import Pod
from tpuplan.model.manager import Phase, Reported
from tpuplan.model.request import Request
from tpuplan.model.shape_names import parse_shape
from tpuplan.results.adoption import Unexplained
from tpuplan.text.bad_value import BadValue
from tpuplan.topology.wiring import settle_wiring


def adopt_slices(
    pods: Sequence[Pod], reports: Sequence[Reported]
) -> Iterator[Request | Unexplained]:
    for report in sorted(reports, key=lambda report: report.name):
        pod = next((pod for pod in pods if any(map(pod.partition, report.partitions))), pods[0])
        try:
            yield _request(pod, report)
        except BadValue as error:
            yield Unexplained(pod.name, f"Slice {report.name} {error}", report.partitions)


def _request(pod: Pod, report: Reported) -> Request:
    places = list(filter(None, map(pod.partition, report.partitions)))
    if report.owner not in (None, pod.owner):
        raise BadValue("conflict", f"belongs to {report.owner}")
    if report.scheduler and not report.owner:
        raise BadValue("conflict", f"is {report.scheduler}'s, and is left to it")
    if report.phase is Phase.LEAVING:
        raise BadValue("conflict", "is being taken down")
    if not places or len(places) < len(report.partitions):
        raise BadValue("unknown-part", f"is on partitions that {pod.name} lacks; import again")
    shape = parse_shape(report.shape).shape
    if sum(mask.bit_count() for _, mask in places) != shape.chips or len(places) != shape.cubes:
        raise BadValue("bad-slice", f"is {report.shape}, which its partitions do not make up")
    return Request(
        report.name,
        shape,
        settle_wiring(shape, None),
        pods=(pod.name,),
        cubes=tuple(cube for cube, _ in places),
        partition=None if shape.is_whole_cubes else report.partitions[0],
        resource_name=report.name,
    )
