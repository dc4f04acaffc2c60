"""A requests file, checked for meaning and turned into `Request`s."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from tpuplan.files.requests.spec import RequestSpec, RequestsSpec, TermsSpec
from tpuplan.model import limits
from tpuplan.model.address import find_pod
from tpuplan.model.fleet import Fleet
from tpuplan.model.pins import pinned_cubes
from tpuplan.model.request import Request, check_min_count, generation_of, spelling_of, wiring_of
from tpuplan.reading.document import Document, Seen
from tpuplan.reading.yaml_tree import KeyPath
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold
from tpuplan.text.words import counted
from tpuplan.topology.cube import Point
from tpuplan.topology.factory import recorded_topology, stated_wiring
from tpuplan.topology.shape import Shape
from tpuplan.topology.wiring import Wiring


def read_requests(document: Document) -> dict[KeyPath, Request]:
    """The sound requests, by their paths. The document holds the problems."""
    names = Seen(document, "duplicate-name")
    requests: dict[KeyPath, Request] = {}
    total = 0
    specs = document.parse(RequestsSpec).slices
    if "slices" not in document.tree.data and not document.faulty:
        # With --prune, a file cut off after its first line would free every slice.
        document.report((), "missing-key", "`slices` is missing; for none, write `slices: []`")
    for index, spec in enumerate(specs):
        path = ("slices", index)
        if spec.name:
            cause = f"the slice name `{spec.name}` is already used"
            names.is_new(fold(spec.name), (*path, "name"), cause, "rename one, or use `count`")
        total += spec.count
        if total > limits.SLICES:
            message = f"the requests are over the limit of {limits.SLICES:,} slices; split them"
            raise document.fatal(*document.tree.locate(path), "limit", message)
        before = len(document.problems)
        request = _request(document, spec, path) if spec.shape else None
        if request and len(document.problems) == before and not document.has_fault_in(path):
            requests[path] = request
    return requests


def _request(document: Document, spec: RequestSpec, path: KeyPath) -> Request | None:
    shape, wiring, generation, origin = spec.shape.shape, None, None, None
    with document.checking(*path, "wiring" if spec.wiring else "shape"):
        wiring = wiring_of(spec.shape, spec.wiring)
    if wiring and spec.offsets:
        try:
            wiring = stated_wiring(shape, spec.wiring or spec.shape.wiring, spec.offsets)
            recorded_topology(shape, wiring, spec.offsets)
        except BadValue as error:
            document.report((*path, min(spec.offsets)), "bad-twist", f"{spec.name} {error}")
            return None
    with document.checking(*path, "generation"):
        generation = generation_of(spec.shape, spec.generation.name if spec.generation else None)
    with document.checking(*path, "cubes"):
        _check_pins(spec, shape)
    with document.checking(*path, "origin"):
        if spec.origin and not spec.cubes:
            raise BadValue("bad-pin", "`origin` needs `cubes`; name the cube, or drop `origin`")
        origin = checked_origin(shape, spec.origin)
    for key in ("partition", "resource_name"):
        if getattr(spec, key):
            with document.checking(*path, key):
                _check_managed_pin(spec, key)
    with document.checking(*path, "min_count"):
        check_min_count(spec.count, spec.min_count)
    if wiring is None:
        return None
    request = request_with(spec.name, shape, wiring, spec, origin)
    spelling = spelling_of(spec.shape)
    if generation or spec.pods or spelling:
        pods = tuple(sorted(spec.pods or ()))
        return replace(request, generation=generation, pods=pods, written_as=spelling)
    return request


def request_with(
    name: str, shape: Shape, wiring: Wiring, terms: TermsSpec, origin: Point | None
) -> Request:
    return Request(
        name,
        shape,
        wiring,
        terms.priority,
        terms.resilient,
        terms.count,
        terms.generation.name if terms.generation else None,
        tuple(terms.pods or ()),
        tuple(terms.cubes or ()),
        origin,
        min_count=terms.min_count,
        zone=terms.zone,
        reservation=terms.reservation or None,
        owner=terms.owner or None,
        protected=bool(terms.protected),
        lifts_protection=terms.protected is False,
        topology=recorded_topology(shape, wiring, terms.offsets) if terms.offsets else None,
        partition=terms.partition or None,
        resource_name=fold(terms.resource_name or "") or None,
        duration=terms.duration,
        hold=terms.hold,
    )


def _check_pins(spec: RequestSpec, shape: Shape) -> None:
    needed = shape.cubes * spec.count
    least = shape.cubes * min(spec.min_count or spec.count, spec.count)
    if spec.cubes and len(spec.cubes) not in range(least, needed + 1, shape.cubes):
        raise BadValue(
            "bad-pin",
            f"this request takes {counted(needed, 'cube')} and `cubes` lists {len(spec.cubes)}; "
            "list them all, in grid order",
        )
    if spec.cubes and shape.is_whole_cubes and len(set(map(fold, spec.cubes))) < len(spec.cubes):
        raise BadValue("bad-pin", "`cubes` lists a cube twice; list each once")


def _check_managed_pin(spec: RequestSpec, key: str) -> None:
    if not spec.cubes or spec.count > 1:
        raise BadValue("bad-pin", f"`{key}` is for one slice that names its `cubes`; drop it")
    if key == "partition" and (spec.origin or spec.shape.shape.is_whole_cubes):
        raise BadValue("bad-pin", "only a sub-cube slice with no `origin` has a `partition`")


def checked_origin(shape: Shape, origin: list[int] | None) -> Point | None:
    if origin is None:
        return None
    if shape.is_whole_cubes:
        raise BadValue("bad-origin", "only a sub-cube slice has an `origin`; drop it")
    if any(start % length for start, length in zip(origin, shape, strict=True)):
        message = f"a {shape} block cannot start at {origin}; use multiples of its axes"
        raise BadValue("bad-origin", message)
    return origin[0], origin[1], origin[2]


def check_references(
    document: Document,
    requests: Mapping[KeyPath, Request],
    fleet: Fleet,
    running: Collection[str] = (),
) -> None:
    for path, request in requests.items():
        before = len(document.problems)
        for pod in request.pods:
            with document.checking(*path, "pods"):
                find_pod(fleet, pod)
        # Pinned cubes are only where a slice starts; they may have left the fleet since.
        if len(document.problems) == before and fold(request.name) not in running:
            with document.checking(*path, "cubes"):
                pinned_cubes(fleet, request)
