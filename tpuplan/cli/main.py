"""The `tpuplan` command. A subcommand's module is loaded only when it runs."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from keyword import iskeyword
from pathlib import Path

import click

from tpuplan import __version__
from tpuplan.cli.escaping import escaped, escaped_line
from tpuplan.cli.repeated_options import warn_of_repeats

GROUPS = {
    "Set up": {
        "init": "Write a commented starter fleet and requests file.",
        "import": "Make or refresh a fleet from a sheet, NetBox, Slurm or GKE.",
        "adopt": "Write requests for the slices that already run.",
        "cabling": "List every fibre for the installers.",
        "emulate": "Serve the fleet's switches on this machine, to rehearse.",
    },
    "For operators": {
        "status": "Show each pod: used, free, failed, and what still fits.",
        "mark": "Record a failure, a mend, a drain or maintenance.",
        "allocate": "Place and repair slices, and write every switch's program.",
        "apply": "Bring the live switches or cluster to the plan.",
        "sync": "Refresh, allocate and apply, once or unattended.",
        "drift": "Compare what the live systems hold with the plan.",
        "log": "Show what happened to each slice, and why.",
        "rollback": "Put the slices back as they stood before a change.",
        "report": "Show what needs a person, and the fleet, as one HTML page.",
        "export": "Write the plan for switches, GKE, launchers or routers.",
    },
    "For capacity planners": {
        "goodput": "Give exact goodput and availability.",
        "size": "Give the fleet that a demand needs, and its cost.",
        "simulate": "Simulate a fleet over time.",
        "shapes": "Rank the shapes and wirings of a size.",
        "analyze": "Give one slice's hops, bisection and collective rates.",
        "stragglers": "Compare ways of dealing with slow workers.",
    },
    "For CI": {
        "validate": "Check any tpuplan files and folders.",
        "verify": "Prove that the switch programs build the plan's slices.",
        "schema": "Print the JSON Schema of a file format.",
    },
}
COMMANDS = [name for group in GROUPS.values() for name in group]
# These need nearly all that they make until they end.
_KEEP_ALL = ("allocate", "mark", "status", "verify")


@contextmanager
def _usage_escaped() -> Iterator[None]:
    """click prints these errors itself, and they quote the command line."""
    try:
        yield
    except click.UsageError as error:
        is_help = isinstance(error, click.exceptions.NoArgsIsHelpError)
        if is_help or escaped_line(error.message) == error.message:
            raise
        raise click.UsageError(escaped_line(error.format_message()), error.ctx) from None


def _show_traceback(_: object, error: BaseException, __: object) -> None:
    from traceback import format_exception

    sys.stderr.write(escaped("".join(format_exception(error))))


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = cmd_name + "_" * iskeyword(cmd_name)
        command: click.Command = import_module(f"tpuplan.cli.commands.{module}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _usage_escaped():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _usage_escaped():
            return super().invoke(ctx)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            warn_of_repeats(command, ctx, words)
        return name, command, words

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, group in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), job) for name, job in group.items()])


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 80},
)
@click.version_option(__version__, prog_name="tpuplan", message="%(prog)s %(version)s")
def cli() -> None:
    """Plan slices and switch programs for pods of TPU-style cubes.

    \b
    Example:
      tpuplan init
      tpuplan allocate fleet.yaml requests.yaml

    \b
    Exit codes:
      0 done    1 invalid input or a failed check    2 wrong usage
      3 a request is unplaced    4 a slice is broken
      5 a live change is unfinished    70 a fault in tpuplan
    """


def main() -> None:
    if sys.argv[1:2] == ["sync"] and any(word.startswith("--every") for word in sys.argv):
        # A service may be stopped while its libraries still load, or after its loop has ended.
        signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):  # a name in any script, on any terminal
            stream.reconfigure(errors="backslashreplace")
    sys.excepthook = _show_traceback
    # Several threads make sums differ in their last digits, and cost start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading libraries and large files makes many objects and little garbage.
    gc.set_threshold(2_000_000 if sys.argv[1:2] and sys.argv[1] in _KEEP_ALL else 100_000)
    atexit.register(gc.freeze)  # or Python would search them all for cycles as it ends
    try:
        cli(prog_name="tpuplan")
    except OSError as error:  # only help and the version are printed outside a command
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(f"error: cannot print: {error.strerror} [unwritable]")
