"""Write the manual's reference of commands and of problem codes, from the code."""

import inspect
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click

from tpuplan.cli.help_sections import EVERYDAY, sections
from tpuplan.cli.main import COMMANDS, GROUPS, cli
from tpuplan.model.problem_codes import EXPLAINED

_MADE = "<!-- `make reference` writes this page from the code. -->"


def pages() -> dict[str, str]:
    parts = {"commands.md": _commands(), "problems.md": _problems()}
    return {name: "\n\n".join(blocks) + "\n" for name, blocks in parts.items()}


def _commands() -> Iterator[str]:
    yield from ("# Commands", _MADE)
    yield (
        "This page holds the text of `tpuplan COMMAND --help`. [Files and conventions](formats.md"
        "#commands) describes what all commands share, such as their JSON and their exit codes."
    )
    for group, jobs in GROUPS.items():
        rows = (f"| [`{name}`](#{name}) | {job} |" for name, job in jobs.items())
        yield "\n".join([f"| {group} | What it does |", "|---|---|", *rows])
    described: dict[tuple[str, str], str] = {}  # the first command with each table of options
    for name in COMMANDS:
        command = cli.get_command(root := click.Context(cli, info_name="tpuplan"), name)
        assert command
        context = click.Context(command, root, name)
        yield f"## {name}"
        yield f"    tpuplan {name} {' '.join(command.collect_usage_pieces(context))}"
        yield from map(_paragraph, inspect.cleandoc(command.help or "").split("\n\n"))
        for heading, options in sections(context).items():
            table = _table(heading, options, context)
            first = described.setdefault((heading, table), name)
            is_shared = first != name and heading != EVERYDAY
            yield (
                f"It takes the options of [`{first}`](#{first}) under *{heading}*."
                if is_shared
                else table
            )


def _paragraph(text: str) -> str:
    """click leaves as it is a paragraph that begins with a backspace."""
    if not text.startswith("\b"):
        return _with_code(text)
    return "\n".join(f"    {line}".rstrip() for line in text.split("\n")[1:])


def _table(heading: str, options: list[click.Option], context: click.Context) -> str:
    records = (o.get_help_record(context) for o in options if "--help" not in o.opts)
    rows = (
        f"| `{flag}` | {_with_code(' '.join(text.split()))} |".replace(
            flag, flag.replace("|", r"\|")
        )
        for flag, text in filter(None, records)
    )
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *rows])


def _with_code(text: str) -> str:
    return re.sub(r"`[^`]*`|(--[a-z-]+|\$[A-Z_]+)", lambda m: f"`{m[0]}`" if m[1] else m[0], text)


def _problems() -> Iterator[str]:
    yield from ("# Problem codes", _MADE)
    yield (
        "Every error and warning ends with its code in brackets, and has it under `code` in JSON. "
        "A code is never renamed, so a script may match on it. `validate` fails on a warning only "
        "with `--strict`, and `--ignore CODE` waives one."
    )
    for topic, codes in groupby(EXPLAINED, lambda code: code.topic):
        rows = (f"| `{code.name}` | {code.severity} | {code.meaning} |" for code in codes)
        yield f"## {topic}"
        yield "\n".join(["| Code | Severity | Meaning |", "|---|---|---|", *rows])


if __name__ == "__main__":
    for page, content in pages().items():
        (Path(__file__).parent.parent / "docs" / page).write_text(content, encoding="utf-8")
