"""The shapes of a size by estimated step time, and how to run the best."""

from collections import Counter
from collections.abc import Iterable, Sequence
from textwrap import wrap

from rich.console import Group, RenderableType

from tpuplan.model.workload import Transformer, Workload
from tpuplan.results.ranking import Candidate, Ranking, Step
from tpuplan.views.layout import bullets, listing, page, paragraph, section, table
from tpuplan.views.offers import marked_wiring
from tpuplan.views.runs import runs_table, tokens_title

_MOST_PARTS = 4  # that fit in 80 columns
_FLAGS_WIDTH = 74


def steps_view(
    ranking: Ranking, workload: Workload, size: str, shown: Sequence[Candidate]
) -> Group:
    steps = [(c, c.step) for c in shown if c.step]
    unit, scale = ("s", 1) if steps and steps[0][1].total >= 1 else ("ms", 1000)
    ties = Counter(c.tie for c in ranking.candidates if c.step and c not in shown)
    ties = Counter({c.tie: ties[c.tie] for c, _ in steps})
    gang = f"{workload.slices} slices of " if workload.slices > 1 else ""
    order = f", by estimated step time in {unit}" if steps else ""
    figures = _parameters(workload)
    if steps and ranking.seconds_at_peak:
        figures += f"; {scale * ranking.seconds_at_peak:,.2f} {unit} at peak FLOPS"
    return page(
        paragraph([f"{workload.name} on {gang}{size}{order}", figures]),
        _parts_table(steps, scale, ties) if steps else None,
        "+N: so many other slices tie with it, within 1% (--all shows them)."
        if any(ties.values())
        else None,
        section(tokens_title(ranking.tokens), runs_table(shown))
        if ranking.tokens and steps
        else None,
        listing("Cannot run", _refusals((c, c.refusal) for c in shown), None),
        _own_split(ranking, shown, scale) if ranking.own_split else None,
        _flags(ranking.candidates),
    )


def _parameters(workload: Workload) -> str:
    def rounded(count: int) -> str:
        return f"{count / 1e9:,.2f} billion" if count >= 10**9 else f"{count / 1e6:,.1f} million"

    model = workload.model
    text = f"{rounded(model.parameters)} parameters"
    if isinstance(model, Transformer) and model.experts:
        text += f", {rounded(model.active_parameters)} a token"
    return text


def _parts_table(
    steps: Sequence[tuple[Candidate, Step]], scale: int, ties: Counter[int | None]
) -> RenderableType:
    most = {part: max(step.seconds[part] for _, step in steps) for part in steps[0][1].seconds}
    parts = [part for part, time in most.items() if time]
    small = sorted(parts, key=most.__getitem__)[: 1 - _MOST_PARTS] * (len(parts) > _MOST_PARTS)
    columns = {part.replace("_", "-"): [part] for part in parts if part not in small}
    columns |= {"other": small} if small else {}
    rows = [
        [
            str(candidate.network.shape),
            marked_wiring(candidate) + f" +{ties[candidate.tie]}" * bool(ties[candidate.tie]),
            _time(scale * step.total),
            f"{_rough(scale * step.low)}-{_rough(scale * step.high)}",
            *(_time(scale * sum(step.seconds[p] for p in summed)) for summed in columns.values()),
        ]
        for candidate, step in steps
    ]
    return table(
        ["shape", "wiring", "step", "range", *columns], rows, right=range(2, 4 + len(columns))
    )


def _rough(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def _time(value: float) -> str:
    return f"{value:,.{2 if value < 100 else 1}f}"


def _refusals(reasons: Iterable[tuple[Candidate, str | None]]) -> list[str]:
    """Shapes that fail for one reason share a line."""
    names: dict[str, list[str]] = {}
    for candidate, reason in reasons:
        if reason:
            names.setdefault(reason, []).append(_name(candidate))
    return [f"{', '.join(failed)}: {reason}" for reason, failed in names.items()]


def _own_split(ranking: Ranking, shown: Sequence[Candidate], scale: int) -> Group:
    rows = [
        [
            str(c.network.shape),
            marked_wiring(c),
            _time(scale * own.total),
            f"{own.total / c.step.total - 1:+.1%}" if c.step else "-",
            f"{own.hbm_gib:.1f}",
            str(c.step.split) if c.step else "-",
        ]
        for c in shown
        if (own := c.own_step)
    ]
    headers = ["shape", "wiring", "step", "vs ours", "GiB", "ours"]
    refused = _refusals((c, c.own_refusal) for c in shown)
    runs = [(c, c.own_step) for c in ranking.candidates if c.own_step]
    return page(
        section(
            f"Your split: {ranking.own_split}",
            page(
                table(headers, rows, right=range(2, 5)) if rows else None,
                bullets([f"Cannot run on {line}" for line in refused]) if refused else None,
            ),
        ),
        _flags_of_fastest("your split on ", runs),
    )


def _flags(candidates: Sequence[Candidate]) -> Group | None:
    return _flags_of_fastest("", [(c, c.step) for c in candidates if c.step and c.step.flags])


def _flags_of_fastest(whose: str, runs: Sequence[tuple[Candidate, Step]]) -> Group | None:
    """A slice that can be bought comes first, as only there can the flags be used."""
    if not runs:
        return None
    candidate, step = min(runs, key=lambda run: (not run[0].offer.on_offer, run[1].total))
    uses = [f"{axis} {role}" for axis, role in zip("xyz", step.axes, strict=False)]
    uses += [f"within a chip {step.within_chip}"] if step.within_chip else []
    flags = " ".join(f"{flag}={_value(value)}" for flag, value in step.flags.items())
    *first, last = wrap(flags, _FLAGS_WIDTH)
    lines = [*(f"{line} \\" for line in first), last]  # so that they can be pasted into a shell
    mesh = f"{', '.join(uses) or 'no axes'}; {step.hbm_gib:.1f} GiB a chip"
    return section(f"MaxText flags for {whose}{_name(candidate)} ({mesh})", paragraph(lines))


def _value(value: float | str) -> str:
    """In full, and with no exponent: a batch that is printed short loses a sequence."""
    return f"{value:.10f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)


def _name(candidate: Candidate) -> str:
    return f"{candidate.network.shape} {candidate.network.wiring}"
