"""One of tpuplan's files: its kind, its checked content, and every problem with its place."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from tpuplan.model import limits
from tpuplan.model.problem import Problem, Severity, TpuplanError
from tpuplan.reading.encoding import read_text
from tpuplan.reading.field_errors import explain
from tpuplan.reading.fields import SALVAGE, FaultCount, Spec, TooManyFaults
from tpuplan.reading.kinds import KINDS
from tpuplan.reading.source import Source
from tpuplan.reading.yaml_tree import KeyPath, parse_tree
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import closest, quoted

SpecT = TypeVar("SpecT", bound=Spec)


class Document(Source):
    def __init__(self, path: Path, text: str | None = None) -> None:
        super().__init__(path, read_text(path) if text is None else text)
        self.tree = parse_tree(self)
        self.faulty: set[KeyPath] = set()
        self._faulty_parents: set[KeyPath] = set()

    def kind(self, expected: str | None = None) -> str:
        """What the `format` line says that this file is."""
        data = self.tree.data if isinstance(self.tree.data, dict) else {}
        stated = data.get("format")
        if not isinstance(stated, str):
            mend = f"start it with `format: tpuplan/{expected or self.likely_kind() or 'fleet'}/v1`"
            cause = "has no `format`" if self.tree.data else "is empty"
            raise self._refusal("missing-format", f"the file {cause}; {mend}")
        match = re.fullmatch(
            r"tpuplan/([a-z]+)/v([1-9][0-9]{0,8})", re.sub(r"\s", "", stated.lower())
        )
        if not match or match[1] not in KINDS:
            likely = closest(stated, [f"tpuplan/{kind}/v1" for kind in KINDS])
            likely = likely or f"tpuplan/{expected or self.likely_kind() or 'fleet'}/v1"
            raise self._refusal(
                "unknown-format", f"unknown format {quoted(stated)}; did you mean `{likely}`?"
            )
        if match[2] != "1":
            message = f"{stated} is a newer version than this tpuplan reads (v1); upgrade tpuplan"
            raise self._refusal("newer-format", message)
        if expected and match[1] != expected:
            message = (
                f"this is a {match[1]} file, and a {expected} file belongs here; "
                "check the order of the arguments"
            )
            raise self._refusal("wrong-format", message)
        return match[1]

    def likely_kind(self) -> str | None:
        data = self.tree.data if isinstance(self.tree.data, dict) else {}
        kinds = [kind for kind, keys in KINDS.items() if keys & data.keys()]
        return kinds[-1] if kinds else None

    def parse(self, model: type[SpecT]) -> SpecT:
        """The content. If its shape is faulty, that is reported, and what is sound is returned."""
        try:
            return model.model_validate(self.tree.data, context=FaultCount())
        except TooManyFaults:
            message = f"the file has over {limits.PROBLEMS_A_FILE:,} faults; is it the right file?"
            raise self._refusal("limit", message) from None
        except ValidationError as error:
            for path, is_key, code, message in explain(model, error):
                self.faulty.add(path)
                self._faulty_parents.update(path[:depth] for depth in range(len(path) + 1))
                if message:
                    self.add(self.problem_at(*self.tree.locate(path, key=is_key), code, message))
        return model.model_validate(self.tree.data, context=SALVAGE)

    def problem(
        self, path: KeyPath, code: str, message: str, severity: Severity = "error"
    ) -> Problem:
        return self.problem_at(*self.tree.locate(path), code, message, severity)

    def report(self, path: KeyPath, code: str, message: str, severity: Severity = "error") -> None:
        """Note a fault of meaning, unless the value is already known to be unreadable."""
        if not any(path[:depth] in self.faulty for depth in range(len(path) + 1)):
            self.add(self.problem(path, code, message, severity))

    @contextmanager
    def checking(self, *path: str | int) -> Iterator[None]:
        """Report a `BadValue` raised in the block at this path, and carry on after the block."""
        try:
            yield
        except BadValue as error:
            self.report(path, error.code, str(error))

    def has_fault_in(self, path: KeyPath) -> bool:
        return path in self._faulty_parents

    def _refusal(self, code: str, message: str) -> TpuplanError:
        return self.fatal(*self.tree.locate(("format",)), code, message)


class Seen:
    """Things that may stand only once in a document. A repeat is reported with the first's line."""

    def __init__(self, document: Document, code: str, severity: Severity = "error") -> None:
        self.document = document
        self.code = code
        self.severity = severity
        self.first: dict[object, KeyPath] = {}

    def is_new(self, key: object, path: KeyPath, cause: str, mend: str) -> bool:
        if key not in self.first:
            self.first[key] = path
            return True
        line = self.document.tree.locate(self.first[key])[0]
        self.document.report(path, self.code, f"{cause} (line {line}); {mend}", self.severity)
        return False


def open_document(path: Path, kind: str, text: str | None = None) -> Document:
    document = Document(path, text)
    document.kind(kind)
    return document
