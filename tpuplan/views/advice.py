"""The ways out of trouble, with commands that can be pasted."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from tpuplan.model.commands import Commands
from tpuplan.results.advice import WaysOut
from tpuplan.text.words import listed
from tpuplan.views.layout import bullets, more, paragraph

TITLE = "Ways out"
HINT = "Each was tried alone, so take one and look again."
MOST_ADVICE = 6
_WIDTH = 77
_WORD = re.compile(r"""(?:--\w[\w-]* (?!--))?(?:'[^']*'|"[^"]*"|\S)+""")  # a flag keeps its value


def advice_data(ways: WaysOut) -> dict[str, Any]:
    return {
        "advice": [asdict(advice) for advice in ways.advice],
        "no_way_out": list(ways.hopeless),
        "not_advised": list(ways.untried),
    }


def without_advice(ways: WaysOut, commands: Commands) -> Iterator[str]:
    if ways.hopeless:
        yield f"No mend, move or stop that was tried helps {listed(ways.hopeless, 6)}."
    if ways.untried:
        command = commands.status("--slice", ways.untried[0])
        yield f"Not tried for {listed(ways.untried, 4)}; `{command}` tries harder for one."


def advice_view(ways: WaysOut, commands: Commands, most: int | None) -> RenderableType | None:
    parts: list[RenderableType] = []
    for advice in ways.advice[:most]:
        parts.append(Padding(bullets([advice.summary]), (0, 0, 0, 2), expand=False))
        lines = (line for text in advice.commands for line in _folded(text))
        parts += (Text(line, style="cyan", no_wrap=True, overflow="ignore") for line in lines)
    rest = [more(len(ways.advice) - most)] if most and len(ways.advice) > most else []
    if rest := [*rest, *without_advice(ways, commands)]:
        parts.append(Padding(paragraph(rest), (0, 0, 0, 2), expand=False))
    title = f"{TITLE}. {HINT}" if len(ways.advice) > 1 else TITLE
    return Group(Text(title, style="bold green"), *parts) if parts else None


def _folded(command: str) -> list[str]:
    """Outside any table, whose padding would come after the backslash. A word is never split."""
    first, *words = _WORD.findall(command)
    lines = [f"      {first}"]
    for word in words:
        if cell_len(f"{lines[-1]} {word}") > _WIDTH:
            lines[-1:] = f"{lines[-1]} \\", " " * 7
        lines[-1] += f" {word}"
    return lines
