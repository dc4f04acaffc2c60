"""What every command shares: --format, exit codes, and errors without a traceback."""

import os
import sys
from collections.abc import Callable
from enum import IntEnum
from functools import wraps
from typing import Any

import click

from tpuplan.cli import output
from tpuplan.cli.flags import choice, option
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.results.verdict import Verdict
from tpuplan.text.bad_value import BadValue
from tpuplan.views.problems import verdict_data


class Exit(IntEnum):
    DONE = 0
    INVALID = 1
    USAGE = 2
    UNPLACED = 3
    BROKEN = 4
    UNFINISHED = 5
    INTERNAL = 70
    INTERRUPTED = 130


def framed(*formats: str) -> Callable[[Callable[..., Exit | None]], Callable[..., None]]:
    """Give a command --format (text, json and any others), and turn its end into an exit code."""

    def decorate(run: Callable[..., Exit | None]) -> Callable[..., None]:
        @option(
            "--format",
            "How to print the result.",
            choice(["text", "json", *formats]),
            key="form",
            default="text",
        )
        @wraps(run)
        def guarded(form: str, **options: Any) -> None:
            sys.exit(int(_run(lambda: run(form=form, **options), form)))

        return guarded

    return decorate


def _run(run: Callable[[], Exit | None], form: str) -> Exit:
    try:
        return run() or Exit.DONE
    except click.ClickException:
        raise
    except TpuplanError as error:
        misused = error.problems[0].code == "usage"
        return _refuse(error.problems, form, Exit.USAGE if misused else Exit.INVALID)
    except BadValue as error:
        return _refuse((Problem(error.code, str(error)),), form, Exit.INVALID)
    except OSError as error:
        problem = Problem(
            "unreadable", str(error.strerror or error), error.filename and str(error.filename)
        )
        return _refuse((problem,), form, Exit.INVALID)
    except KeyboardInterrupt:
        output.tell("Interrupted.")
        return Exit.INTERRUPTED
    except Exception as error:
        if os.environ.get("TPUPLAN_DEBUG"):
            raise
        message = (
            f"a fault in tpuplan itself ({type(error).__name__}: {error}); "
            "please report it, with the output of a run with TPUPLAN_DEBUG=1"
        )
        return _refuse((Problem("internal", message),), form, Exit.INTERNAL)


def _refuse(problems: tuple[Problem, ...], form: str, code: Exit) -> Exit:
    output.show_problems(problems, sys.stderr)
    if form == "json":
        output.show_json(verdict_data(Verdict(problems, {})))
    elif form == "github":
        output.annotate(problems)
    return code
