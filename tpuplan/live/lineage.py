"""Fast-forward only: whether a plan follows from the change that was last applied."""

import shlex
from collections.abc import Sequence

from tpuplan.files.plan.ancestry import Ancestry
from tpuplan.model.applied import Lineage
from tpuplan.model.problem import Problem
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
        lineage.root, lineage.depth = ancestry.links[0].id, len(ancestry.links)
        lineage.digest = ancestry.head.digest


def note_twin(ancestry: Ancestry, lineage: Lineage) -> None:
    """Another history gives just what runs, so either may go on. An older copy may not."""
    if ancestry.links[0].id != lineage.root or len(ancestry.links) >= lineage.depth:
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
