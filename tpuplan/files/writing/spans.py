"""Where each value of a YAML or JSON text starts and ends."""

import re
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import yaml

MERGE = "<<"
_LINE_END = re.compile("[\n\x85\u2028\u2029]")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")  # JSON has them, and the parser refuses them


class Bare(str):
    """Text that stood without quotes. It is never typed, so `010` stays `010`."""

    __slots__ = ()


@dataclass
class Span:
    start: int
    end: int
    value: Any  # aliases and merges are copied in, so that no two places share a value
    anchor: str | None = None
    alias: str | None = None
    is_flow: bool = False
    inside: int = 0  # just after the opening bracket
    keys: list["Span"] = field(default_factory=list)
    items: list["Span"] = field(default_factory=list)


def read_spans(text: str) -> Span:
    """The first document that holds anything. The text must already be known to be valid."""
    reader = _SpanReader(text)
    documents = (reader.span(e) for e in reader.events if isinstance(e, yaml.NodeEvent))
    return next(span for span in documents if isinstance(span.value, dict))


def inherited(merged: Any) -> dict[str, Any]:
    """The keys that the value of a `<<` brings."""
    sources = merged if isinstance(merged, list) else [merged]
    return {key: value for source in reversed(sources) for key, value in source.items()}


class _SpanReader:
    def __init__(self, text: str) -> None:
        self.text, self.anchors = text, dict[str, Any]()
        self.lines = [0, *(end.end() for end in _LINE_END.finditer(text)), len(text)]
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        same_length = _SURROGATE.sub(r"\\u00", text).replace("\t", " ")
        self.events = iter(yaml.parse(same_length, loader))

    def span(self, event: Any) -> Span:
        start, end = self._place(event.start_mark), self._place(event.end_mark)
        if isinstance(event, yaml.AliasEvent):
            return Span(start, end, deepcopy(self.anchors[str(event.anchor)]), alias=event.anchor)
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else Bare(event.value)
            span = Span(start, start + len(self.text[start:end].rstrip()), value, event.anchor)
        else:
            span = Span(start, end, None, event.anchor, is_flow=bool(event.flow_style), inside=end)
            self._fill(span, isinstance(event, yaml.MappingStartEvent))
        if span.anchor:
            self.anchors[span.anchor] = span.value
        return span

    def _fill(self, span: Span, is_mapping: bool) -> None:
        parts = []
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            parts.append(self.span(event))
        span.end = self._place(event.end_mark) if span.is_flow else parts[-1].end
        if not is_mapping:
            span.items, span.value = parts, [part.value for part in parts]
            return
        span.keys, span.items = parts[::2], parts[1::2]
        span.value = {k.value: item.value for k, item in zip(span.keys, span.items, strict=True)}
        for key, value in inherited(span.value.pop(MERGE, [])).items():
            span.value.setdefault(key, deepcopy(value))

    def _place(self, mark: Any) -> int:
        return int(self.lines[mark.line] + mark.column)
