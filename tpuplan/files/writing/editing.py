"""A user's YAML or JSON file, opened for edits. Only the text of what changes is touched."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tpuplan.files.writing.spans import MERGE, Bare, Span, inherited, read_spans
from tpuplan.text import yaml_out

# Quoted text is matched too, so that a # inside it starts no comment.
_QUOTED = r"""(?<![^\s\[{,:])(?:"(?:[^"\\]|\\.)*"|'[^']*')"""
_COMMENT = re.compile(rf"{_QUOTED}|(?<!\S)(#.*)")
_MARK = re.compile(r"#.*|([-:,])")  # between values there is nothing else
_REMARK = re.compile(r" *(,?) +#.*")
_STAYS_BARE = re.compile(r"[\w~][\w./+-]*")
_GONE = object()


class _Rows(list[Any]):
    """A list that is written an item a line."""


class _Block(dict[str, Any]):
    """A mapping that is written a key a line."""


class Editable:
    """`root` is plain lists, mappings and text. Change them, and then ask for `text`."""

    def __init__(self, text: str) -> None:
        self.original, self.span = text, read_spans(text)
        self.root: Any = self.span.value
        self.is_json = _is_json(self.span)

    def key(self, mapping: Any, name: str) -> str:
        """A key as the file spells it."""
        return next((key for key in mapping if str(key).strip().lower() == name), name)

    def set(self, mapping: Any, name: str, value: Any) -> None:
        if value is None:
            mapping.pop(self.key(mapping, name), None)
        else:
            mapping[self.key(mapping, name)] = self.new(value)

    def own_list(self, mapping: Any, name: str) -> Any:
        """The list under a key, to be added to. An empty one is started afresh, an item a line."""
        key = self.key(mapping, name)
        if not isinstance(mapping.get(key), list) or not mapping[key]:
            mapping[key] = _Rows()
        return mapping[key]

    def new(self, value: Any, *, flow: bool = True) -> Any:
        if isinstance(value, dict):
            return (dict if flow else _Block)((k, self.new(item)) for k, item in value.items())
        if isinstance(value, list):
            return (list if flow else _Rows)(map(self.new, value))
        return value

    def text(self) -> str:
        return _Splicer(self.original, self.span).result()


def _is_json(root: Span) -> bool:
    return root.is_flow and not any(isinstance(key.value, Bare) for key in root.keys)


class _ListedSpan(NamedTuple):
    start: int
    item: Span


class _Splicer:
    def __init__(self, text: str, root: Span) -> None:
        self.text, self.root = text, root
        self.edits: list[tuple[int, int, str]] = []
        self.anchors: dict[str, Any] = {}  # what each anchor that is kept now stands for
        self.is_json = _is_json(root)
        key_and_dash = re.search(r"^( *)\w+:.*\n(?: *(?:#.*)?\n)*\1( *)- ", text, re.MULTILINE)
        self.offset = key_and_dash[2] if key_and_dash else "  "

    def result(self) -> str:
        self._keeps(self.root, self.root.value)
        pieces, done = [], 0
        for start, end, text in sorted(self.edits, key=lambda edit: edit[:2]):
            pieces += [self.text[done:start], text]
            done = max(done, end)
        return "".join([*pieces, self.text[done:]])

    def _keeps(self, span: Span, value: Any) -> bool:
        """Whether this text can stay, with edits inside it. A changed anchor's alias cannot."""
        if span.alias:
            return bool(self.anchors.get(span.alias, _GONE) == value)
        if not isinstance(span.value, list | dict):
            is_kept = bool(value == span.value)
        elif is_kept := span.value is value and (bool(value) or span.is_flow):
            gone, added = (self._of_mapping if isinstance(value, dict) else self._of_list)(span)
            if gone or added:
                (self._edit_flow if span.is_flow else self._edit_block)(span, gone, added)
        if is_kept and span.anchor:
            self.anchors[span.anchor] = value
        return is_kept

    def _of_list(self, span: Span) -> tuple[set[int], Any]:
        """The entries that go, by number, and what is added after the others."""
        gone, kept = set(), 0
        for number, item in enumerate(span.items):
            if kept == len(span.value) or span.value[kept] is not item.value:
                gone.add(number)
                continue
            if not self._keeps(item, item.value):
                self.edits.append((item.start, item.end, self._inline(item.value, "")))
            kept += 1
        return gone, span.value[kept:]

    def _of_mapping(self, span: Span) -> tuple[set[int], Any]:
        gone, added = set(), dict(span.value)
        own = {key.value for key in span.keys}
        for number, (key, item) in enumerate(zip(span.keys, span.items, strict=True)):
            if key.value == MERGE:
                brought = self._merged(item)
                if brought is None or brought.keys() - span.value.keys():
                    gone.add(number)
                    continue
                if item.keys:  # written in place, where it may define an anchor
                    self._keeps(item, item.value)
                for name in brought.keys() - own:
                    if brought[name] == added[name]:
                        del added[name]
            elif key.value not in added:
                gone.add(number)
            elif not self._keeps(item, value := added.pop(key.value)):
                self._replace(key, item, value, span.is_flow)
        return gone, added

    def _merged(self, span: Span) -> dict[str, Any] | None:
        """What a `<<` now brings; None if an anchor that it names has gone."""
        sources = span.items if isinstance(span.value, list) and not span.alias else [span]
        values = [self.anchors.get(s.alias) if s.alias else s.value for s in sources]
        return None if None in values else inherited(list(map(inherited, values)))

    def _replace(self, key: Span, item: Span, value: Any, is_flow: bool) -> None:
        colon, indent = self._find(":", key.end, item.start) + 1, " " * self._column(key.start)
        if is_flow:
            written = self._inline(value, self._indent(key.start) + "  " * (not self.is_json))
            self._cut(item.start, item.end, " " * (item.start == colon) + written)
            return
        first, *rest = self._lines({"": value}, indent)
        self._cut(colon, item.end, first.partition(":")[2])
        self._insert_lines(item.end, rest)

    def _edit_block(self, span: Span, gone: set[int], added: Any) -> None:
        entries = list(self._entries(span))
        for start, item in (entries[number] for number in gone):
            line, end = start - self._column(start), self._line_end(item.end)
            comments = self._comments(start, end, " " * (start - line))
            # The first key of an item shares its line with the dash, which stays.
            self.edits.append(
                (start if self.text[line:start].strip() else max(line - 1, 0), end, comments)
            )
        self._insert_lines(span.end, self._lines(added, " " * self._column(entries[0].start)))

    def _edit_flow(self, span: Span, gone: set[int], added: Any) -> None:
        entries = list(self._entries(span))
        kept = [number for number in range(len(entries)) if number not in gone]
        ends = [span.inside, *(entry.item.end for entry in entries)]
        for number in gone:
            if kept and number < kept[0]:
                self._cut(entries[number].start, entries[number + 1].start)
            else:
                self._cut(ends[number], ends[number + 1])
        if not kept and entries and (comma := self._find(",", ends[-1], span.end)) >= 0:
            self._cut(comma, comma + 1)
        if added:
            is_tall = entries and "\n" in self.text[ends[-2] : entries[-1].start]
            indent = self._indent(entries[-1].start if entries else span.start)
            gap = f"\n{indent}" if is_tall else " "
            parts = gap.join(f"{part}," for part in self._parts(added, indent))[:-1]
            place, lead = ends[-1], f",{gap}" if kept else gap * bool(is_tall)
            if is_tall and not gone and (remark := _REMARK.match(self.text, place)):
                self.edits.append((place, place, "" if remark[1] else ","))
                place, lead = remark.end(), gap
            self.edits.append((place, place, lead + parts))

    def _entries(self, span: Span) -> Iterator[_ListedSpan]:
        done = span.start if not span.anchor else span.start + len(span.anchor) + 1
        for number, item in enumerate(span.items):
            start = span.keys[number].start if span.keys else item.start
            yield _ListedSpan(
                start if span.keys or span.is_flow else self._find("-", done, start), item
            )
            done = item.end

    def _lines(self, value: Any, indent: str) -> list[str]:
        """The entries of a list or a mapping, as lines of a block."""
        lines = []
        if isinstance(value, list):
            for item in value:
                is_block = isinstance(item, _Block) and item
                first, *rest = self._lines(item, indent + "  ") if is_block else [self._one(item)]
                lines += [f"{indent}- {first.lstrip()}", *rest]
            return lines
        for key, item in value.items():
            if _is_tall(item):
                deeper = indent + (self.offset if isinstance(item, list) else "  ")
                lines += [f"{indent}{key}:", *self._lines(item, deeper)]
            else:
                lines.append(f"{indent}{key}: {self._one(item)}")
        return lines

    def _inline(self, value: Any, indent: str) -> str:
        """A value between brackets. A list of entries still takes a line for each."""
        if not isinstance(value, list | dict):
            return self._scalar(value)
        start, end = "[]" if isinstance(value, list) else "{}"
        if not (indent and _is_tall(value)):
            return start + ", ".join(self._parts(value, indent)) + end
        rows = ",".join(f"\n{indent}  {part}" for part in self._parts(value, indent + "  "))
        return f"{start}{rows}\n{indent}{end}"

    def _one(self, value: Any) -> str:
        return self._inline(value, "")

    def _parts(self, value: Any, indent: str) -> list[str]:
        if isinstance(value, list):
            return [self._inline(item, indent) for item in value]
        return [f"{self._scalar(key)}: {self._inline(item, indent)}" for key, item in value.items()]

    def _scalar(self, value: Any) -> str:
        if isinstance(value, Bare) and (not value or _STAYS_BARE.fullmatch(value)):
            return value or "null"
        return json.dumps(value, ensure_ascii=False) if self.is_json else yaml_out.flow(value)

    def _cut(self, start: int, end: int, text: str = "") -> None:
        """Replace a stretch. Its comments stay, each on a line of its own."""
        indent = self._indent(end)
        comments = self._comments(start, end, indent)
        self.edits.append((start, end, f"{text}{comments}\n{indent}" if comments else text))

    def _insert_lines(self, after: int, lines: list[str]) -> None:
        end = self._line_end(after)
        self.edits.append((end, end, "".join(f"\n{line}" for line in lines)))

    def _comments(self, start: int, end: int, indent: str) -> str:
        found = _COMMENT.findall(self.text, start, end)
        return "".join(f"\n{indent}{comment}" for comment in found if comment)

    def _find(self, mark: str, start: int, end: int) -> int:
        return next((m.start() for m in _MARK.finditer(self.text, start, end) if m[1] == mark), -1)

    def _column(self, place: int) -> int:
        return place - self.text.rfind("\n", 0, place) - 1

    def _indent(self, place: int) -> str:
        line = self.text[place - self._column(place) : place]
        return line[: len(line) - len(line.lstrip())]

    def _line_end(self, place: int) -> int:
        end = self.text.find("\n", place)
        return len(self.text) if end < 0 else end


def _is_tall(value: Any) -> bool:
    is_entries = isinstance(value, list) and any(isinstance(item, dict) for item in value)
    return bool(value) and (is_entries or isinstance(value, _Rows | _Block))
