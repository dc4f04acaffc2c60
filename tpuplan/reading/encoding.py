"""Files as text, in whatever way they were saved."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tpuplan.model import limits
from tpuplan.model.problem import Problem, TpuplanError, refusal


@contextmanager
def refusing_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise refusal("unreadable", "there is no such file; check the path", path) from None
    except IsADirectoryError:
        raise refusal("unreadable", "this is a folder; name a file", path) from None
    except OSError as error:
        raise refusal("unreadable", f"cannot read this file: {error.strerror}", path) from None


def read_bytes(path: Path) -> bytes:
    with refusing_unreadable(path), path.open("rb") as stream:
        # Most files are small, and asking for the whole limit would reserve it for each.
        data = stream.read(2**16)
        if len(data) == 2**16:
            data += stream.read(limits.FILE_BYTES + 1 - len(data))
    if len(data) > limits.FILE_BYTES:
        message = f"the file is over the limit of {limits.FILE_BYTES >> 20} MiB; split it"
        raise TpuplanError([Problem("limit", message, str(path), 1, 1)])
    return data


def holds_exactly(path: str, data: bytes) -> bool:
    """Whether a file has these bytes and no more. False if it cannot be read."""
    try:
        with open(path, "rb", buffering=0) as stream:  # noqa: PTH123
            return stream.read(len(data) + 1) == data
    except OSError:
        return False


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def decode(data: bytes, path: Path) -> str:
    """UTF-8 or UTF-16, as text with plain line ends."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, errors="replace")
        message = (
            f"unknown encoding: the byte 0x{error.object[error.start]:02x} is not valid "
            f"{error.encoding.upper()}; save the file as UTF-8"
        )
        problem = Problem("encoding", message, str(path), *position(before, len(before)))
        raise TpuplanError([problem]) from None
    # A second mark is left by tools that add one without looking; Ctrl-Z by old Windows ones.
    return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def name_on_disk(name: str) -> str:
    """A file name in UTF-8 under any locale, so that a folder from one machine opens on another."""
    return os.fsdecode(name.encode(errors="surrogateescape"))


def position(text: str, offset: int) -> tuple[int, int]:
    """The line and column of an offset, counted from 1."""
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
