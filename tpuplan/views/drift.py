"""Drift, as a summary and as JSON."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from rich.console import Group

from tpuplan.model.circuit import Table
from tpuplan.results.drift import Drift, Flaw
from tpuplan.text.words import counted, listed, quoted
from tpuplan.views.applied import resources_table
from tpuplan.views.layout import bullets, more, page, paragraph, section, table
from tpuplan.views.problems import problem_data

MOST_ROWS = 20


def drift_data(drift: Drift) -> dict[str, Any]:
    """What the JSON holds beside the keys of changes.yaml."""
    return {
        "ok": drift.ok,
        "findings": [asdict(finding) for finding in drift.findings],
        "resources": list(map(vars, drift.resources)),
        "unknown": ["/".join(key) for key in drift.unknown],
        "failed": ["/".join(key) for key in drift.failed],
        "unplaceable": [
            {"switch": "/".join(switch), "key": key} for switch, key in drift.unplaceable
        ],
        "problems": [problem_data(problem) for problem in drift.problems],
        "checked": {"switches": drift.compared, "clusters": drift.clusters - drift.unread_clusters},
    }


def drift_view(drift: Drift, *, is_live: bool, everything: bool) -> Group:
    most = None if everything else MOST_ROWS
    rows = [
        [
            f"{f.pod}/{f.switch}",
            f"N{f.north}-S{f.south}",
            f.kind + (f" ({f.state})" if f.state else ""),
            listed(f.slices) or "-",
        ]
        for f in drift.findings[:most]
    ]
    mends = [
        f"{c.pod}/{c.switch}: "
        + ", then ".join(
            f"{verb} {_circuits(t)}" for verb, t in (("remove", c.remove), ("add", c.add)) if t
        )
        for c in drift.changes
    ]
    kinds = Counter(finding.kind for finding in drift.findings)
    tally = listed(f"{kinds[kind]:,} {kind}" for kind in Flaw if kinds[kind])
    compared = f"Compared {counted(drift.compared, 'switch', 'switches')}"
    lines = [f"{compared}: {tally or 'no circuit differs'}."]
    if drift.unknown and not drift.compared:
        lines = ["No switch could be read."]
    if drift.clusters:
        read = drift.clusters - drift.unread_clusters
        differ = counted(len(drift.resources), "Slice differs", "Slices differ")
        lines = lines[: bool(drift.compared or drift.unknown)]
        lines.append(f"Compared {read} of {counted(drift.clusters, 'cluster')}: {differ}.")
    if harmed := sorted({name for finding in drift.findings for name in finding.slices}):
        lines.append(f"Slices harmed: {listed(harmed, 12)}.")
    for keys, why in (
        (drift.unknown, "Unknown, as not read"),
        (drift.failed, "Not compared, as failed"),
    ):
        if keys:
            lines.append(f"{why}: {listed(map('/'.join, keys))}.")
    if keys_unknown := [
        f"{quoted(key)} on {'/'.join(switch)}" for switch, key in drift.unplaceable
    ]:
        lines.append(f"Only in a switch's status, on unknown ports: {listed(keys_unknown)}.")
    if mends and is_live:
        lines.append("`tpuplan apply` mends what is tpuplan's own.")
    elif mends:
        lines.append("`tpuplan export --from` with this read-back writes the commands.")
    hidden = len(drift.findings) - len(rows)
    return page(
        table(["switch", "circuit", "fault", "harms"], rows) if rows else None,
        more(hidden) if hidden else None,
        resources_table(drift.resources, everything),
        section("The least change", bullets(mends, most)) if mends else None,
        paragraph(lines),
    )


def _circuits(circuits: Table) -> str:
    return listed(f"N{north}-S{south}" for north, south, _ in circuits)
