"""A user's YAML or JSON file, opened for edits that keep its comments, order and spellings."""

import io
import json
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from tpuplan.files.writing import yaml_out

# Quoted text is matched too, so that a # inside it starts no comment.
_COMMENT = re.compile(r"""(?<![^\s\[{,])(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')|(?<!\S)(#.*)""")


class _Verbatim(VersionedResolver):
    """Leaves every scalar as text, so that `010` and `2026-13-45` are written as they were read."""

    @property
    def versioned_resolver(self) -> dict[Any, Any]:
        return {}


class Editable:
    def __init__(self, text: str) -> None:
        self.original = text
        self.yaml = YAML()
        self.yaml.Resolver = _Verbatim
        self.yaml.preserve_quotes = True
        self.yaml.width = 1 << 20
        self.yaml.explicit_start = text.startswith("---")
        dash = re.search(r"^( *)- ", text, re.MULTILINE)
        offset = len(dash[1]) if dash else 2
        self.yaml.indent(mapping=2, sequence=offset + 2, offset=offset)
        try:
            self.root: Any = json.loads(text, parse_float=str)
            self.is_json = True
        except ValueError:
            self.root = next(document for document in self.yaml.load_all(text) if document)
            self.is_json = False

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
            mapping[key] = [] if self.is_json else CommentedSeq()
        return mapping[key]

    def new(self, value: Any, *, flow: bool = True) -> Any:
        if self.is_json:
            return value
        if isinstance(value, dict | list):
            node: Any = (
                CommentedMap((key, self.new(item)) for key, item in value.items())
                if isinstance(value, dict)
                else CommentedSeq(map(self.new, value))
            )
            if flow:
                node.fa.set_flow_style()
            return node
        plain = not isinstance(value, str) or yaml_out.text(value) == value
        return str(value) if plain else DoubleQuotedScalarString(value)

    def text(self) -> str:
        if self.is_json:
            return json.dumps(self.root, indent=2, ensure_ascii=False) + "\n"
        stream = io.StringIO()
        self.yaml.dump(self.root, stream)
        text = stream.getvalue()
        # The library ties a comment to the entry above it, and drops it with that entry.
        orphans = [c for c in _COMMENT.findall(self.original) if c.rstrip() not in text]
        return text + "".join(f"{comment}\n" for comment in orphans)
