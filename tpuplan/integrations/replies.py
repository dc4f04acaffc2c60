"""A switch's answer, read by the same code as a saved one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tpuplan.files.reading.json_file import JsonFile
from tpuplan.integrations.driver import CallFailed
from tpuplan.model.problem import TpuplanError

REPLY = Path("reply")


def as_json(text: str) -> JsonFile:
    return JsonFile(REPLY, text)


@contextmanager
def read_or_fail() -> Iterator[None]:
    try:
        yield
    except TpuplanError as error:
        raise CallFailed(f"its answer cannot be read: {error.problems[0].message}") from None
