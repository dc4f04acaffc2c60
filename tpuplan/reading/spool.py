"""A pipe, kept in a file so that it can be read once to tell its format and again to parse it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tpuplan.model.problem import TpuplanError
from tpuplan.reading.encoding import read_bytes


@contextmanager
def rereadable(path: Path) -> Iterator[Path]:
    """Problems that are found in the copy are put down to `path`."""
    if path.is_file():
        yield path
        return
    data = read_bytes(path)
    with TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        copy.write_bytes(data)
        try:
            yield copy
        except TpuplanError as error:
            raise TpuplanError(
                replace(problem, file=str(path)) if problem.file == str(copy) else problem
                for problem in error.problems
            ) from None
