"""A slice and a waiting request as data. plan.yaml and the history share these forms."""

from dataclasses import replace
from typing import Any

from tpuplan.files.plan.plan_spec import RecordedTermsSpec, SliceSpec, UnplacedSpec
from tpuplan.files.requests.reader import checked_origin, request_with
from tpuplan.model.address import parse_fibre
from tpuplan.model.fleet import Fibre
from tpuplan.model.plan import LostCube, Slice, SliceState, Unplaced
from tpuplan.model.request import ClusterJob, Request, wiring_of
from tpuplan.model.shape_names import WrittenShape
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import parse_name
from tpuplan.text.times import length_text, moment_text
from tpuplan.text.words import counted
from tpuplan.topology.factory import recorded_topology
from tpuplan.topology.wiring import Wiring

MEND = "restore plan.yaml from version control"


def present(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if value is not None and value != []}


def slice_data(placed: Slice) -> dict[str, Any]:
    return present(
        {
            "name": placed.name,
            "pod": placed.pod,
            "shape": str(placed.shape),
            "wiring": placed.wiring.value,
            **(placed.topology.recorded if placed.shape.is_whole_cubes else {}),
            "cubes": list(placed.cubes),
            "origin": list(placed.origin or ()),
            "partition": placed.partition,
            "resource_name": placed.resource_name,
            "state": placed.state.value,
            "paused_for": placed.paused_for and placed.paused_for.value,
            "ends": None if placed.ends is None else moment_text(placed.ends),
            "left": placed.left and length_text(placed.left),
            "left_out": [str(fibre) for fibre in placed.left_out],
            "lost": [
                present(lost._asdict() | {"origin": list(lost.origin or ())})
                for lost in placed.lost
            ],
            "request": _terms_data(placed.request),
        }
    )


def unplaced_data(entry: Unplaced) -> dict[str, Any]:
    data: dict[str, Any] = {"name": entry.name, "reason": entry.reason}
    if request := entry.request:
        data |= {"shape": str(request.shape), "wiring": request.wiring.value}
        data["request"] = _terms_data(request)
    return data | present(
        {"turn": entry.turn or None, "left": entry.left and length_text(entry.left)}
    )


def _terms_data(request: Request) -> dict[str, Any]:
    job = request.workload
    return present(
        {
            "priority": request.priority,
            "resilient": None if request.resilient else False,
            "count": request.count if request.count > 1 else None,
            "min_count": request.min_count,
            "generation": request.generation,
            "pods": list(request.pods),
            "zone": request.zone,
            "reservation": request.reservation,
            "cubes": list(request.cubes),
            "origin": list(request.origin or ()),
            "partition": request.partition,
            "resource_name": request.resource_name,
            **(request.topology.recorded if request.topology else {}),
            "protected": request.protected or None,
            "duration": request.duration and length_text(request.duration),
            "hold": None if request.hold else False,
            "owner": request.owner,
            "ad_hoc": request.ad_hoc or None,
            "workload": job and present(vars(job) | {"owners": list(job.owners)}),
        }
    )


def read_slice(spec: SliceSpec) -> Slice:
    request = _request(spec.name, spec.shape, spec.wiring, spec.request)
    shape = request.shape
    try:
        topology = recorded_topology(shape, request.wiring, spec.offsets)
        if len(spec.cubes) != shape.cubes:
            count = counted(len(spec.cubes), "cube")
            raise BadValue("bad-slice", f"lists {count}, and {shape} takes {shape.cubes}")
        if not shape.is_whole_cubes and spec.cubes[0] and not (spec.origin or spec.partition):
            raise BadValue("bad-slice", "has no `origin`")
        if spec.partition and (spec.origin or shape.is_whole_cubes):
            raise BadValue("bad-slice", "has a `partition`, and an `origin` or whole cubes")
        if (spec.state is SliceState.PAUSED) != bool(spec.paused_for):
            raise BadValue("bad-slice", "must have `paused_for` if, and only if, it is paused")
        if any(lost.place >= shape.cubes or spec.cubes[lost.place] for lost in spec.lost):
            raise BadValue("bad-slice", "lists a lost cube at a place that is not empty")
    except BadValue as fault:
        raise BadValue(fault.code, f"slice {spec.name} {fault}; {MEND}") from None
    return Slice(
        spec.name,
        spec.pod,
        tuple(spec.cubes),
        request,
        topology,
        checked_origin(shape, spec.origin),
        spec.state,
        tuple(map(read_fibre, spec.left_out)),
        tuple(LostCube(e.place, e.cube, checked_origin(shape, e.origin)) for e in spec.lost),
        spec.partition,
        spec.resource_name,
        spec.ends,
        spec.left,
        spec.paused_for,
    )


def read_unplaced(spec: UnplacedSpec) -> Unplaced:
    request = _request(spec.name, spec.shape, spec.wiring, spec.request) if spec.shape else None
    return Unplaced(spec.name, spec.reason, request, spec.turn, spec.left)


def read_fibre(text: str) -> Fibre:
    cube, _, link = text.partition("/")
    return parse_fibre(parse_name(cube), link)


def _request(
    name: str, written: WrittenShape, wiring: Wiring | None, terms: RecordedTermsSpec | None
) -> Request:
    terms, shape = terms or RecordedTermsSpec.model_validate({}), written.shape
    origin = checked_origin(shape, terms.origin)
    request = request_with(name.split("/")[0], shape, wiring_of(written, wiring), terms, origin)
    if job := terms.workload:
        if len(job.owners) != request.count:
            raise BadValue("bad-gang", f"{name} needs an owner for each member; {MEND}")
        keys: dict[str, Any] = vars(job) | {"owners": tuple(job.owners)}
        return replace(request, ad_hoc=True, workload=ClusterJob(**keys))
    return replace(request, ad_hoc=True) if terms.ad_hoc else request
