"""Typed values from the language model's part of a config.json, under any of their names."""

import json
from typing import Any

from tpuplan.integrations.huggingface.families import FAMILIES, Family
from tpuplan.reading.json_file import JsonFile
from tpuplan.text.words import quoted

_LARGEST = 10**12


class Keys:
    """A bad value is reported, and read as 1, so that one run finds every fault."""

    def __init__(self, file: JsonFile, root: dict[str, Any]) -> None:
        self.file = file
        self.is_nested = isinstance(root.get("text_config"), dict)
        self.data: dict[str, Any] = root["text_config"] if self.is_nested else root
        self.model_type = str(self.data.get("model_type") or root.get("model_type") or "")
        known = FAMILIES.get(self.model_type) or FAMILIES.get(f"{self.model_type}_text")
        self.is_known = known is not None
        self.family = known or Family()
        if self.is_nested and "tie_word_embeddings" in root:
            self.data = {"tie_word_embeddings": root["tie_word_embeddings"]} | self.data

    def report(self, key: str, code: str, message: str) -> None:
        self.file.report(("text_config", key) if self.is_nested else (key,), code, message)

    def optional(self, *names: str, least: int = 1) -> int | None:
        name = next((name for name in names if self.data.get(name) is not None), None)
        if name is None:
            return None if names[0] in self.data else self.family.defaults.get(names[0])
        value = self.data[name]
        if type(value) in (int, float) and least <= value <= _LARGEST and value == int(value):
            return int(value)
        found = quoted(json.dumps(value))
        self.report(
            name, "bad-value", f"`{name}` is {found}; write a plain whole number, {least} or more"
        )
        return 1

    def required(self, *names: str) -> int:
        if (value := self.optional(*names)) is None:
            self.report(names[0], "missing-key", f"the model's `{names[0]}` is missing; add it")
        return value or 1

    def count(self, *names: str) -> int:
        return self.optional(*names, least=0) or 0

    def flag(self, name: str, default: bool) -> bool:
        value = self.data.get(name)
        if value is not None and not isinstance(value, bool):
            self.report(
                name, "bad-value", f"`{name}` is {quoted(json.dumps(value))}; write true or false"
            )
        return default if value is None else bool(value)

    def items(self, name: str) -> list[Any] | None:
        value = self.data.get(name)
        if value is None or isinstance(value, list):
            return value
        self.report(name, "bad-type", f"`{name}` is {quoted(json.dumps(value))}; give a list")
        return None

    def mapping(self, name: str) -> dict[str, Any]:
        value = self.data.get(name)
        return value if isinstance(value, dict) else {}
