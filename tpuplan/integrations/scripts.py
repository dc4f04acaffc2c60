"""What the exported shell scripts share."""

import textwrap
from collections.abc import Iterable

from tpuplan.model.live_table import LiveTable


def script(comments: Iterable[str], commands: Iterable[str]) -> str:
    lines = [
        f"# {line}" for text in comments for line in textwrap.wrap(text, 78, break_on_hyphens=False)
    ]
    return "\n".join(["#!/bin/sh", *lines, "set -eu", *commands, ""])


def assumption(
    pod: str, switch: str, assumed: LiveTable, source: str, circuits: Iterable[str]
) -> list[str]:
    holds = f"exactly these circuits: {' '.join(circuits)}" if assumed.pairs else "no circuit."
    return [
        f"Switch {pod}/{switch}. Removals come first. A call can succeed in part, so read the "
        "switch back afterwards, and run `tpuplan drift`.",
        f"This assumes, from {source}, that the switch now holds {holds}",
    ]
