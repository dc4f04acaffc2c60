"""All printing. Results go to stdout; progress and diagnostics go to stderr.

Any text may be a user's, so all of it is escaped here, and no caller has to.
"""

import io
import json
import os
import re
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import wrap
from typing import TYPE_CHECKING, TextIO

import click

from tpuplan.cli.escaping import escaped, escaped_line, escaped_view, without_commands
from tpuplan.files.writing.atomic import write_file
from tpuplan.model.problem import Problem, refusal
from tpuplan.model.progress import Progress, silent
from tpuplan.views.problems import github_lines, problem_lines

if TYPE_CHECKING:
    from rich.console import RenderableType


_WIDEST = 120  # longer lines are hard to read, however wide the terminal
_WROTE = "tpuplan.wrote"


def write(text: str, stream: TextIO | None = None) -> None:
    """For text whose line ends are all ours, such as JSON. `say` and `tell` take any."""
    _emit(escaped(text), stream)


def _emit(text: str, stream: TextIO | None = None) -> None:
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
    """A file's content, which is UTF-8 whatever the terminal's encoding.

    It is exact, except where it is shown: on a terminal, or maybe in GitHub's log.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if sys.stdout.isatty():
        text = escaped(text)
    elif _may_reach_the_runner() and (harmless := without_commands(text)) != text:
        tell("Text that GitHub would run is escaped; redirect this to a file to keep it exact.")
        text = harmless
    _emit(text)


def say(*lines: str) -> None:
    _write_lines(lines, sys.stdout)


def tell(*lines: str) -> None:
    _write_lines(lines, sys.stderr)


def _write_lines(lines: Iterable[str], stream: TextIO) -> None:
    _emit("".join(escaped_line(line) + "\n" for line in lines), stream)


def tell_prose(text: str) -> None:
    """Wrapped on a terminal, and one line for a log."""
    width = _width(sys.stderr)
    tell(*wrap(text, width, subsequent_indent="  ", break_on_hyphens=False) if width else [text])


def show_json(data: object) -> None:
    text = json.dumps(data, indent=2, allow_nan=False)
    # A list of numbers stays on one line. No string holds a real line end, so none can match.
    text = re.sub(r"\[\n[-+.,e0-9\s]+\]", lambda run: f"[{' '.join(run[0][1:-1].split())}]", text)
    write(text + "\n")


def show(view: "RenderableType", stream: TextIO | None = None) -> None:
    from rich.console import Console

    stream = stream or sys.stdout
    width = _width(stream) or 80
    console = Console(file=stream, highlight=False, markup=False, emoji=False, width=width)
    # It has seen whether the stream takes colour. Only `_emit` may touch it.
    console.file = text = io.StringIO()
    console.print(escaped_view(view), crop=False)  # a command may have a word that is too long
    lines = "".join(line.rstrip() + "\n" for line in text.getvalue().splitlines())
    _emit(without_commands(lines), stream)  # wrapping has started new lines


def result(form: str, data: Callable[[], object], view: Callable[[], "RenderableType"]) -> None:
    """Print one result in the chosen --format. The other form is never made."""
    if form == "json":
        show_json(data())
    else:
        show(view())


def show_problems(problems: Iterable[Problem], stream: TextIO) -> None:
    _write_lines(problem_lines(problems, _width(stream)), stream)


def annotate(problems: Iterable[Problem]) -> None:
    """The only workflow commands that are printed."""
    lines = (escaped_line(line.removeprefix("::")) for line in github_lines(problems))
    _emit("".join(f"::{line}\n" for line in lines))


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


def _may_reach_the_runner() -> bool:
    try:
        is_file = stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except OSError:
        is_file = False
    return os.environ.get("GITHUB_ACTIONS") == "true" and not is_file


def _width(stream: TextIO) -> int | None:
    return min(shutil.get_terminal_size().columns, _WIDEST) if stream.isatty() else None
