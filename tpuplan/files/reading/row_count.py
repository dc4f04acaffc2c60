"""Whether a sheet has too many rows, found far sooner than by reading them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

_QUOTE, _LINE_END = b'"\n'
_INDENT = 16


def is_over(chunks: Iterable[bytes], most: int, header_line: int, separator: str) -> bool:
    """It never counts too many: empty rows, comments and line ends in quotes are left out."""
    import numpy as np

    blank = b' \t\r\xc2\xa0"' + separator.encode()
    comments = b"#" if ";" in separator else b"#;"
    no_row = re.compile(
        rb'\n(?:[%b]*+(?=\n)|[ \t"]*+[%b])' % (re.escape(blank), re.escape(comments))
    )
    is_blank, ends_row = np.zeros((2, 256), bool)
    is_blank[list(blank)] = ends_row[list(comments + b"\n")] = True
    rows = quotes_before = 0
    for chunk in _after(header_line, chunks):
        data = np.frombuffer(chunk, np.uint8)
        ends = np.flatnonzero(data == _LINE_END)
        # The pattern is slow, so first see whether every line soon shows itself to be a row.
        at = np.append(0, ends + 1)[:-1]
        for _ in range(_INDENT):
            if not len(at) or ends_row[data[at]].any():
                break
            at = at[is_blank[data[at]]] + 1
        if len(at):
            rows -= len(no_row.findall(b"\n" + chunk))
        if quotes_before % 2 or _QUOTE in chunk:
            quotes = np.flatnonzero(data == _QUOTE)
            ends = ends[(quotes.searchsorted(ends) + quotes_before) % 2 == 0]
            quotes_before += len(quotes)
        if (rows := rows + len(ends)) > most:
            return True
    return False


def _after(lines: int, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Less the first lines, and with a line end after the last."""
    held = b""
    for chunk in chain(chunks, [b""]):
        if lines:
            *dropped, chunk = chunk.split(b"\n", lines)
            lines -= len(dropped)
        if held:
            yield held if chunk or held.endswith(b"\n") else held.removesuffix(b"\x1a") + b"\n"
        held = b"" if lines else chunk
