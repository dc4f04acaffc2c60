"""Slurm's node lists, such as `tpu-c2-[01-06,08],tpu-c3-12`."""

import re
from math import prod

from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import quoted

MOST_NAMES = 2_000_000  # in all the lists of a file; the largest fleet has half as many hosts
_SPAN = r"[0-9]{1,9}(?:-[0-9]{1,9})?"
# Narrower than ClusterShell's own grammar, in which ! & ^ * and @ are operators.
_ITEM = re.compile(rf"(?:[\w.-]++|\[{_SPAN}(?:,{_SPAN})*+\])++")
_PIECE = re.compile(r"(?:[^,\[]++|\[[^\]]*+\]?)++")


def split_list(text: str) -> list[str]:
    """At the commas that are outside brackets."""
    return _PIECE.findall(text)


class HostLists:
    """Names are counted before any is made, so a huge range costs nothing."""

    def __init__(self) -> None:
        self.count = 0
        self._ranges: dict[str, list[str]] = {}  # each partition repeats them

    def expand(self, text: str) -> list[str]:
        items = split_list(text)
        if text.endswith(",") or not all(map(_ITEM.fullmatch, items)):
            raise _malformed(text)
        self.count += sum(map(_size, items))
        if self.count > MOST_NAMES:
            message = (
                f"the file is over the limit of {MOST_NAMES:,} node names; "
                "list only the TPU partitions, with `sinfo -p`"
            )
            raise BadValue("limit", message)
        return [name for item in items for name in self._names(item)]

    def _names(self, item: str) -> list[str]:
        if "[" not in item:
            return [item]
        if item not in self._ranges:
            from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet, NodeSetException

            try:
                self._ranges[item] = list(NodeSet(item, resolver=RESOLVER_NOGROUP))
            except (NodeSetException, ValueError):
                raise _malformed(item) from None
        return self._ranges[item]


def _size(item: str) -> int:
    groups = [
        [[int(end) for end in span.split("-")] for span in group.split(",")]
        for group in re.findall(r"\[(.*?)\]", item)
    ]
    if len(item) > 100_000 or len(groups) > 8 or any(s[0] > s[-1] for g in groups for s in g):
        raise _malformed(item)
    return prod(sum(span[-1] - span[0] + 1 for span in group) for group in groups)


def _malformed(text: str) -> BadValue:
    message = f"{quoted(text)} is not a whole node list; if it was cut short, save `sinfo -N`"
    return BadValue("bad-hosts", message)
