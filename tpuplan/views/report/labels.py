"""Short labels for long names, which still tell the names apart."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

_CONTEXT = 3  # characters kept on each side of where alike names differ


def short_labels(names: Iterable[str], most: int) -> dict[str, str]:
    """A label of about `most` characters for each name. No two are the same."""
    alike = defaultdict(list)
    for name in dict.fromkeys(names):
        alike[_elided(name, most)].append(name)
    labels: dict[str, str] = {}
    for label, group in alike.items():
        labels |= _differences(group, most) if len(group) > 1 else {group[0]: label}
    uses, numbers = Counter(labels.values()), Counter[str]()
    for name, label in labels.items():
        if uses[label] > 1 and label != name:
            numbers[label] += 1
            labels[name] = f"{label}\\{numbers[label]}"  # no name holds a backslash
    return labels


def common_start(names: Sequence[str]) -> str:
    first, last = min(names, default=""), max(names, default="")
    pairs = enumerate(zip(first, last, strict=False))
    return first[: next((at for at, (one, other) in pairs if one != other), len(first))]


def _elided(name: str, most: int) -> str:
    head = (most - 1) // 2
    return name if len(name) <= most else f"{name[:head]}…{name[head + 1 - most :]}"


def _differences(names: list[str], most: int) -> dict[str, str]:
    head = most // 3
    start = max(head, len(common_start(names)) - _CONTEXT)
    tail = max(0, len(common_start([name[::-1] for name in names])) - _CONTEXT)
    return {
        name: f"{name[:head]}…{_elided(name[start : len(name) - tail], most - head - 2)}"
        + "…" * bool(tail)
        for name in names
    }
