"""Names: what they may hold, how they match, and how they sort."""

import re
import unicodedata
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache
from typing import TypeVar

from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import quoted, suggestion

Keyword = TypeVar("Keyword", bound=StrEnum)

NAME_BYTES = 240  # a name becomes a file name, and gains a suffix
_FORBIDDEN = re.compile(r"[/\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_MEMBER = re.compile(r"(.*)/([1-9][0-9]{0,5})", re.DOTALL)
_DIGITS = re.compile(r"([0-9]{1,300})")  # `int` refuses thousands of digits


@lru_cache(maxsize=1 << 16)
def fold(name: str) -> str:
    """The form in which names are compared: any letter case, any Unicode composition."""
    name = name.strip()
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name.casefold())


@lru_cache(maxsize=1 << 14)
def natural(name: str) -> tuple[tuple[str | int, ...], str]:
    """A sort key that puts c2 before c10."""
    parts = _DIGITS.split(fold(name))
    return tuple([int(part) if index % 2 else part for index, part in enumerate(parts)]), name


@lru_cache(maxsize=1 << 12)  # the same few cubes and pods are named all through a plan
def parse_name(text: str) -> str:
    name = text.strip()
    if not name:
        raise BadValue("bad-name", "a name cannot be empty; write one")
    if found := _FORBIDDEN.search(name):
        raise BadValue(
            "bad-name",
            f"the name {quoted(name)} holds {quoted(found[0])}; "
            "a name may hold no /, \\ or control character",
        )
    if name in (".", ".."):
        raise BadValue("bad-name", f"{quoted(name)} means a folder; choose another name")
    if len(name.encode()) > NAME_BYTES:
        raise BadValue("limit", f"the name {quoted(name)} is over {NAME_BYTES} bytes; shorten it")
    return name


def parse_slice_name(text: str) -> str:
    """A request's name, or that of a gang's member, such as `pretrain/2`."""
    if "/" in text and (member := _MEMBER.fullmatch(text.strip())):
        return f"{parse_name(member[1])}/{member[2]}"
    return parse_name(text)


def parse_keyword(kind: type[Keyword], noun: str, text: str) -> Keyword:
    try:
        return kind(fold(text))
    except ValueError:
        mend = suggestion(text.strip(), list(kind))
        raise BadValue("bad-value", f"unknown {noun} {quoted(text)}; {mend}") from None


def check_unlike(name: str, others: Iterable[str], noun: str) -> None:
    """For a name that would make something new, as a slip of the keyboard can."""
    for other in others:
        if _skeleton(other) == _skeleton(name) != "" and fold(other) != fold(name):
            raise BadValue(
                "bad-name",
                f"{quoted(name)} would be a second {noun} beside {quoted(other)}; write them "
                "alike, or name them further apart",
            )


@lru_cache(maxsize=1 << 12)
def _skeleton(name: str) -> str:
    """Its words and numbers, in letters of normal width."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"(?<!\d)\.|\.(?!\d)", "", re.sub(r"[\W_]+", ".", plain))
