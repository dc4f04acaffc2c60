"""All printing. Results go to stdout; progress and diagnostics go to stderr."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from tpuplan.model.problem import Problem
from tpuplan.views.problems import problem_lines

if TYPE_CHECKING:
    from rich.console import RenderableType


def write(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    try:
        stream.write(text)
        stream.flush()
    except BrokenPipeError:
        # The reader has all that it wants. The work, and its exit code, still stand.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(line: str) -> None:
    write(line + "\n")


def tell(line: str) -> None:
    write(line + "\n", sys.stderr)


def show_json(data: object) -> None:
    say(json.dumps(data, indent=2, allow_nan=False))


def show(view: "RenderableType") -> None:
    from rich.console import Console

    console = Console(highlight=False, markup=False, emoji=False, width=_width(sys.stdout) or 80)
    with console.capture() as capture:
        console.print(view)
    write("".join(line.rstrip() + "\n" for line in capture.get().splitlines()))


def show_problems(problems: Iterable[Problem], stream: TextIO) -> None:
    write("".join(line + "\n" for line in problem_lines(problems, _width(stream))), stream)


def warn(problem: Problem) -> None:
    show_problems([problem], sys.stderr)


@contextmanager
def progress(task: str) -> Iterator[Callable[[float], None]]:
    """Show on a terminal that work goes on. The block may report the share that is done."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        handle = bar.add_task(task, total=None)
        yield lambda share: bar.update(handle, total=1, completed=share)


def _width(stream: TextIO) -> int | None:
    return shutil.get_terminal_size().columns if stream.isatty() else None
