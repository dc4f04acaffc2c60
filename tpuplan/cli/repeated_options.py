"""A warning for an option that takes one value and was given several."""

from collections import Counter

import click

# They say how a result is worked out or shown, and not what it is.
NEVER_SWEPT = ("--sweep", "--format", "--plot", "--workers", "--dask", "--per-job", "--compare")


def warn_of_repeats(command: click.Command, parent: click.Context, words: list[str]) -> None:
    context = click.Context(command, parent, resilient_parsing=True)  # errors come later
    _, rest, order = command.make_parser(context).parse_args(list(words))
    for option, times in Counter(order).items():
        if times > 1 and _takes_one_value(option):
            _warn(command, max(option.opts, key=len), times)
    if isinstance(command, click.Group) and rest:
        inner = command.get_command(context, rest[0])
        if inner:
            warn_of_repeats(inner, context, rest[1:])


def _takes_one_value(option: click.Parameter) -> bool:
    return isinstance(option, click.Option) and not (
        option.multiple or option.is_flag or option.count
    )


def _warn(command: click.Command, flag: str, times: int) -> None:
    from tpuplan.cli import output  # `tpuplan --help` must not load these
    from tpuplan.model.problem import Problem

    can_sweep = any(option.name == "sweep" for option in command.params)
    mend = "give it once" + ", or use --sweep" * (can_sweep and flag not in NEVER_SWEPT)
    message = f"{flag} is given {times} times, and only the last counts; {mend}"
    output.warn(Problem("repeated-option", message, severity="warning"))
