"""Other tools' JSON: read at full speed, with places looked up only for a problem."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tpuplan.model import limits
from tpuplan.reading.encoding import position, read_text
from tpuplan.reading.source import Source
from tpuplan.reading.yaml_tree import KeyPath
from tpuplan.text.words import quoted

_SPACE = re.compile(r"[\s,:]*")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_DECODER = json.JSONDecoder()


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*[][{"])', text))  # a prompt may have a bracket too


def listed_items(source: Source, *keys: str) -> Iterator[tuple[int, Any]]:
    """The line and value of each item of a list too long to hold.

    It is the whole file, or the first list under one of the keys. Failing both, each line is one.
    """
    text = source.text
    opening = re.search(rf'\A\s*\[|"(?:{"|".join(keys)})"\s*:\s*\[', text)
    at, counted, line = opening.end() if opening else 0, 0, 1
    while text[(at := _skip(text, at)) : at + 1] != ("]" if opening else ""):
        line, counted = line + text.count("\n", counted, at), at
        with _refusing_bad_json(source):
            item, at = _DECODER.raw_decode(text, at)
        yield line, item


@contextmanager
def _refusing_bad_json(source: Source) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON ({error.msg}); was it cut short or edited?"
        raise source.fatal(error.lineno, error.colno, "syntax", message) from None
    except (RecursionError, ValueError):
        message = "the nesting, or a number, is beyond the limit; is it the right file?"
        raise source.fatal(1, 1, "limit", message) from None


def _skip(text: str, offset: int) -> int:
    found = _SPACE.match(text, offset)
    return found.end() if found else offset


class _RepeatedKey(Exception):
    pass


class JsonFile(Source):
    def __init__(self, path: Path, text: str | None = None) -> None:
        super().__init__(path, read_text(path) if text is None else text)
        self._children: dict[int, dict[str | int, int]] = {}
        if not self.text.strip():
            raise self.fatal(
                1, 1, "syntax", "the file is empty; did the command that wrote it fail?"
            )
        if self.text.count(",") + self.text.count("[") + self.text.count("{") > limits.JSON_VALUES:
            raise self.fatal(
                1,
                1,
                "limit",
                f"the file is over the limit of {limits.JSON_VALUES:,} values; split it",
            )
        try:
            with _refusing_bad_json(self):
                self.data: Any = json.loads(self.text, object_pairs_hook=_mapping)
        except _RepeatedKey as repeated:
            place = position(self.text, self._second_use(repeated.args[0]))
            raise self.fatal(
                *place, "duplicate-key", f"the key {quoted(repeated.args[0])} is repeated; keep one"
            ) from None

    def report(self, path: KeyPath, code: str, message: str) -> None:
        offset = len(self.text) - len(self.text.lstrip())
        for part in path:
            if offset not in self._children:
                self._children[offset] = dict(self._members(offset))
            if part not in self._children[offset]:
                break
            offset = self._children[offset][part]
        self.add(self.problem_at(*position(self.text, offset), code, message))

    def _members(self, offset: int) -> Iterator[tuple[str | int, int]]:
        """The key or index, and the offset, of each value in the mapping or list at an offset."""
        text, index = self.text, 0
        is_mapping = text[offset] == "{"
        at = _skip(text, offset + 1) if text[offset] in "{[" else None
        while at is not None and text[at] not in "]}":
            key: str | int = index
            if is_mapping:
                key, at = _DECODER.raw_decode(text, at)
                at = _skip(text, at)
            yield key, at
            at, index = _skip(text, _DECODER.raw_decode(text, at)[1]), index + 1

    def _second_use(self, key: str) -> int:
        seen: list[bool] = []
        for token in re.finditer(rf"[{{}}]|({_STRING.pattern})(\s*:)?", self.text):
            if token[0] in "{}":
                seen[-1:] = [*seen[-1:], False] if token[0] == "{" else []
            elif token[2] and json.loads(token[1]) == key:
                if seen[-1]:
                    return token.start()
                seen[-1] = True
        return 0


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise _RepeatedKey(key)
            seen.add(key)
    return mapping
