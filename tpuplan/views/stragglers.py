"""Straggler policies side by side."""

from rich.console import Group

from tpuplan.results.stragglers import FEWEST_FOR_P99, StragglerAdvice, StragglerPolicy
from tpuplan.text.words import counted
from tpuplan.views.layout import bullets, page, pairs, table


def advice_view(advice: StragglerAdvice) -> Group:
    has_p99 = advice.trials >= FEWEST_FOR_P99
    rows = [
        [_label(p), f"{p.mean:.2f}", f"{p.p99:.2f}" if has_p99 else "-", f"{p.extra_capacity:.1%}"]
        for p in advice.policies
    ]
    return page(
        f"Time to finish on {counted(advice.workers, 'worker')}, with a typical one as 1",
        table(["policy", "mean", "p99", "extra capacity"], rows, right=[1, 2, 3]),
        pairs(
            [
                ("For linear work", _label(advice.for_linear_work)),
                ("For other work", _label(advice.for_other_work)),
            ]
        ),
        bullets(advice.assumptions),
    )


def _label(policy: StragglerPolicy) -> str:
    return f"product code, L = {policy.group_side}" if policy.group_side else policy.name
