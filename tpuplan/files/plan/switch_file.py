"""A switch's program, read and written."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field, WithJsonSchema

from tpuplan.model.address import parse_switch
from tpuplan.model.circuit import Circuit, Table
from tpuplan.model.problem import Problem
from tpuplan.reading.document import Document, Seen, open_document
from tpuplan.reading.fields import Name, Port, SliceName, Spec, Text, format_field, from_text
from tpuplan.reading.yaml_tree import KeyPath
from tpuplan.text import yaml_out

SwitchName = Annotated[
    str, from_text(parse_switch), WithJsonSchema({"type": "string", "pattern": "^[xyz][0-3]{2}$"})
]


class CircuitSpec(Spec):
    """One circuit, which is one link between two chips."""

    north: Port = Field(description="The north port: a cube's + fibre.")
    south: Port = Field(description="The south port: a cube's - fibre.")
    slice: SliceName = Field(description="The slice that the link belongs to.")


class SwitchSpec(Spec):
    """The whole wanted table of one optical circuit switch."""

    format: Text = format_field("switch")
    pod: Name = Field(description="The switch's pod.")
    switch: SwitchName = Field(description="Its axis, then its face position, such as x12.")
    cross_connects: list[CircuitSpec] = Field([], description="Its circuits, by north port.")


class Program(NamedTuple):
    pod: str
    switch: str
    table: Table


def program_text(program: Program) -> str:
    return program_head(program.pod, program.switch) + program_body(program.table)


def program_head(pod: str, switch: str) -> str:
    return f"format: tpuplan/switch/v1\npod: {yaml_out.text(pod)}\nswitch: {switch}\n"


def program_body(table: Table) -> str:
    return f"cross_connects:{table_text(table, '  ')}"


@lru_cache(maxsize=16)
def table_text(table: Table, indent: str) -> str:
    """What follows the key of a list of circuits."""
    lines = [
        f"{indent}- {{north: {north}, south: {south}, slice: {yaml_out.text(name)}}}\n"
        for north, south, name in table
    ]
    return "\n" + "".join(lines) if table else " []\n"


def load_program(path: Path) -> tuple[Program | None, list[Problem]]:
    """A program and its problems. One that uses a port twice is still returned."""
    document = open_document(path, "switch")
    return read_program(document), document.problems


def read_program(document: Document) -> Program | None:
    spec = document.parse(SwitchSpec)
    table = read_table(document, spec.cross_connects, ("cross_connects",))
    return None if document.faulty else Program(spec.pod, spec.switch, table)


def read_table(document: Document, specs: Sequence[CircuitSpec], path: KeyPath) -> Table:
    ports = Seen(document, "port-twice")
    circuits = []
    for index, spec in enumerate(specs):
        for key, port in (("north", spec.north), ("south", spec.south)):
            if port:
                cause = f"{key} port {port} is already in a circuit"
                ports.is_new((key, port), (*path, index, key), cause, "a port carries one")
        if not document.has_fault_in((*path, index)):
            circuits.append(Circuit(spec.north, spec.south, spec.slice))
    return tuple(sorted(circuits))
