"""Nodes as records with named fields: from `scontrol show nodes`, or in Slurm's JSON."""

import re
from collections.abc import Iterator

from tpuplan.integrations.slurm.node_states import Health, health_of, is_state
from tpuplan.integrations.slurm.sinfo_columns import Cells
from tpuplan.reading.json_file import listed_items
from tpuplan.reading.plain_data import dig
from tpuplan.reading.source import Source

Records = Iterator[tuple[int, Cells]]  # each with its line

_NODE = re.compile(r"(?m)^[ \t]*NodeName=(\S+)")
_STATE = re.compile(r"(?<!\S)State=(\S+)(?=\s)")  # one at the very end may have been cut
_REASON = re.compile(r"(?m)(?<!\S)Reason=(.*?)(?: \[\S+@\S+\]| (?:Comment|Extra)=|$)")


def is_scontrol(text: str) -> bool:
    return bool(_NODE.search(text))


def scontrol_records(source: Source) -> Records:
    before, *pieces = _NODE.split(source.text)
    line = before.count("\n") + 1
    for name, fields in zip(pieces[::2], pieces[1::2], strict=True):
        found = {"state": _STATE.search(fields), "reason": _REASON.search(fields)}
        yield line, {"hosts": name} | {key: match[1] for key, match in found.items() if match}
        line += fields.count("\n")


def json_records(source: Source) -> Records:
    """`sinfo` lists groups of nodes from Slurm 23.02 on. Before, and in `scontrol`, each node."""
    for line, item in listed_items(source, "sinfo", "nodes"):
        names = _texts(dig(item, "nodes", "nodes") or dig(item, "name"))
        if not names and "nodes" not in (item if isinstance(item, dict) else ()):
            message = "this JSON lists no Slurm node; save `scontrol show nodes --json`"
            raise source.fatal(line, 1, "unknown-format", message)
        words = _texts(dig(item, "node", "state") or dig(item, "state"))
        if isinstance(dig(item, "state"), str) and "state_flags" not in item:
            # Only its flags would say that it is drained.
            words = [word for word in words if not is_state(word) or health_of(word) > Health.WELL]
        cells = {
            "hosts": ",".join(names),
            "state": "+".join(words and words + _texts(dig(item, "state_flags"))),
            "reason": " ".join(_texts(dig(item, "reason", "description") or dig(item, "reason"))),
        }
        if names:
            yield line, {key: text for key, text in cells.items() if text}


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [text for text in values if isinstance(text, str) and text]
