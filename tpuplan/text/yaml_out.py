"""YAML in one fixed form, quick to write, and read alike by every parser."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache

_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9_./+-]*|[1-9][0-9]*x[0-9]+x[0-9]+")
_WIDTH = 100
_LISTS = list, tuple
_MAPPINGS = dict, Mapping  # the abstract class is slow to ask
_GAP = re.compile(r"(?<=[^ \\]) (?=[^ ])")
_RESERVED = re.compile(r"y|n|yes|no|on|off|true|false|null|e[-+]?[0-9]+", re.IGNORECASE)


@lru_cache(maxsize=1 << 16)
def text(value: str) -> str:
    if _PLAIN.fullmatch(value) and not _RESERVED.fullmatch(value):
        return value
    return "".join(
        c if c.isprintable() else f"\\u{ord(c):04x}" if c <= "\uffff" else f"\\U{ord(c):08x}"
        for c in json.dumps(value, ensure_ascii=False)
    )


def flow(value: object) -> str:
    """Any value on one line."""
    if isinstance(value, str):
        return text(str(value))
    if type(value) is int:
        return str(value)
    if isinstance(value, _LISTS):
        return "[" + ", ".join(map(flow, value)) + "]"
    if isinstance(value, _MAPPINGS):
        return "{" + ", ".join([f"{key}: {flow(item)}" for key, item in value.items()]) + "}"
    if isinstance(value, float) and "e" in repr(value):  # YAML 1.1 reads 1e-06 as text
        return f"{value:.15e}"
    return json.dumps(value)


def block(mapping: Mapping[str, object], indent: str = "") -> list[str]:
    """Lines with a key each. A list of mappings takes a line, or a block, for each item."""
    lines: list[str] = []
    for key, value in mapping.items():
        if isinstance(value, list) and value and isinstance(value[0], _MAPPINGS):
            lines.append(f"{indent}{key}:\n")
            for item in value:
                lines += _item(item, indent)
        elif len(line := f"{indent}{key}: {flow(value)}") > _WIDTH and isinstance(value, str):
            lines += _folded(line, indent)
        else:
            lines.append(line + "\n")
    return lines


def _item(item: Mapping[str, object], indent: str) -> list[str]:
    for part in item.values():
        if type(part) not in (str, int) and isinstance(part, list | Mapping):
            first, *rest = block(item, indent + "    ")
            return [f"{indent}  - {first.lstrip()}", *rest]
    return [f"{indent}  - {flow(item)}\n"]


@lru_cache(maxsize=64)  # many requests wait for the same reason
def _folded(line: str, indent: str) -> tuple[str, ...]:
    """In quoted text, a line end between two words reads as one space."""
    lines = []
    while len(line) > _WIDTH:
        gaps = [gap.start() for gap in _GAP.finditer(line, len(indent) + _WIDTH // 2)]
        if not gaps:
            break
        end = max((gap for gap in gaps if gap <= _WIDTH), default=gaps[0])
        lines.append(line[:end] + "\n")
        line = f"{indent}  {line[end + 1 :]}"
    return *lines, line + "\n"
