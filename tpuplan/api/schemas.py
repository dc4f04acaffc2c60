"""The JSON Schema of each kind of file."""

from tpuplan.files.reading.kinds import KINDS

__all__ = ["KINDS", "schema_text"]


def schema_text(kind: str) -> str:
    from tpuplan.files import schemas  # loads pydantic, which listing the kinds does not need

    return schemas.schema_text(kind)
