"""What the commands that change live systems share: options, the question, the hook, the exit."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from tpuplan.api import settings
from tpuplan.cli import options, output
from tpuplan.cli.exit_codes import Exit
from tpuplan.cli.options import Command
from tpuplan.results.applied import Applied
from tpuplan.views.applied import difference_view

_APPLYING: list[Callable[[Any], Any]] = [
    click.option("--pod", "pods", multiple=True, metavar="NAME", help="Change only this pod."),
    click.option("--yes", "-y", is_flag=True, help="Do not ask."),
    click.option(
        "--take-over",
        is_flag=True,
        help="With --pod: make the pod ours as it is, and bring it to this plan even if that "
        "stops what the plan does not know of.",
    ),
    click.option(
        "--skip", multiple=True, metavar="SWITCH", help="Neither read nor change this switch."
    ),
    click.option(
        "--before-stop",
        metavar="CMD",
        help="Run this before a running slice is stopped. Its name is in $TPUPLAN_SLICE.",
    ),
    click.option(
        "--hook-timeout",
        default="10m",
        show_default=True,
        metavar="T",
        help="How long --before-stop may take for one slice.",
    ),
    click.option(
        "--timeout",
        default="60s",
        show_default=True,
        metavar="T",
        help="How long to wait for a change to show.",
    ),
    click.option(
        "--patience",
        default="10m",
        show_default=True,
        metavar="T",
        help="How long a GKE Slice that was never active may take to become so.",
    ),
    options.state_option,
]


def applying_options(command: Command) -> Command:
    return options.with_options(command, _APPLYING)


def given_orders(given: dict[str, Any]) -> dict[str, Any]:
    """Takes out the options above but --yes, as the keywords of `apply`."""
    if given["take_over"] and not given["pods"]:
        raise click.UsageError(
            "--take-over needs --pod, so that it reaches only the pods you name."
        )
    times = {key: settings.duration(given, key) for key in ("timeout", "patience", "hook_timeout")}
    keys = "pods", "take_over", "skip", "state", "before_stop", *times
    return {key: given.pop(key) for key in keys} | times


class Question:
    """Shows the difference, and asks."""

    def __init__(self, *, yes: bool, form: str, everything: bool) -> None:
        self.yes, self.form, self.everything = yes, form, everything
        self.is_shown = self.is_agreed = False

    def show(self, applied: Applied) -> None:
        if not self.is_shown and applied.was_read:
            self.is_shown = True
            view = difference_view(applied, everything=self.everything)
            output.show(view, sys.stdout if self.form == "text" else sys.stderr)

    def __call__(self, applied: Applied) -> bool:
        self.is_agreed = self._ask(applied)
        return self.is_agreed

    def _ask(self, applied: Applied) -> bool:
        if self.form == "text" or not self.yes:
            self.show(applied)
        if self.yes:
            return True
        if sys.stdin is None or not sys.stdin.isatty():
            output.tell("There is no terminal to ask on; pass --yes to go ahead.")
            return False
        output.show_problems(applied.problems, sys.stderr)
        try:
            return click.confirm("Apply this?", err=True)
        except click.Abort:
            return False


@contextmanager
def ending_on_sigterm() -> Iterator[None]:
    """SIGTERM then acts as Ctrl-C does: calls under way end, and the outcome is recorded."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def exit_code(applied: Applied) -> Exit:
    if applied.ok:
        return Exit.BROKEN if applied.has_broken else Exit.DONE
    if applied.changed or applied.is_pending:
        return Exit.UNFINISHED
    is_interrupted = any(problem.code == "interrupted" for problem in applied.problems)
    return Exit.INTERRUPTED if is_interrupted else Exit.INVALID
