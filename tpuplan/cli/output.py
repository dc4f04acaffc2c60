"""All printing. Results go to stdout; progress and diagnostics go to stderr."""

import io
import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, TextIO

import click

from tpuplan.api.files import write_file
from tpuplan.model.problem import Problem, refusal
from tpuplan.model.progress import Progress, silent
from tpuplan.views.problems import problem_lines

if TYPE_CHECKING:
    from rich.console import RenderableType


_WIDEST = 120  # longer lines are hard to read, however wide the terminal
_WROTE = "tpuplan.wrote"


def write(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # The reader of a closed pipe has all that it wants. The work and its exit code stand.
        if stream is sys.stdout and not isinstance(error, BrokenPipeError):
            message = f"the work is done, but its result cannot be printed: {error.strerror}"
            if not click.get_current_context().meta.get(_WROTE):
                raise refusal("unwritable", message) from None
            warn(Problem("unprinted", message, severity="warning"))


def wrote() -> None:
    """Note that something was written. Exit 1 says that nothing was, so it is now ruled out."""
    click.get_current_context().meta[_WROTE] = True


def save(path: Path, content: str | bytes | Iterable[str]) -> None:
    write_file(path, content)
    wrote()


def write_data(text: str) -> None:
    """A file's content, which is UTF-8 whatever the terminal's encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    write(text)


def say(line: str) -> None:
    write(line + "\n")


def tell(line: str) -> None:
    write(line + "\n", sys.stderr)


def tell_prose(text: str) -> None:
    """Wrapped on a terminal, and one line for a log."""
    width = _width(sys.stderr)
    tell(fill(text, width, subsequent_indent="  ", break_on_hyphens=False) if width else text)


def show_json(data: object) -> None:
    text = json.dumps(data, indent=2, allow_nan=False)
    # A list of numbers stays on one line. No string holds a real line end, so none can match.
    say(re.sub(r"\[\n[-+.,e0-9\s]+\]", lambda found: f"[{' '.join(found[0][1:-1].split())}]", text))


def show(view: "RenderableType", stream: TextIO | None = None) -> None:
    from rich.console import Console

    stream = stream or sys.stdout
    width = _width(stream) or 80
    console = Console(file=stream, highlight=False, markup=False, emoji=False, width=width)
    # It has seen whether the stream takes colour. Only `write` may touch it.
    console.file = text = io.StringIO()
    console.print(view)
    write("".join(line.rstrip() + "\n" for line in text.getvalue().splitlines()), stream)


def result(form: str, data: Callable[[], object], view: Callable[[], "RenderableType"]) -> None:
    """Print one result in the chosen --format. The other form is never made."""
    if form == "json":
        show_json(data())
    else:
        show(view())


def show_problems(problems: Iterable[Problem], stream: TextIO) -> None:
    write("".join(line + "\n" for line in problem_lines(problems, _width(stream))), stream)


def warn(problem: Problem) -> None:
    show_problems([problem], sys.stderr)


@contextmanager
def progress(task: str) -> Iterator[Progress]:
    """Show on a terminal that work goes on. The block may report the share that is done."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    columns = TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    with Bar(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        handle = bar.add_task(task, total=None)
        yield lambda share: bar.update(handle, total=1, completed=share)


def _width(stream: TextIO) -> int | None:
    return min(shutil.get_terminal_size().columns, _WIDEST) if stream.isatty() else None
