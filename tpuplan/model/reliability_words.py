"""The faults and costs as every command shows them: one sentence, and one JSON object."""

from collections.abc import Iterator
from dataclasses import asdict
from math import isfinite
from typing import Any

from tpuplan.model.reliability import PARTS, JobCosts, Lifetime, Reliability
from tpuplan.text.units import chance_text, duration_text
from tpuplan.text.words import counted, listed

_NOUNS = {"cube": "whole cube"}


def reliability_sentence(reliability: Reliability, *, hosts_vary: bool = False) -> str:
    """With `hosts_vary`, a table gives the hosts' availability."""
    lives = [(part, reliability.lifetimes.get(part)) for part in PARTS]
    faults = [_life(part, life, hosts_vary and part == "host") for part, life in lives if life]
    others = "nothing else fails" if faults else "nothing fails"
    source = "Assumed by default" if reliability.is_default else "Assumed"
    return f"{source}: {'; '.join([*faults, others, _costs(reliability.costs)])}."


def fit_sentences(reliability: Reliability) -> Iterator[str]:
    for part, fit in reliability.fits.items():
        assert reliability.trace is not None
        mtbf, mttr = (" to ".join(map(duration_text, ends)) for ends in (fit.mtbf, fit.mttr))
        watched = counted(
            reliability.trace.watched[part], part, f"{part}{'e' * (part == 'switch')}s"
        )
        yield (
            f"The trace has {counted(fit.faults, 'fault')} of {watched} in "
            f"{duration_text(reliability.trace.length)}. With 95% confidence, their MTBF is "
            f"{mtbf}, and their MTTR {mttr}."
        )


def reliability_data(reliability: Reliability) -> dict[str, Any]:
    def life_data(part: str, life: Lifetime) -> dict[str, Any]:
        mttr = life.mttr if isfinite(life.mttr) else None
        data = {"mtbf_s": life.mtbf, "mttr_s": mttr, "availability": life.availability}
        if fit := reliability.fits.get(part):
            return data | {
                "faults": fit.faults,
                "mtbf_interval_s": fit.mtbf,
                "mttr_interval_s": fit.mttr,
            }
        return data

    lives = {part: life_data(part, life) for part, life in reliability.lifetimes.items()}
    costs = {f"{name}_s": seconds for name, seconds in asdict(reliability.costs).items()}
    return dict.fromkeys(PARTS) | lives | costs | {"sentence": reliability_sentence(reliability)}


def _life(part: str, life: Lifetime, varies: bool) -> str:
    fails = f"a {_NOUNS.get(part, part)} fails every {duration_text(life.mtbf)}"
    if varies or not life.availability:
        return f"{fails}, and is {'up as each row says' if varies else 'never mended'}"
    up = f" (up {chance_text(life.availability)})" * (part == "host")
    return f"{fails} for {duration_text(life.mttr)}{up}"


def _costs(costs: JobCosts) -> str:
    times = {"restart": costs.restart_time, "rewiring": costs.reconfigure_time}
    words = [f"a {name} takes {duration_text(time)}" for name, time in times.items() if time]
    if costs.checkpoint_interval or costs.checkpoint_time:
        every = costs.checkpoint_interval and f"after {duration_text(costs.checkpoint_interval)}"
        length = duration_text(costs.checkpoint_time)
        return listed([f"a checkpoint takes {length} ({every or 'at the best interval'})", *words])
    return listed(["no work is lost", *words])
