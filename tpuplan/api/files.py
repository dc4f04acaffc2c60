"""Files that need no planning: starters, schemas, and a command's own output."""

from tpuplan.files.starter import write_starter
from tpuplan.files.writing.atomic import write_file

__all__ = ["schema_text", "write_file", "write_starter"]


def schema_text(kind: str) -> str:
    from tpuplan.files import schemas as schema

    return schema.schema_text(kind)
