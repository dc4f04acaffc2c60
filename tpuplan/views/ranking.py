"""The shapes of a size, ranked."""

from typing import Any

from rich.console import Group

from tpuplan.model.workload import Transformer
from tpuplan.results.ranking import Candidate, Ranking, Step
from tpuplan.text.words import counted
from tpuplan.topology.wiring import Wiring
from tpuplan.views.layout import Cell, bullets, more, page, table
from tpuplan.views.network import IDEAL, network_data
from tpuplan.views.offers import marked_wiring, offer_notes
from tpuplan.views.steps import steps_view

MOST_ROWS = 15
_BEST = "`best` twists can be wired, but need routing support."
_SYNTHESIZED = "A synthesized slice has no axes, and needs hardware that loads routing tables."


def _assumptions(ranking: Ranking) -> list[str]:
    costs = [_SYNTHESIZED] * any(not c.network.topology.has_axes for c in ranking.candidates)
    if (workload := ranking.workload) is None:
        return [IDEAL, *costs]
    estimate = (
        "An estimate from an analytic model, uncalibrated: use it to compare shapes. It assumes "
        f"{100 * workload.compute_efficiency:.4g}% of peak FLOPS (--compute-efficiency), ideal "
        f"links, {workload.hop_latency_us:g} us a hop, and no overlap of compute and communication."
    )
    if isinstance(workload.model, Transformer):
        estimate += " Each layer is computed again for its gradient." * workload.model.recompute
        costs += ["Tokens are taken to spread evenly over the experts."] * bool(
            workload.model.experts
        )
    return [estimate, *workload.notes, *costs]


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
        "rows": [_row_data(candidate) for candidate in ranking.candidates],
        "assumptions": _assumptions(ranking) + [_BEST] * has_best,
    }


def _row_data(candidate: Candidate) -> dict[str, Any]:
    return network_data(candidate.network) | {
        "on_offer": candidate.offer.on_offer,
        "offer_note": candidate.offer.reason,
        "step": _step_data(candidate.step),
        "refusal": candidate.refusal,
        "own_step": _step_data(candidate.own_step),
        "own_refusal": candidate.own_refusal,
    }


def _step_data(step: Step | None) -> dict[str, Any] | None:
    if step is None:
        return None
    return {
        "seconds": step.total,
        "parts": step.seconds,
        "hbm_gib": step.hbm_gib,
        "split": step.split and step.split._asdict(),
        "axes": step.axes,
        "within_chip": step.within_chip,
        "maxtext": step.flags,
    }


def ranking_view(ranking: Ranking, *, everything: bool) -> Group:
    shown = ranking.candidates[: None if everything else MOST_ROWS]
    shown += tuple(c for c in ranking.candidates[len(shown) :] if not c.network.topology.has_axes)
    if not any(candidate.offer.on_offer for candidate in shown):
        shown += tuple(c for c in ranking.candidates if c.offer.on_offer)[:1]
    rest = len(ranking.candidates) - len(shown)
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
