"""Fast-forward only: whether a plan follows from the change that was last applied."""

import shlex
from collections.abc import Sequence

from tpuplan.files.plan.ancestry import Ancestry
from tpuplan.files.plan.chain import Chain
from tpuplan.files.state.records import read_clusters
from tpuplan.files.state.store import StateStore
from tpuplan.model.applied import Lineage
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem
from tpuplan.text.names import fold
from tpuplan.text.words import listed

_MOST_HEADS = 16


def follows(ancestry: Ancestry, lineage: Lineage) -> bool:
    """True too where nothing is known to have been applied."""
    if lineage.digest is None or any(head in ancestry.places for head in lineage.heads):
        return True
    anchor = lineage.anchor
    return lineage.is_version_1 and any(
        link.digest == anchor.digest and anchor[:2] in link.lines
        if link.entry and anchor
        else link.digest == lineage.digest
        for link in ancestry.links
    )


def advance(ancestry: Ancestry, lineage: Lineage) -> None:
    """Make this plan's change the last one applied."""
    if ancestry.head.id not in lineage.heads or lineage.is_version_1:
        lineage.heads, lineage.anchor = [ancestry.head.id], None
        lineage.root, lineage.depth = ancestry.links[0].id, ancestry.head.depth
        lineage.digest = ancestry.head.digest


def note_twin(ancestry: Ancestry, lineage: Lineage) -> None:
    """Another history gives just what runs, so either may go on. An older copy may not."""
    if ancestry.links[0].id != lineage.root or ancestry.head.depth >= lineage.depth:
        lineage.heads = [*lineage.heads[:1], *lineage.heads[1:][-_MOST_HEADS:], ancestry.head.id]


def old_checkout(pod: str, stops: Sequence[str]) -> Problem:
    harm = f"It would stop {listed(stops, 12)}" if stops else "It would undo that change"
    return Problem(
        "old-checkout",
        f"this plan's history lacks the change that was last applied to pod {pod}; is it an old "
        f"checkout, or another folder? {harm}. Update it first. To go back, use `tpuplan "
        f"rollback`; to apply it all the same, pass --take-over --pod {shlex.quote(pod)}",
        pod=pod,
    )


def trim(chain: Chain, states: StateStore, plan: Plan) -> None:
    """Lets a process forget the changes that neither the state nor the plan can ask about."""
    ids, names = set[str | None](), {fold(placed.name) for placed in plan.slices}
    for pod in states.stored.values():
        ids.update(pod.lineage.heads, pod.placed_by.values())
        names.update(pod.placed_by)
    for cluster in read_clusters(states.path):
        ids.update(cluster.lineage.heads, (record.placed_by for record in cluster.slices.values()))
        names.update(fold(record.slice) for record in cluster.slices.values())
    chain.trim(set(filter(None, ids)), names)
