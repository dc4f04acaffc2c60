"""What the commands that change live systems share: options, the question, the hook, the exit."""

import signal
import sys
from contextlib import AbstractContextManager
from typing import Any

import click

from tpuplan.api import settings
from tpuplan.cli import options, output
from tpuplan.cli.exit_codes import Exit
from tpuplan.cli.flags import option, together, under
from tpuplan.model.signals import handling
from tpuplan.results.applied import Applied
from tpuplan.views.applied import difference_view

applying_options = together(
    option("--pod NAME...", "Change only this pod.", key="pods"),
    option("--yes -y", "Do not ask."),
    under(
        "Hooks",
        option(
            "--before-stop CMD",
            "Run this before a running slice is stopped. Its name is in $TPUPLAN_SLICE.",
        ),
        option(
            "--on-ready CMD", "Run this when a slice is ready for its job to start, or start again."
        ),
        option("--hook-timeout T", "How long either hook may take for one slice.", default="10m"),
    ),
    under(
        "When a live system is in trouble",
        option(
            "--take-over",
            "With --pod: make the pod ours as it is, and bring it to this plan even if that "
            "stops what the plan does not know of.",
        ),
        option("--skip SWITCH...", "Neither read nor change this switch."),
        option("--timeout T", "How long to wait for a change to show.", default="60s"),
        option(
            "--patience T",
            "How long a GKE Slice that was never active may take to become so.",
            default="10m",
        ),
    ),
    options.state_option,
)


def given_orders(given: dict[str, Any]) -> dict[str, Any]:
    """Takes out the options above but --yes, as the keywords of `apply`."""
    if given["take_over"] and not given["pods"]:
        raise click.UsageError(
            "--take-over needs --pod, so that it reaches only the pods you name."
        )
    times = {key: settings.duration(given, key) for key in ("timeout", "patience", "hook_timeout")}
    keys = "pods", "take_over", "skip", "state", "before_stop", "on_ready", *times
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


def ending_on_sigterm() -> AbstractContextManager[None]:
    """SIGTERM then acts as Ctrl-C does: calls under way end, and the outcome is recorded."""
    return handling(signal.default_int_handler, signal.SIGTERM)


def exit_code(applied: Applied) -> Exit:
    if applied.ok:
        return Exit.BROKEN if applied.has_broken else Exit.DONE
    if applied.is_unfinished:
        return Exit.UNFINISHED
    is_interrupted = any(problem.code == "interrupted" for problem in applied.problems)
    return Exit.INTERRUPTED if is_interrupted else Exit.INVALID
