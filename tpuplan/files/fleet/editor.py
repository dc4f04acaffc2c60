"""A fleet file opened for edits, with each entry beside its place in the text."""

from pathlib import Path
from typing import Any

from tpuplan.files.fleet.reader import read_fleet
from tpuplan.files.fleet.spec import CubeSpec, FleetSpec, PodSpec
from tpuplan.files.writing.editing import Editable
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Problem, TpuplanError, errors_in
from tpuplan.reading.document import Document, open_document
from tpuplan.reading.encoding import decode, read_bytes

_EMPTY = "format: tpuplan/fleet/v1\n"


class FleetEditor:
    """With no path, or an empty file, it starts from a fleet with no pods."""

    def __init__(self, path: Path | None, *, must_exist: bool = False) -> None:
        saved = read_bytes(path) if path and (must_exist or path.is_file()) else b""
        self.line_end = "\r\n" if b"\r" in saved else "\n"
        self.document: Document | None = None
        self.fleet, self.spec = Fleet(()), None
        if path and (must_exist or saved.strip()):
            self.document = open_document(path, "fleet", decode(saved, path))
            self.fleet = read_fleet(self.document)
            self.document.raise_errors()
            self.spec = self.document.parse(FleetSpec)
        self.file = Editable(self.document.text if self.document else _EMPTY)
        self.pod_nodes = self.file.own_list(self.file.root, "pods")
        self.pods = list(zip(self.spec.pods if self.spec else (), self.pod_nodes, strict=True))
        self.is_edited, self.is_changed = self.document is None, False

    def result(self, blamed: Path) -> tuple[str, Fleet]:
        """The new text, and its fleet. A fault in it is put down to `blamed`."""
        if self.document and not self.is_edited:
            return self.document.text.replace("\n", self.line_end), self.fleet
        text = self.file.text()
        result = open_document(blamed, "fleet", text)
        fleet = read_fleet(result)
        if problems := errors_in(result.problems):
            prefix = "the fleet that this makes is not valid: "
            raise TpuplanError(
                Problem(p.code, prefix + p.message, str(blamed), 1, 1) for p in problems
            )
        self.is_changed = not self.document or text != self.document.text
        return text.replace("\n", self.line_end), fleet

    def read_again(self) -> None:
        """For edits that later ones build on. They may not add or remove an entry."""
        if self.document:
            self.spec = open_document(self.document.path, "fleet", self.file.text()).parse(
                FleetSpec
            )
            self.pods = list(zip(self.spec.pods if self.spec else (), self.pod_nodes, strict=True))

    def cube_nodes(self, spec: PodSpec, node: Any) -> Any:
        """A pod's cubes, to be edited. A count cannot hold a state, so it becomes a list."""
        if not isinstance(node[self.file.key(node, "cubes")], list):
            self._spell_out(spec, node)
        self.is_edited = True
        return self.file.own_list(node, "cubes")

    def failure_nodes(self) -> Any:
        self.is_edited = True
        return self.file.own_list(self.file.root, "failures")

    def remove_failures(self, indices: list[int]) -> None:
        nodes = self.failure_nodes()
        for index in sorted(indices, reverse=True):
            del nodes[index]

    def tidy_failures(self) -> None:
        if not self.failure_nodes():
            self.file.set(self.file.root, "failures", [])

    def _spell_out(self, spec: PodSpec, node: Any) -> None:
        self.file.set(node, "cubes", [])
        for cube in cubes_of(spec):
            self.file.own_list(node, "cubes").append({"name": cube.name, "port": cube.port})


def cubes_of(spec: PodSpec) -> list[CubeSpec]:
    if not isinstance(spec.cubes, int):
        return spec.cubes
    return [
        CubeSpec.model_validate({"name": f"c{n + 1}", "port": n + 1}) for n in range(spec.cubes)
    ]
