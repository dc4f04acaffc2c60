"""What is worth saying of requests and slices that are in order."""

from collections.abc import Iterator, Sequence

from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.results.allocation import Note


def spelling_notes(requests: Sequence[Request]) -> Iterator[Note]:
    for written, shape in sorted({(r.written_as, r.shape) for r in requests if r.written_as}):
        yield Note("shape", f"{written} is taken as {shape}")


def wiring_notes(fleet: Fleet, slices: Sequence[Slice]) -> Iterator[Note]:
    for placed in slices:
        pod, topology = fleet.pod(placed.pod), placed.topology
        if topology.needs_routing_support:
            message = (
                f"{placed.name} has the {topology.offsets_key} {topology.offsets}, "
                "which is not a standard one and needs routing support"
            )
            yield Note("nonstandard-twist", message, placed.name)
        elif not topology.is_plain and pod and pod.generation.twist_offered is None:
            message = f"{placed.name} is twisted, which is not documented for {pod.generation.name}"
            yield Note("undocumented-twist", message, placed.name)
