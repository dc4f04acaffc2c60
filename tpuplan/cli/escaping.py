"""What `output.py` does to text, so that a user's can only be read, and never obeyed."""

import re
from typing import TYPE_CHECKING

from tpuplan.text.words import printable

if TYPE_CHECKING:
    from rich.console import RenderableType

_COMMAND = re.compile(r"(?:^|(?<=\r))([^\S\r\n]*)(?=::)", re.MULTILINE)


def without_commands(text: str) -> str:
    """GitHub's runner obeys `::` at the start of a line, after any space, and `##[` anywhere.

    JSON keeps its meaning: none of its lines starts so, and it has `##[` only within a string.
    """
    text = text.replace("##[", r"##\u005b")
    return _COMMAND.sub(r"\1\\", text) if "::" in text else text


def escaped(text: str) -> str:
    """Lines, which stay apart."""
    return without_commands("\n".join(map(printable, text.split("\n"))))


def escaped_line(text: str) -> str:
    return without_commands(printable(text))


def escaped_view(view: "RenderableType") -> "RenderableType":
    """Each text becomes one line. That is done before the layout, so that columns stay straight."""
    from rich.columns import Columns
    from rich.console import Group
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    def visit(part: "RenderableType") -> "RenderableType":
        if isinstance(part, str):
            return escaped_line(part)
        if isinstance(part, Text):
            part.plain = escaped_line(part.plain)
        elif isinstance(part, Group | Columns):
            part.renderables[:] = map(visit, part.renderables)
        elif isinstance(part, Padding):
            part.renderable = visit(part.renderable)
        elif isinstance(part, Table):
            for column in part.columns:
                column.header = visit(column.header)
                column._cells[:] = map(visit, column.cells)
        else:
            raise TypeError(f"the text of a {type(part).__name__} cannot be escaped")
        return part

    return visit(view)
