"""A text file that may be compressed, or too large to hold, read as often as needed."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from tpuplan.files.reading.encoding import encoding_of, refusing_unreadable
from tpuplan.model import limits
from tpuplan.model.problem import Problem, TpuplanError

_CHUNK = 2**20
_HEAD = 2**18
_GZIP = b"\x1f\x8b"
_UNPACKERS: dict[bytes, Any] = {_GZIP: gzip.open, b"BZh91AY": bz2.open, b"\xfd7zXZ": lzma.open}
_AS_WINDOWS = "tpuplan-cp1252"


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_AS_WINDOWS, _as_windows)


class TextStream:
    """`most_bytes` limits the size after unpacking. `head` is the text's beginning."""

    def __init__(self, path: Path, most_bytes: int = limits.FILE_BYTES) -> None:
        self.path, self._most_bytes = path, most_bytes
        with refusing_unreadable(path):
            self._stored = path if path.is_file() else self._spooled()
            self.stored_bytes = self._stored.stat().st_size
            with self._stored.open("rb") as stream:
                mark = stream.read(8)
        self._check_size(self.stored_bytes)
        self._unpack = next((how for m, how in _UNPACKERS.items() if mark.startswith(m)), None)
        self.is_packed = self._unpack is not None
        with self._bytes() as stream:
            start = stream.read(_HEAD)
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            message = "this is a workbook or a zip archive; save the sheet as CSV, or unpack it"
            raise self._refusal("syntax", message)
        if mark.startswith(_GZIP):
            self._check_gzip_trailer()
        self._encoding = encoding_of(start)
        self._is_plain = self._encoding.startswith("utf-8") and b"\n" in start
        with self._text() as text:
            self.head = text.read(_HEAD).lstrip("\ufeff").removesuffix("\x1a")
        self._cursor: tuple[int, str, Iterator[str]] = 0, "", self.lines()

    def lines(self) -> Iterator[str]:
        """Each ends in a plain line end, but perhaps the last."""
        return chain.from_iterable(self._batches())

    def line(self, number: int) -> str:
        """Asked for in rising order, all the lines together cost one pass."""
        at, text, rest = self._cursor
        if number < at:
            at, text, rest = 0, "", self.lines()
        if number > at:
            text = next(islice(rest, number - at - 1, None), "").removesuffix("\n")
        self._cursor = max(number, 0), text, rest
        return text

    def chunks(self) -> Iterator[bytes]:
        """Whole lines in bulk, with ASCII as itself. It refuses a file that unpacks too large."""
        with self._bytes() as stream:
            text = None if self._is_plain else self._decoded(stream)
            while chunk := (
                (text.read(_CHUNK) + text.readline(_CHUNK)).encode()
                if text
                else stream.read(_CHUNK) + stream.readline(_CHUNK)
            ):
                self._check_size(stream.tell())
                yield chunk

    def _batches(self) -> Iterator[list[str]]:
        with self._text() as text:
            # A second mark is left by tools that add one blindly; Ctrl-Z by old Windows ones.
            batch = [text.readline(self._most_bytes).lstrip("\ufeff")]
            while batch:
                batch[-1] = batch[-1].removesuffix("\x1a")
                yield batch
                batch = text.readlines(2**16)

    @contextmanager
    def _bytes(self) -> Iterator[BinaryIO]:
        with refusing_unreadable(self.path), self._stored.open("rb") as stream:
            try:
                yield self._unpack(stream) if self._unpack else stream
            except UnicodeError:
                message = f"this is not valid {self._encoding.upper()}; save the file as UTF-8"
                raise self._refusal("encoding", message) from None
            except (EOFError, OSError, zlib.error, lzma.LZMAError):
                if not self._unpack:
                    raise
                message = "this compressed file is damaged or cut short; copy it again"
                raise self._refusal("unreadable", message) from None

    @contextmanager
    def _text(self) -> Iterator[TextIO]:
        with self._bytes() as stream, self._decoded(stream) as text:
            yield text

    def _decoded(self, stream: BinaryIO) -> TextIO:
        errors = _AS_WINDOWS if self._encoding == "utf-8" else "strict"
        return io.TextIOWrapper(stream, self._encoding, errors)

    def _spooled(self) -> Path:
        """A pipe can be read only once."""
        from tempfile import mkstemp

        with self.path.open("rb") as pipe:
            handle, name = mkstemp(prefix="tpuplan-")
            weakref.finalize(self, Path(name).unlink, missing_ok=True)
            with os.fdopen(handle, "wb") as copy:
                while copy.tell() <= self._most_bytes and (chunk := pipe.read(_CHUNK)):
                    copy.write(chunk)
        return Path(name)

    def _check_gzip_trailer(self) -> None:
        """It states the size. A file that was cut short has none, so its start must agree."""
        with self._stored.open("rb") as stream:
            packed = stream.read(2**16)
            stream.seek(-4, os.SEEK_END)
            stated = int.from_bytes(stream.read(), "little")
        try:
            ratio = len(zlib.decompressobj(wbits=31).decompress(packed)) / len(packed)
        except zlib.error:
            return  # reading it will say so
        if ratio * self.stored_bytes > self._most_bytes / 2:
            self._check_size(stated)

    def _check_size(self, size: int) -> None:
        if size > (most := self._most_bytes):
            limit = f"{most >> 30} GiB" if most >> 30 else f"{most >> 20} MiB"
            raise self._refusal("limit", f"the file is over the limit of {limit}; split it")

    def _refusal(self, code: str, message: str) -> TpuplanError:
        return TpuplanError([Problem(code, message, str(self.path), 1, 1)])
