"""The shapes of a size, ranked."""

from collections.abc import Sequence
from typing import Any

from rich.console import Group

from tpuplan.model.reliability_words import fit_sentences, reliability_data, reliability_sentence
from tpuplan.model.workload import Transformer
from tpuplan.results.ranking import Candidate, Ranking, Step
from tpuplan.text.words import counted
from tpuplan.topology.wiring import Wiring
from tpuplan.views.layout import Cell, bullets, listing, more, page, section, table
from tpuplan.views.network import IDEAL, network_data
from tpuplan.views.offers import marked_wiring, offer_notes
from tpuplan.views.runs import leaders, runs_table, tokens_title
from tpuplan.views.steps import steps_view

MOST_ROWS = 15
_BEST = "`best` twists can be wired, but need routing support."
_SYNTHESIZED = "A synthesized slice has no axes, and needs hardware that loads routing tables."


def _assumptions(ranking: Ranking) -> list[str]:
    costs = [_SYNTHESIZED] * any(not c.network.topology.has_axes for c in ranking.candidates)
    if (workload := ranking.workload) is None:
        return [IDEAL, *costs]
    notes = list(ranking.notes)
    if ranking.scale:
        notes.append(
            f"Every time is scaled by {ranking.scale:.3g}, so that your split takes what you "
            "measured on the most cube-like regular slice. The range is then that between "
            "runs of one model."
        )
    if ranking.reliability:
        notes += [reliability_sentence(ranking.reliability), *fit_sentences(ranking.reliability)]
        notes.append(
            "The days and their p90 are over failures, with a spare always there. Energy counts "
            "the chips alone, and cost is their share of --chip-price, with any electricity."
        )
    return [*notes, *workload.notes, *costs]


def sizes_data(rankings: Sequence[Ranking]) -> dict[str, Any]:
    """With several sizes, `rows` has them all, and `sizes` what differs between them."""
    first, *_ = each = list(map(ranking_data, rankings))
    if len(each) == 1:
        return first
    differing = "chips", "seconds_at_peak", "own_split"
    return first | {
        **{key: [its[key] for its in each] for key in differing[:1]},
        **dict.fromkeys(differing[1:]),
        "sizes": [{key: its[key] for key in differing} for its in each],
        "rows": [row for its in each for row in its["rows"]],
    }


def sizes_view(rankings: Sequence[Ranking], *, everything: bool) -> Group:
    first, best = rankings[0], leaders(rankings)
    if len(rankings) == 1 or everything or not (first.workload and best):
        return page(*(ranking_view(ranking, everything=everything) for ranking in rankings))
    refused = [
        f"{r.chips:,} chips: {r.candidates[0].refusal}"
        for r in rankings
        if not r.candidates[0].step
    ]
    rows: list[list[Cell]] = [
        [
            c.network.shape.chips,
            f"{c.network.shape} {marked_wiring(c)}",
            f"{s.total:,.3f}",
            str(s.split or "-"),
        ]
        for c in best
        if (s := c.step)
    ]
    title = f"{first.workload.name} on {first.generation}: the fastest slice on offer of each size"
    return page(
        section(title, table(["chips", "slice", "step, s", "split"], rows, right=[0, 2])),
        section(tokens_title(first.tokens), runs_table(best, by_size=True))
        if first.tokens
        else None,
        listing("Cannot run", refused, None),
        bullets([*offer_notes(best), *_assumptions(first), "--all shows each size in full."]),
    )


def ranking_data(ranking: Ranking) -> dict[str, Any]:
    model = ranking.workload.model if ranking.workload else None
    has_best = any(c.network.wiring is Wiring.BEST for c in ranking.candidates)
    return {
        "chips": ranking.chips,
        "generation": ranking.generation,
        "workload": ranking.workload and ranking.workload.name,
        "parameters": ranking.parameters,
        "active_parameters": model.active_parameters if isinstance(model, Transformer) else None,
        "seconds_at_peak": ranking.seconds_at_peak,
        "own_split": ranking.own_split and ranking.own_split._asdict(),
        "tokens": ranking.tokens,
        "reliability": ranking.reliability and reliability_data(ranking.reliability),
        "rows": [_row_data(candidate) for candidate in ranking.candidates],
        "assumptions": _assumptions(ranking) + [_BEST] * has_best,
    }


def _row_data(candidate: Candidate) -> dict[str, Any]:
    return network_data(candidate.network) | {
        "on_offer": candidate.offer.on_offer,
        "offer_note": candidate.offer.reason,
        "step": _step_data(candidate.step),
        "tie": candidate.tie,
        "run": candidate.run and vars(candidate.run),
        "refusal": candidate.refusal,
        "own_step": _step_data(candidate.own_step),
        "own_refusal": candidate.own_refusal,
    }


def _step_data(step: Step | None) -> dict[str, Any] | None:
    if step is None:
        return None
    return {
        "seconds": step.total,
        "low": step.low,
        "high": step.high,
        "kept": step.kept,
        "parts": step.seconds,
        "hbm_gib": step.hbm_gib,
        "split": step.split and step.split._asdict(),
        "axes": step.axes,
        "within_chip": step.within_chip,
        "maxtext": step.flags,
    }


def ranking_view(ranking: Ranking, *, everything: bool) -> Group:
    firsts = {c.tie or id(c): c for c in reversed(ranking.candidates)}.values()
    listed = [c for c in ranking.candidates if everything or any(c is first for first in firsts)]
    shown = tuple(listed[: None if everything else MOST_ROWS])
    shown += tuple(
        c for c in ranking.candidates if not c.network.topology.has_axes and c not in shown
    )
    if not any(candidate.offer.on_offer for candidate in shown):
        shown += tuple(c for c in ranking.candidates if c.offer.on_offer)[:1]
    rest = sum(candidate not in shown for candidate in listed)
    size = f"{counted(ranking.chips, 'chip')} of {ranking.generation}"
    if ranking.workload:
        body = steps_view(ranking, ranking.workload, size, shown)
    else:
        headers = [
            "shape",
            "wiring",
            "twist",
            "diameter",
            "mean hops",
            "bisection\nGB/s",
            "all-to-all\nGB/s a chip",
        ]
        rows: list[list[Cell]] = [
            [
                str(n.shape),
                marked_wiring(candidate),
                ",".join(map(str, n.topology.offsets._asdict().values()))
                if n.topology.has_axes
                else "-",
                n.diameter,
                f"{n.mean_hops:.2f}",
                f"{'' if n.bisection.exact else '<='}{n.bisection.gb_per_s:,.0f}",
                f"{n.all_to_all.gb_per_s_per_chip:,.1f}",
            ]
            for candidate, n in ((c, c.network) for c in shown)
        ]
        body = page(f"{size}, by all-to-all rate", table(headers, rows, right=range(3, 7)))
    return page(
        body, more(rest) if rest else None, bullets([*offer_notes(shown), *_assumptions(ranking)])
    )
