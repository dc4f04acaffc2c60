"""YAML and JSON to plain data, with the place of every value kept beside it.

Every scalar stays text, and each field converts its own: YAML's guesses would read the name `010`
as 8 and `no` as false. The tree is built from the parser's events, so that nesting and aliases are
refused before they cost anything.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import yaml

from tpuplan.model import limits
from tpuplan.model.problem import TpuplanError
from tpuplan.reading.encoding import position
from tpuplan.reading.source import Source
from tpuplan.text.words import quoted

KeyPath = tuple[str | int, ...]

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_PLAIN_TAGS = frozenset(
    f"tag:yaml.org,2002:{name}"
    for name in ("str", "int", "float", "bool", "null", "map", "seq", "merge", "timestamp")
)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_SURROGATE_PAIR = re.compile(r"\\\\|\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.IGNORECASE)
_TOO_DEEP = f"nesting is over the limit of {limits.NESTING} levels; look for a stray bracket"
_LINE = 1 << 32  # a place is one integer, line * _LINE + column, because there are millions


@dataclass
class Tree:
    data: Any = None
    start: int = _LINE + 1
    # By the id of each mapping or list: the places of its keys and values, or of its items.
    places: dict[int, Any] = field(default_factory=dict)

    def locate(self, path: KeyPath, *, key: bool = False) -> tuple[int, int]:
        """The line and column of a value or its key, or of the nearest parent that exists."""
        node, place = self.data, self.start
        for depth, part in enumerate(path, 1):
            if isinstance(node, dict) and part in node:
                wants_key = (key and depth == len(path)) or node[part] is None
                place = self.places[id(node)][part][not wants_key]
            elif isinstance(node, list) and isinstance(part, int) and part < len(node):
                place = self.places[id(node)][part]
            else:
                break
            node = node[part]
        return divmod(place, _LINE)


@dataclass(slots=True)
class _Open:
    """A mapping or list whose end has not been read."""

    value: Any
    places: Any
    start: int
    anchor: str | None
    values_before: int
    key: str | None = None
    key_place: int = 0
    merges: list[tuple[Any, int]] = field(default_factory=list)


def parse_tree(source: Source) -> Tree:
    if found := _UNPRINTABLE.search(source.text):
        message = f"the file holds the control character {quoted(found[0])}; remove it"
        raise source.fatal(*position(source.text, found.start()), "syntax", message)
    text = source.text
    if text.lstrip().startswith("{"):  # JSON writes an emoji as two escapes, which YAML refuses
        text = _SURROGATE_PAIR.sub(_join_surrogates, text).replace("\t", " ")
    builder = _Builder(source)
    try:
        builder.take_all(iter(_LOADER(text).get_event, None))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(source, error) from None
    except yaml.YAMLError as error:
        raise source.fatal(1, 1, "syntax", f"this is not YAML: {error}") from None
    return builder.tree


class _Builder:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.tree = Tree()
        self.stack: list[_Open] = []
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = self.mappings = 0

    def take_all(self, events: Iterable[Any]) -> None:
        """As `take` on each. Most are an ordinary key or its text, which need none of its calls."""
        scalar: Any = yaml.ScalarEvent
        stack, keys, values = self.stack, limits.KEYS, limits.VALUES
        for event in events:
            if (
                type(event) is scalar
                and stack
                and type(mapping := (parent := stack[-1]).value) is dict
                and event.tag is event.anchor is None
                and (text := event.value) not in _NULLS
            ):
                mark, key = event.start_mark, parent.key
                place = (mark.line + 1) * _LINE + mark.column + 1
                if key is None:
                    parent.key, parent.key_place = text.strip().lower(), place
                    continue
                is_within_limits = len(mapping) < keys and self.values < values
                if is_within_limits and key != "<<" and key not in mapping:
                    mapping[key], parent.places[key] = text.strip(), (parent.key_place, place)
                    parent.key = None
                    self.values += 1
                    continue
            self.take(event)

    def take(self, event: Any) -> None:
        kind = type(event)
        if kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            self._close(self.stack.pop())
            return
        place = (event.start_mark.line + 1) * _LINE + event.start_mark.column + 1
        if getattr(event, "tag", None) not in (None, "!") and event.tag not in _PLAIN_TAGS:
            raise self._fatal(place, "syntax", f"the tag {quoted(event.tag)} has no meaning here")
        if kind is yaml.ScalarEvent:
            is_null = event.implicit[0] and event.value in _NULLS
            value = (
                None if is_null or event.tag == "tag:yaml.org,2002:null" else event.value.strip()
            )
            if event.anchor:
                self.anchors[event.anchor] = value, 1
            self._attach(value, place, 1)
        elif kind is yaml.MappingStartEvent:
            self.mappings += 1
            if self.mappings > limits.MAPPINGS:
                raise self._over(limits.MAPPINGS, "mappings", place)
            self._open(_Open({}, {}, place, event.anchor, self.values))
        elif kind is yaml.SequenceStartEvent:
            self._open(_Open([], [], place, event.anchor, self.values))
        elif kind is yaml.AliasEvent:
            if event.anchor not in self.anchors:
                message = (
                    f"the alias *{event.anchor} has no finished anchor above it; define it first"
                )
                raise self._fatal(place, "syntax", message)
            value, size = self.anchors[event.anchor]
            self._attach(value, place, size)

    def _open(self, node: _Open) -> None:
        if len(self.stack) >= limits.NESTING:
            raise self._fatal(node.start, "limit", _TOO_DEEP)
        self.stack.append(node)

    def _close(self, node: _Open) -> None:
        for merged, place in node.merges:
            for mapping in merged if isinstance(merged, list) else [merged]:
                if not isinstance(mapping, dict):
                    raise self._fatal(place, "syntax", "`<<` merges mappings only; give it one")
                for key in [key for key in mapping if key not in node.value]:
                    node.value[key] = mapping[key]
                    node.places[key] = self.tree.places[id(mapping)][key]
        if node.places:
            self.tree.places[id(node.value)] = node.places
        if node.anchor:
            self.anchors[node.anchor] = node.value, self.values - node.values_before + 1
        self._attach(node.value, node.start, 1)

    def _attach(self, value: Any, place: int, size: int) -> None:
        parent = self.stack[-1] if self.stack else None
        if parent is None:
            self._finish_document(value, place)
        elif isinstance(parent.value, list):
            parent.value.append(value)
            parent.places.append(place)
            if len(parent.places) > limits.ITEMS:
                raise self._over(limits.ITEMS, "items in one list", place)
        elif parent.key is None:
            if isinstance(value, dict | list):
                raise self._fatal(place, "syntax", "a key must be plain text; check the brackets")
            parent.key, parent.key_place = (value or "").lower(), place
            return
        else:
            self._set(parent, parent.key, value, place)
            parent.key = None
        self.values += size
        if self.values > limits.VALUES:
            raise self._over(limits.VALUES, "values, with its aliases expanded", place)

    def _over(self, limit: int, what: str, place: int) -> TpuplanError:
        return self._fatal(
            place, "limit", f"the file is over the limit of {limit:,} {what}; split it"
        )

    def _set(self, parent: _Open, key: str, value: Any, place: int) -> None:
        if key == "<<":
            parent.merges.append((value, place))
        elif key in parent.value:
            first = parent.places[key][0] // _LINE
            message = f"the key {quoted(key)} is repeated (first on line {first}); keep one"
            line, column = divmod(parent.key_place, _LINE)
            self.source.add(self.source.problem_at(line, column, "duplicate-key", message))
        else:
            parent.value[key] = value
            parent.places[key] = parent.key_place, place
            if len(parent.places) > limits.KEYS:
                raise self._over(limits.KEYS, "keys in one mapping", place)

    def _finish_document(self, value: Any, place: int) -> None:
        if self.tree.data is None:
            self.tree.data, self.tree.start = value, place if value else self.tree.start
        elif value is not None:
            message = "a second YAML document starts here; a file holds one, so split or join them"
            line, column = divmod(place, _LINE)
            self.source.add(self.source.problem_at(line, column, "second-document", message))

    def _fatal(self, place: int, code: str, message: str) -> TpuplanError:
        return self.source.fatal(*divmod(place, _LINE), code, message)


def _join_surrogates(match: re.Match[str]) -> str:
    if not match[1]:
        return match[0]
    return f"\\U{0x10000 + (int(match[1], 16) - 0xD800) * 0x400 + int(match[2], 16) - 0xDC00:08x}"


def _syntax_error(source: Source, error: yaml.MarkedYAMLError) -> TpuplanError:
    mark, opened = error.problem_mark, error.context_mark
    lines = source.text.rstrip("\n").split("\n")
    line, column = (min(mark.line + 1, len(lines)), mark.column + 1) if mark else (1, 1)
    text = lines[line - 1]
    if re.match(r" *\t", text):
        message = "this line is indented with a tab, which YAML forbids; use spaces"
        return source.fatal(line, text.index("\t") + 1, "tab-indent", message)
    if marker := re.search(r"^(<{7}|={7}|>{7})", source.text, re.MULTILINE):
        message = "the file holds a merge conflict; resolve it (for a plan, regenerate it)"
        return source.fatal(*position(source.text, marker.start()), "syntax", message)
    if "nesting" in str(error.problem):  # the parser's own limit, met while it looks ahead
        return source.fatal(line, column, "limit", _TOO_DEEP)
    mend = "check the indentation, brackets and quotes"
    if re.match(r"\w\[|-\[", text[max(0, column - 2) :]):
        mend = "put quotes around a value that holds `[`"
    elif text.startswith("```"):
        mend = "remove the Markdown fence around it"
    elif pasted := re.search(r"(?m)^ *\xa0|[:-]\xa0", source.text):
        line, column = position(source.text, pasted.end() - 1)
        mend = "replace this no-break space with a plain one"
    elif opened and opened.line + 1 != line:
        mend += f" from line {opened.line + 1}"
    return source.fatal(line, column, "syntax", f"this is not valid YAML ({error.problem}); {mend}")
