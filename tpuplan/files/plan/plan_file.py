"""plan.yaml, read and written."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from tpuplan.fabric.digests import seal_of
from tpuplan.files.plan.entries import (
    MEND,
    present,
    read_fibre,
    read_slice,
    read_unplaced,
    slice_data,
    unplaced_data,
)
from tpuplan.files.plan.plan_spec import PlanSpec, PodRecordSpec
from tpuplan.files.plan.sources import read_sources, sources_data
from tpuplan.model.maintenance import address_text
from tpuplan.model.plan import Plan, PodRecord, Slice, SolverReport, Unplaced, is_whole_gang
from tpuplan.model.sources import Sources
from tpuplan.reading.document import Document, Seen
from tpuplan.reading.yaml_tree import KeyPath
from tpuplan.text.names import fold
from tpuplan.text.times import moment_text


def plan_data(plan: Plan) -> dict[str, Any]:
    """The keys and values of plan.yaml. The seal covers them all, so a new key must be optional."""
    body = {
        **present({"rehearsal": plan.rehearsal or None}),
        **present({"time": None if plan.time is None else moment_text(plan.time)}),
        "slices": [slice_data(placed) for placed in plan.slices],
        "unplaced": [unplaced_data(unplaced) for unplaced in plan.unplaced],
        **present(
            {
                "still_unplaced": [unplaced_data(entry) for entry in plan.still_unplaced],
                "finished": [unplaced_data(entry) for entry in plan.finished],
                "servicing": [
                    {"pod": pod, "cube": cube, "since": moment_text(since)}
                    for (pod, cube), since in plan.servicing
                ],
                "switches_out": list(map(address_text, plan.switches_out)),
                "lingering": list(plan.lingering),
                "sources": sources_data(plan.sources.files),
            }
        ),
        "pods": [_pod_data(record) for record in plan.pods],
        "solver": present(asdict(plan.solver)),
    }
    seal = seal_of(body | {"digest": plan.digest})
    return {"format": "tpuplan/plan/v1", "digest": plan.digest, "seal": seal} | body


def _pod_data(record: PodRecord) -> dict[str, Any]:
    return present(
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
                names.is_new(fold(entry.name), path, f"slice {entry.name} is listed twice", MEND)
                slices[path] = read_slice(entry)
    for index, record in enumerate(spec.pods):
        with document.checking("pods", index):
            if not document.has_fault_in(("pods", index)):
                pods.append(_pod_record(record))
    unplaced, still, finished = (
        tuple(_waiting(document, spec, key)) for key in ("unplaced", "still_unplaced", "finished")
    )
    if not document.problems:
        _check_gangs(document, slices)
        _check_overlaps(document, slices)
    document.raise_errors()
    solver = SolverReport(spec.solver.status.value, **spec.solver.model_dump(exclude={"status"}))
    return Plan(
        tuple(slices.values()),
        {},
        tuple(pods),
        unplaced,
        solver,
        spec.digest,
        still,
        tuple(spec.lingering),
        spec.rehearsal,
        finished,
        tuple(((entry.pod, entry.cube), entry.since) for entry in spec.servicing),
        tuple(
            (pod, switch) for pod, _, switch in (text.partition("/") for text in spec.switches_out)
        ),
        spec.time,
        sources=Sources(read_sources(spec.sources), os.path.realpath(document.path.parent)),
        seal=spec.seal,
    )


def _waiting(document: Document, spec: PlanSpec, key: str) -> Iterator[Unplaced]:
    for index, entry in enumerate(getattr(spec, key)):
        with document.checking(key, index):
            if not document.has_fault_in((key, index)):
                yield read_unplaced(entry)


def _pod_record(spec: PodRecordSpec) -> PodRecord:
    return PodRecord(
        spec.name,
        spec.generation.name,
        spec.link_gb_per_s,
        spec.digest,
        spec.managed,
        tuple((entry.cube, entry.port) for entry in spec.ports),
        tuple((read_fibre(patch.link), patch.port) for patch in spec.patches),
    )


def _check_gangs(document: Document, slices: dict[KeyPath, Slice]) -> None:
    gangs = defaultdict(list)
    for path, placed in slices.items():
        gangs[fold(placed.request.name)].append((path, placed))
    for members in gangs.values():
        path, first = members[0]
        if not is_whole_gang([placed for _, placed in members]):
            message = f"gang {first.request.name} does not have its {first.request.least} members"
            document.report(path, "bad-gang", f"{message}; {MEND}")


def _check_overlaps(document: Document, slices: dict[KeyPath, Slice]) -> None:
    taken: defaultdict[tuple[str, str], int] = defaultdict(int)
    for path, placed in slices.items():
        for cube in placed.held:
            # How partitions nest is in the fleet, and so is left to the proof.
            key = fold(placed.pod), placed.partition or fold(cube)
            if taken[key] & placed.mask:
                message = (
                    f"slice {placed.name} has chips of {placed.pod}/{cube} that are given twice"
                )
                document.report((*path, "cubes"), "chip-twice", f"{message}; {MEND}")
            taken[key] |= placed.mask
