"""The few shapes that every terminal view is made of. Users' text is never read as markup.

A line end within a text is printed as a space, as it may be a user's. `paragraph` makes lines.
"""

from collections.abc import Collection, Iterable, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

Cell = str | int | Text


def table(
    headers: Sequence[str], rows: Iterable[Sequence[Cell]], right: Collection[int] = ()
) -> Table:
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for index, header in enumerate(headers):
        title = paragraph(header.split("\n"))
        grid.add_column(title, justify="right" if index in right else "left", overflow="fold")
    for row in rows:
        grid.add_row(*map(_cell, row))
    return grid


def paragraph(lines: Iterable[str]) -> Group:
    return Group(*map(Text, lines))


def pairs(rows: Iterable[tuple[str, Cell]]) -> Table:
    """Labels, each with a value that wraps beside it."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(overflow="fold", max_width=30)
    grid.add_column(overflow="fold", ratio=1)
    for label, value in rows:
        grid.add_row(Text(label, style="bold"), _cell(value))
    return grid


def bullets(lines: Sequence[str], most: int | None = None) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(overflow="fold")
    for line in lines[:most]:
        grid.add_row("-", Text(line))
    if most and len(lines) > most:
        grid.add_row("", Text(more(len(lines) - most)))
    return grid


def more(count: int) -> str:
    return f"... and {count:,} more (--all shows them)"


def section(title: str, body: RenderableType, style: str = "bold") -> Group:
    return Group(Text(title, style=style), Padding(body, (0, 0, 0, 2), expand=False))


def page(*parts: RenderableType | None) -> Group:
    """The parts that exist, with a blank line between them."""
    spaced: list[RenderableType] = []
    for part in parts:
        if part is not None:
            spaced += [Text(part) if isinstance(part, str) else part, Text()]
    return Group(*spaced[:-1])


def _cell(value: Cell) -> Text:
    if isinstance(value, Text):
        return value
    return Text(f"{value:,}" if isinstance(value, int) else value)


def listing(
    title: str, lines: Sequence[str], most: int | None, style: str = "bold"
) -> RenderableType | None:
    return section(title, bullets(lines, most), style) if lines else None
