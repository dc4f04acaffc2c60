"""A switch's answer, read by the same code as a saved one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tpuplan.integrations.driver import CallFailed
from tpuplan.model.problem import TpuplanError
from tpuplan.reading.json_file import JsonFile

REPLY = Path("reply")


def as_json(text: str) -> JsonFile:
    return JsonFile(REPLY, text)


@contextmanager
def read_or_fail() -> Iterator[None]:
    try:
        yield
    except TpuplanError as error:
        fault = error.problems[0]
        cause = "it is not whole JSON or XML" if fault.code == "syntax" else fault.message
        raise CallFailed(f"its answer is faulty ({cause})") from None
