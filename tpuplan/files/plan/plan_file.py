"""plan.yaml, read and written."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from tpuplan.fabric.digests import seal_of
from tpuplan.files.plan.plan_spec import PlanSpec, PodRecordSpec, RecordedTermsSpec, SliceSpec
from tpuplan.files.reading.document import Document, Seen
from tpuplan.files.reading.yaml_tree import KeyPath
from tpuplan.files.requests.reader import checked_origin
from tpuplan.files.writing import yaml_out
from tpuplan.model.address import parse_fibre
from tpuplan.model.fleet import Fibre
from tpuplan.model.plan import Plan, PodRecord, Slice, SolverReport, Unplaced
from tpuplan.model.request import Request, wiring_of
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold, parse_name
from tpuplan.text.words import counted
from tpuplan.topology.kinds import recorded_topology

_MEND = "restore plan.yaml from version control"


def plan_data(plan: Plan) -> dict[str, Any]:
    """The keys and values of plan.yaml. The seal covers them all, so a new key must be optional."""
    body = {
        "slices": [_slice_data(placed) for placed in plan.slices],
        "unplaced": [asdict(unplaced) for unplaced in plan.unplaced],
        **_present({"still_unplaced": [asdict(unplaced) for unplaced in plan.still_unplaced]}),
        **_present({"lingering": list(plan.lingering)}),
        "pods": [_pod_data(record) for record in plan.pods],
        "solver": _present(asdict(plan.solver)),
    }
    seal = seal_of(body | {"digest": plan.digest})
    return {"format": "tpuplan/plan/v1", "digest": plan.digest, "seal": seal} | body


def plan_text(plan: Plan) -> str:
    return "".join(yaml_out.block(plan_data(plan)))


def _present(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if value is not None and value != []}


def _slice_data(placed: Slice) -> dict[str, Any]:
    request = placed.request
    terms = {
        "priority": request.priority,
        "resilient": None if request.resilient else False,
        "count": request.count if request.count > 1 else None,
        "generation": request.generation,
        "pods": list(request.pods),
        "cubes": list(request.cubes),
        "origin": list(request.origin or ()),
        "ad_hoc": request.ad_hoc or None,
    }
    return _present(
        {
            "name": placed.name,
            "pod": placed.pod,
            "shape": str(placed.shape),
            "wiring": placed.wiring.value,
            **(placed.topology.recorded if placed.shape.is_whole_cubes else {}),
            "cubes": list(placed.cubes),
            "origin": list(placed.origin or ()),
            "state": placed.state.value,
            "left_out": [str(fibre) for fibre in placed.left_out],
            "request": _present(terms),
        }
    )


def _pod_data(record: PodRecord) -> dict[str, Any]:
    return _present(
        {
            "name": record.name,
            "generation": record.generation,
            "link_gb_per_s": float(record.link_gb_per_s),
            "managed": record.managed,
            "digest": record.digest,
            "ports": [{"cube": cube, "port": port} for cube, port in record.ports],
            "patches": [{"link": str(fibre), "port": port} for fibre, port in record.patches],
        }
    )


def read_plan(document: Document) -> Plan:
    """The plan, without its programs. Raises if the document has any error."""
    spec = document.parse(PlanSpec)
    names = Seen(document, "duplicate-name")
    slices: dict[KeyPath, Slice] = {}
    pods = []
    for index, entry in enumerate(spec.slices or ()):
        path = ("slices", index)
        with document.checking(*path):
            if not document.has_fault_in(path):
                names.is_new(fold(entry.name), path, f"slice {entry.name} is listed twice", _MEND)
                slices[path] = _slice(entry)
    for index, record in enumerate(spec.pods):
        with document.checking("pods", index):
            if not document.has_fault_in(("pods", index)):
                pods.append(_pod_record(record))
    if not document.problems:
        _check_gangs(document, slices)
        _check_overlaps(document, slices)
    document.raise_errors()
    solver = SolverReport(spec.solver.status.value, **spec.solver.model_dump(exclude={"status"}))
    unplaced, still = (
        tuple(Unplaced(entry.name, entry.reason) for entry in entries)
        for entries in (spec.unplaced, spec.still_unplaced)
    )
    return Plan(
        tuple(slices.values()),
        {},
        tuple(pods),
        unplaced,
        solver,
        spec.digest,
        still,
        tuple(spec.lingering),
        seal=spec.seal,
    )


def _slice(spec: SliceSpec) -> Slice:
    shape, wiring = spec.shape.shape, wiring_of(spec.shape, spec.wiring)
    terms = spec.request or RecordedTermsSpec.model_validate({})
    request = Request(
        spec.name.split("/")[0],
        shape,
        wiring,
        terms.priority,
        terms.resilient,
        terms.count,
        terms.generation.name if terms.generation else None,
        tuple(terms.pods or ()),
        tuple(terms.cubes or ()),
        checked_origin(shape, terms.origin),
        terms.ad_hoc,
    )
    try:
        topology = recorded_topology(shape, wiring, spec.offsets)
        if len(spec.cubes) != shape.cubes:
            count = counted(len(spec.cubes), "cube")
            raise BadValue("bad-slice", f"lists {count}, and {shape} takes {shape.cubes}")
        if not shape.is_whole_cubes and spec.cubes[0] and spec.origin is None:
            raise BadValue("bad-slice", "has no `origin`")
    except BadValue as fault:
        raise BadValue(fault.code, f"slice {spec.name} {fault}; {_MEND}") from None
    origin, left_out = checked_origin(shape, spec.origin), tuple(map(_fibre, spec.left_out))
    return Slice(
        spec.name, spec.pod, tuple(spec.cubes), request, topology, origin, spec.state, left_out
    )


def _fibre(text: str) -> Fibre:
    cube, _, link = text.partition("/")
    return parse_fibre(parse_name(cube), link)


def _pod_record(spec: PodRecordSpec) -> PodRecord:
    return PodRecord(
        spec.name,
        spec.generation.name,
        spec.link_gb_per_s,
        spec.digest,
        spec.managed,
        tuple((entry.cube, entry.port) for entry in spec.ports),
        tuple((_fibre(patch.link), patch.port) for patch in spec.patches),
    )


def _check_gangs(document: Document, slices: dict[KeyPath, Slice]) -> None:
    gangs = defaultdict(list)
    for path, placed in slices.items():
        gangs[fold(placed.request.name)].append((path, placed))
    for members in gangs.values():
        path, first = members[0]
        if {fold(placed.name) for _, placed in members} != set(map(fold, first.request.members)):
            message = f"gang {first.request.name} does not have its {first.request.count} members"
            document.report(path, "bad-gang", f"{message}; {_MEND}")


def _check_overlaps(document: Document, slices: dict[KeyPath, Slice]) -> None:
    taken: defaultdict[tuple[str, str], int] = defaultdict(int)
    for path, placed in slices.items():
        for cube in placed.held:
            key = fold(placed.pod), fold(cube)
            if taken[key] & placed.mask:
                message = (
                    f"slice {placed.name} has chips of {placed.pod}/{cube} that are given twice"
                )
                document.report((*path, "cubes"), "chip-twice", f"{message}; {_MEND}")
            taken[key] |= placed.mask
