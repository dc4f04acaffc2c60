"""Flags, declared as their help shows them."""

import shlex
from collections.abc import Callable, Collection, Iterable
from functools import reduce
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
# Whether a path exists or can be read is input, not usage: the readers report that.
PATH = click.Path(path_type=Path, readable=False)
_TYPED = click.core.ParameterSource.COMMANDLINE


class HeadedOption(click.Option):
    heading = ""  # in the help; an everyday option has none


def option(usage: str, text: str, kind: Any = None, key: str = "", **more: Any) -> Decorator:
    """`--yes` is a switch, `--out DIR` takes a value, and `--pod NAME...` may be repeated."""
    names = [word for word in usage.split() if word.startswith("-")]
    value = usage.split()[-1] if usage.split() != names else ""
    if value or kind:
        more |= {"metavar": value.removesuffix("...") or None, "multiple": value.endswith("...")}
    else:
        more["is_flag"] = True
    shows = more.get("default", "") != ""
    return click.option(
        *names,
        *[key] * bool(key),
        cls=HeadedOption,
        type=kind,
        help=text,
        show_default=shows,
        **more,
    )


def whole(least: int, most: int | None = None) -> click.IntRange:
    return click.IntRange(least, most)


def choice(words: Iterable[str]) -> click.Choice[str]:
    return click.Choice(list(map(str, words)), case_sensitive=False)


def together(*options: Decorator) -> Decorator:
    """The help lists them in this order."""
    return lambda command: reduce(lambda inner, outer: outer(inner), reversed(options), command)


def under(heading: str, *options: Decorator) -> Decorator:
    """The help lists these under a heading, after the everyday ones."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        earlier = len(getattr(command, "__click_params__", ()))
        command = together(*options)(command)
        for param in vars(command)["__click_params__"][earlier:]:
            param.heading = heading
        return command

    return decorate


def as_typed(without: Collection[str]) -> str:
    """The command that is running, as a line for a shell, without some of its options."""
    context = click.get_current_context()
    words = ["tpuplan", context.info_name or ""]
    for param in context.command.params:
        name = param.name or ""
        if name in without or context.get_parameter_source(name) is not _TYPED:
            continue
        given = context.params[name]
        for value in given if isinstance(given, tuple) else [given]:
            if isinstance(value, bool):
                words.append((param.opts if value else param.secondary_opts)[0])
            else:
                words += [*param.opts[: isinstance(param, click.Option)], str(value)]
    return shlex.join(words)
