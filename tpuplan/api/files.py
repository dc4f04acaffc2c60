"""Files that need no planning: starters, schemas, and a command's own output."""

from tpuplan.formats.atomic import write_file
from tpuplan.formats.starter import write_starter

__all__ = ["schema_text", "write_file", "write_starter"]


def schema_text(kind: str) -> str:
    from tpuplan.formats import schema  # loads pydantic, which most callers do not need

    return schema.schema_text(kind)
