"""Short labels for long names, which still tell the names apart."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

_WORD = re.compile(r"[0-9]+|[^0-9]")  # a number is kept whole, or left out whole


def short_labels(names: Iterable[str], most: int) -> dict[str, str]:
    """No two are the same, and each is made of its own name. One that cannot be short is whole."""
    words = {name: _WORD.findall(name) for name in names}
    long = {name: its for name, its in words.items() if len(name) > most}
    labels = {name: _ends(its, most) if name in long else name for name, its in words.items()}
    for alike in _clashes(labels):
        start = _shared([words[name] for name in alike])
        end = _shared([words[name][start:][::-1] for name in alike])
        for name in (name for name in alike if name in long):
            labels[name] = _around(words[name], start, len(words[name]) - end, most)
    for alike in _clashes(labels):
        labels |= {name: name for name in alike}
    return labels


def _clashes(labels: dict[str, str]) -> list[list[str]]:
    uses, groups = Counter(labels.values()), dict[str, list[str]]()
    for name, label in labels.items():
        if uses[label] > 1:
            groups.setdefault(label, []).append(name)
    return list(groups.values())


def _shared(lists: Sequence[Sequence[str]]) -> int:
    """How many words they all begin with."""
    columns = enumerate(zip(*lists, strict=False))
    return next((at for at, column in columns if len(set(column)) > 1), min(map(len, lists)))


def _first(words: Iterable[str], most: int) -> list[str]:
    kept: list[str] = []
    for word in words:
        if (most := most - len(word)) < 0:
            break
        kept.append(word)
    return kept


def _ends(words: Sequence[str], most: int) -> str:
    tail = "".join(reversed(_first(reversed(words), most // 2)))
    return f"{''.join(_first(words, most - 1 - len(tail)))}…{tail}"


def _around(words: Sequence[str], start: int, end: int, most: int) -> str:
    """The words in which it differs from its likes, with what fits of those before them."""
    middle = "".join(words[start:end])
    middle = middle if len(middle) < most else _ends(words[start:end], most - 2)
    before = _first(reversed(words[:start]), most - 2 - len(middle))[::-1]
    return "…" * (len(before) < start) + "".join(before) + middle + "…" * (end < len(words))


def common_start(names: Sequence[str]) -> str:
    first, last = min(names, default=""), max(names, default="")
    pairs = enumerate(zip(first, last, strict=False))
    return first[: next((at for at, (one, other) in pairs if one != other), len(first))]
