"""Refusing a YAML or JSON file that is over a count limit, without the seconds of parsing it.

The counts come from the punctuation that is left once all text is cut out, and err low. What they
miss, the parser and the models still refuse.
"""

import re
from collections.abc import Iterator
from functools import cache

from tpuplan.files.reading.encoding import position
from tpuplan.files.reading.source import Source
from tpuplan.model import limits

_LISTS = {
    "fleet": {"pods": limits.PODS, "cubes": limits.CUBES, "failures": limits.FAILURES},
    "requests": {"slices": limits.SLICES},
}
_FEWEST_MARKS = limits.SLICES  # a file with fewer is parsed quickly enough
_FIRST_PIECE = 6 << 20
_BLOCK_TEXT = re.compile(
    r"(?m)^( *+)[^\n]*[:-] +[|>][-+0-9]* *(?:#.*)?\n(?:(?:\1 .*| *)(?:\n|\Z))*"
)
# The text may have been cut inside the quotes.
_QUOTES_OR_COMMENT = re.compile(
    r""""(?<![^\s:,\[{]")(?:[^"\\]++|\\.?)*+"?|'(?<![^\s:,\[{]')[^']*+(?:''[^']*+)*+'?|#(?<!\S#).*"""
)
_PLAIN_TEXT = re.compile(r"\n[ -]*+(?:\w+: ++)?+[^\s\[{&!][^\n,\[{]*+[,\[{].*")
_GANG = re.compile(r"count(?<!\wcount)\s*: *([0-9]{1,3})\b")  # a larger one may be a mistake
_BLOCK_KEY = re.compile(r"\n[ -]*+\w++:\s")
_BLOCK_ITEM = re.compile(r"\n *+-(?:( ++\w++:\s)| )")
_BLOCK_LIST = re.compile(r":\s*\n( *)- ")
_INNERMOST = re.compile(r"\{[^\[\]{}]*+\}")
_FLAT_LIST = re.compile(r"\[[^\[\]{}]*+(?:\]|\Z)")
_KEY_BEFORE = re.compile(r"(\w+)\s*:?\s*$")


def over_the_limit(limit: int, what: str) -> str:
    return f"the file is over the limit of {limit:,} {what}; split it"


def refuse_if_oversize(source: Source) -> None:
    text = source.text
    if (marks := text.count(",") + text.count("- ") + text.count(":")) < _FEWEST_MARKS:
        return
    kind = re.search(r"tpuplan/(\w+)/", text)
    lists, end = _LISTS.get(kind[1], {}) if kind else {}, 0
    if not lists and marks < limits.ITEMS:  # as the plan of a large fleet is
        return
    while end < len(text):
        end = max(_FIRST_PIECE, 3 * end)
        end = len(text) if 2 * end > len(text) else end
        for what, count, limit in _counts(_skeleton(text[:end], lists), lists):
            if count > limit:
                key = re.search(rf"\b{what}\"?\s*:", text) if what in lists else None
                place = position(text, key.start() if key else 0)
                raise source.fatal(*place, "limit", over_the_limit(limit, what))


def _skeleton(text: str, keys: dict[str, int]) -> str:
    if any(sign in text for sign in (": |", ": >", "- |", "- >")):
        text = _BLOCK_TEXT.sub("", text)
    for key in (*keys, "count"):
        text = text.replace(f'"{key}"', key)
    text = _QUOTES_OR_COMMENT.sub(" ", text)
    if text.lstrip().startswith(("{", "[")):
        return text.replace("\n", " ")
    return _PLAIN_TEXT.sub("", text) if any(sign in text for sign in ",[{") else text


def _counts(skeleton: str, lists: dict[str, int]) -> Iterator[tuple[str, int, int]]:
    """What is counted, at least how many there are, and the limit. The quickest come first."""
    mappings, commas = skeleton.count("{"), skeleton.count(",")
    opened = mappings + skeleton.count("[") - skeleton.count("[]") - skeleton.count("{}")
    yield "values", max(commas + opened, skeleton.count(": ")), limits.VALUES
    yield "mappings", mappings, limits.MAPPINGS
    totals = dict.fromkeys(lists, 0)
    for key, items in _lists(skeleton):
        if key in totals:
            totals[key] += items
            yield key, totals[key], lists[key]
        yield "items in one list", items, limits.ITEMS
    if "slices" in lists:
        counts = list(map(int, _GANG.findall(skeleton)))
        yield "slices", sum(counts) + max(0, totals["slices"] - len(counts)), lists["slices"]
    starts = _BLOCK_ITEM.findall(skeleton)
    yield "mappings", mappings + len(starts) - starts.count(""), limits.MAPPINGS
    values = commas + opened + len(starts) + len(_BLOCK_KEY.findall(skeleton))
    yield "values", values, limits.VALUES


def _lists(skeleton: str) -> Iterator[tuple[str, int]]:
    """The key and the length of each list, but for those too short to matter."""
    for found in _BLOCK_LIST.finditer(skeleton):
        indent, start = found[1], found.start()
        end = _end_of_list(len(indent)).search(skeleton, found.end())
        items = skeleton.count(f"\n{indent}- ", start, end.start() if end else None)
        yield _key_before(skeleton, start, items), items
    length = 0
    for _ in range(limits.NESTING):
        if length == len(skeleton) or "[" not in skeleton:
            break
        length, skeleton = len(skeleton), _INNERMOST.sub("0", skeleton)
        for found in _FLAT_LIST.finditer(skeleton):
            items = found[0].rstrip("] \n").removesuffix(",").count(",") + 1
            yield _key_before(skeleton, found.start(), items), items
        skeleton = _FLAT_LIST.sub("0", skeleton)


def _key_before(skeleton: str, offset: int, items: int) -> str:
    found = _KEY_BEFORE.search(skeleton, max(0, offset - 12), offset) if items > 16 else None
    return found[1] if found else ""


@cache
def _end_of_list(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n(?! {{{indent}}}[ -]| *\n)")
