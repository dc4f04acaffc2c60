"""A text file that may be compressed, a pipe, or too large to hold, read as often as needed."""

import bz2
import gzip
import io
import json
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, BinaryIO

from tpuplan.model import limits
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.reading.encoding import decode, refusing_unreadable

_CHUNK = 2**16
_HEAD = 2**18
_UNPACKERS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_NO_TEXT = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): (
        "a workbook or a zip archive; save the sheet as CSV, or unpack it"
    ),
    (b"PAR1\x15",): "a Parquet file; save its table as CSV",
    (b"SQLite format 3\0",): "an SQLite database; save its table as CSV",
    (b"%PDF-",): "a PDF; save the table as CSV",
    (b"\x28\xb5\x2f\xfd",): "compressed with zstd; unpack it",
}


class TextStream:
    """`most_bytes` limits the size after unpacking. `head` is the text's beginning."""

    def __init__(self, path: Path, most_bytes: int = limits.FILE_BYTES) -> None:
        self.path, self._most_bytes = path, most_bytes
        with refusing_unreadable(path):
            self._stored = path if path.is_file() else self._spooled()
            self._check_size(self._stored.stat().st_size)
            with self._stored.open("rb") as stream:
                mark = stream.read(8)
        self._unpack = next((how for m, how in _UNPACKERS.items() if mark.startswith(m)), None)
        with self._bytes() as stream:
            start = stream.read(_HEAD)
        if start[257:262] == b"ustar":
            raise self._refusal("syntax", "this is a tar archive; unpack it")
        for marks, kind in _NO_TEXT.items():
            if start.startswith(marks):
                raise self._refusal("syntax", f"this is {kind}")
        self._encoding = json.detect_encoding(start)
        self.head = "".join(chain(*islice(self.batches(), _HEAD // _CHUNK)))[:_HEAD]
        self._cursor: tuple[int, str, Iterator[str]] = 0, "", self.lines()

    def lines(self) -> Iterator[str]:
        """Each ends in a plain line end, but perhaps the last."""
        return chain.from_iterable(self.batches())

    def line(self, number: int) -> str:
        """Asked for in rising order, all the lines together cost one pass."""
        at, text, rest = self._cursor
        if number < at:
            at, text, rest = 0, "", self.lines()
        if number > at:
            text = next(islice(rest, number - at - 1, None), "").removesuffix("\n")
        self._cursor = max(number, 0), text, rest
        return text

    def batches(self) -> Iterator[list[str]]:
        with self._bytes() as stream, io.TextIOWrapper(stream, self._encoding) as text:
            try:
                while chunk := text.read(_CHUNK) + text.readline(self._most_bytes):
                    self._check_size(stream.tell())
                    # Some tools add a second mark blindly, and old Windows ones end with Ctrl-Z.
                    yield io.StringIO(chunk.lstrip("\ufeff").removesuffix("\x1a")).readlines()
            except UnicodeDecodeError:
                read = stream.tell()
                stream.seek(0)
                decode(stream.read(read), self.path)  # which says where
                raise

    @contextmanager
    def _bytes(self) -> Iterator[BinaryIO]:
        with refusing_unreadable(self.path), self._stored.open("rb") as stream:
            try:
                yield self._unpack(stream) if self._unpack else stream
            except (EOFError, OSError, zlib.error, lzma.LZMAError):
                if not self._unpack:
                    raise
                message = "this compressed file is damaged or cut short; copy it again"
                raise self._refusal("unreadable", message) from None

    def _spooled(self) -> Path:
        """A pipe can be read only once."""
        self._copy = copy = NamedTemporaryFile(prefix="tpuplan-")  # noqa: SIM115
        with self.path.open("rb") as pipe:
            while copy.tell() <= self._most_bytes and (chunk := pipe.read(_CHUNK)):
                copy.write(chunk)
        copy.flush()
        return Path(copy.name)

    def _check_size(self, size: int) -> None:
        if size > (most := self._most_bytes):
            limit = f"{most >> 30} GiB" if most >> 30 else f"{most >> 20} MiB"
            raise self._refusal("limit", f"the file is over the limit of {limit}; split it")

    def _refusal(self, code: str, message: str) -> TpuplanError:
        return TpuplanError([Problem(code, message, str(self.path), 1, 1)])
