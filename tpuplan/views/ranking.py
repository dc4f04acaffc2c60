"""The shapes of a size, ranked."""

from typing import Any

from rich.console import Group

from tpuplan.model.workload import Workload
from tpuplan.results.ranking import Candidate, Ranking, Step
from tpuplan.text.words import counted
from tpuplan.topology.wiring import Wiring
from tpuplan.views.layout import Cell, bullets, more, page, section, table
from tpuplan.views.network import IDEAL, network_data

MOST_ROWS = 15
_BEST = "`best` twists can be wired, but need routing support."
_SYNTHESIZED = "A synthesized slice has no axes, and needs hardware that loads routing tables."


def _assumptions(ranking: Ranking) -> list[str]:
    has_best = any(c.network.wiring is Wiring.BEST for c in ranking.candidates)
    costs = [_BEST] * has_best
    costs += [_SYNTHESIZED] * any(not c.network.topology.has_axes for c in ranking.candidates)
    if ranking.workload is None:
        return [IDEAL, *costs]
    estimate = (
        "An estimate from an analytic model, uncalibrated: use it to compare shapes. It assumes "
        f"{ranking.workload.compute_efficiency:.0%} of peak FLOPS, ideal links, and no overlap of "
        "compute and communication."
    )
    return [estimate, *costs]


def ranking_data(ranking: Ranking) -> dict[str, Any]:
    return {
        "chips": ranking.chips,
        "generation": ranking.generation,
        "workload": ranking.workload and ranking.workload.name,
        "rows": [_row_data(candidate) for candidate in ranking.candidates],
        "assumptions": _assumptions(ranking),
    }


def _row_data(candidate: Candidate) -> dict[str, Any]:
    step = candidate.step
    details = step and {
        "seconds": step.total,
        "parts": step.seconds,
        "hbm_gib": step.hbm_gib,
        "axes": step.axes,
        "maxtext": step.flags,
    }
    return network_data(candidate.network) | {"step": details, "refusal": candidate.refusal}


def ranking_view(ranking: Ranking, *, everything: bool) -> Group:
    shown = ranking.candidates[: None if everything else MOST_ROWS]
    shown += tuple(c for c in ranking.candidates[len(shown) :] if not c.network.topology.has_axes)
    rest = len(ranking.candidates) - len(shown)
    size = f"{counted(ranking.chips, 'chip')} of {ranking.generation}"
    if ranking.workload:
        body = _by_step(ranking.workload, size, shown)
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
                n.wiring.value,
                ",".join(map(str, n.topology.offsets._asdict().values()))
                if n.topology.has_axes
                else "-",
                n.diameter,
                f"{n.mean_hops:.2f}",
                f"{'' if n.bisection.exact else '<='}{n.bisection.gb_per_s:,.0f}",
                f"{n.all_to_all.gb_per_s_per_chip:,.1f}",
            ]
            for n in (candidate.network for candidate in shown)
        ]
        body = page(f"{size}, by all-to-all rate", table(headers, rows, right=range(3, 7)))
    return page(body, more(rest) if rest else None, bullets(_assumptions(ranking)))


def _by_step(workload: Workload, size: str, shown: tuple[Candidate, ...]) -> Group:
    steps = [(c.network, c.step) for c in shown if c.step]
    refused = [f"{c.network.shape} {c.network.wiring}: {c.refusal}" for c in shown if c.refusal]
    parts = list(
        dict.fromkeys(part for _, step in steps for part, time in step.seconds.items() if time)
    )
    unit, scale = ("s", 1) if steps and steps[0][1].total >= 1 else ("ms", 1000)
    rows = [
        [
            str(n.shape),
            n.wiring.value,
            *(
                f"{scale * time:,.2f}"
                for time in (step.total, *map(step.seconds.__getitem__, parts))
            ),
        ]
        for n, step in steps
    ]
    headers = ["shape", "wiring", "step", *(part.replace("_", "-") for part in parts)]
    gang = f"{workload.slices} slices of " if workload.slices > 1 else ""
    return page(
        f"{workload.name} on {gang}{size}, by estimated step time in {unit}",
        table(headers, rows, right=range(2, len(headers))) if rows else None,
        section("Cannot run", bullets(refused)) if refused else None,
        _flags(f"{steps[0][0].shape} {steps[0][0].wiring}", steps[0][1])
        if steps and steps[0][1].flags
        else None,
    )


def _flags(name: str, step: Step) -> Group:
    axes = ", ".join(f"{axis} {role}" for axis, role in zip("xyz", step.axes, strict=True))
    flags = " ".join(f"{flag}={value:.10g}" for flag, value in step.flags.items())
    return section(f"MaxText flags for {name} ({axes}; {step.hbm_gib:.1f} GiB a chip)", page(flags))
