"""pydantic's errors, reworded as a cause and a mend."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tpuplan.reading.fields import describe
from tpuplan.reading.yaml_tree import KeyPath
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import closest, listed, quoted

_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "list": "a list",
    "dict": "a mapping of keys and values",
    "model": "a mapping of keys and values",
    "string": "one value",
}
_BOUNDS = {
    "greater_than": "more than",
    "greater_than_equal": "at least",
    "less_than": "less than",
    "less_than_equal": "at most",
}


def explain(
    model: type[BaseModel], error: ValidationError
) -> Iterator[tuple[KeyPath, bool, str, str]]:
    """For each fault: its path, whether it lies in the key, its code and its message.

    The message is empty where another already says it all.
    """
    faults = [(_path(details), details) for details in error.errors(include_url=False)]
    meant = {
        path: closest(str(path[-1]), _keys_at(model, path[:-1]))
        for path, details in faults
        if details["type"] == "extra_forbidden"
    }
    misspelt = {(*path[:-1], key) for path, key in meant.items() if key}
    for path, details in faults:
        if details["type"] == "extra_forbidden":
            mend = f"the keys here are {listed(_keys_at(model, path[:-1]), 20)}"
            if meant[path]:
                mend = f"did you mean `{meant[path]}`?"
            elif details["input"] is None:
                mend = f"put quotes around a value that holds a comma; {mend}"
            yield path, True, "unknown-key", f"unknown key {quoted(path[-1])}; {mend}"
        elif details["type"] != "missing":
            yield path, False, *_value_fault(path, details)
        elif path in misspelt:
            yield path, True, "missing-key", ""
        else:
            yield (
                path,
                True,
                "missing-key",
                f"`{path[-1]}` is missing or empty; give it a value"
                + (" (quote the name null)" if path[-1] == "name" else ""),
            )


def _path(details: ErrorDetails) -> KeyPath:
    # A part in angle brackets names the branch of a union, and is not in the file.
    *parents, last = details["loc"] or ("<>",)
    is_key = details["type"] == "extra_forbidden"
    kept = [part for part in parents if not str(part).startswith("<")]
    return (*kept, last) if is_key or not str(last).startswith("<") else tuple(kept)


def _value_fault(path: KeyPath, details: ErrorDetails) -> tuple[str, str]:
    kind, value, context = details["type"], details["input"], details.get("ctx", {})
    key = next((f"`{part}`" for part in reversed(path) if isinstance(part, str)), "the file")
    subject = f"each item of {key}" if path and isinstance(path[-1], int) else key
    if isinstance(error := context.get("error"), BadValue):
        return error.code, f"{subject}: {error}" if error.code == "bad-type" else str(error)
    if kind in _BOUNDS:
        bound = next(iter(context.values()))
        is_limit = kind.startswith("less") and bound > 100
        message = f"{subject} must be {_BOUNDS[kind]} {bound:,.15g}, not {quoted(value)}"
        return ("limit", f"{message}; that is the limit") if is_limit else ("bad-value", message)
    if kind == "too_long":
        code = "limit" if context["max_length"] > 100 else "bad-value"
        return code, f"{key} is over the limit of {context['max_length']:,} items; shorten it"
    if kind == "too_short":
        return (
            "bad-value",
            f"{key} needs at least {context['min_length']}; add more, or drop the key",
        )
    if expected := _EXPECTED.get(kind.split("_")[0]):
        found = quoted(value) if isinstance(value, str) else describe(value)
        return "bad-type", f"{subject} must be {expected}, not {found}"
    return "bad-value", f"{subject}: {details['msg']}"


def _keys_at(model: type[BaseModel], path: KeyPath) -> list[str]:
    for part in path:
        if isinstance(part, str) and part in model.model_fields:
            model = _model_in(model.model_fields[part].annotation) or model
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
