"""Values looked up in another system's nested data, where any key may be missing."""

from typing import Any


def dig(value: Any, *keys: str) -> Any:
    """Our YAML reader gives keys in lower case."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value[key] if key in value else value.get(key.lower())
    return value


def text_at(value: Any, *keys: str) -> str | None:
    found = dig(value, *keys)
    return None if found is None else str(found).strip() or None


def items_at(value: Any, *keys: str) -> list[Any]:
    found = dig(value, *keys)
    return found if isinstance(found, list) else []
