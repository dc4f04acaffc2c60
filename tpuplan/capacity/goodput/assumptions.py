"""What a goodput table takes for granted, in words."""

from collections.abc import Iterator, Sequence

from tpuplan.model.fleet import Fleet, Pod, State
from tpuplan.model.reliability import (
    Reliability,
)
from tpuplan.model.reliability_words import fit_sentences, reliability_sentence
from tpuplan.text.units import given_share_text
from tpuplan.text.words import counted


def assumptions_of(
    fleet: Fleet | None,
    pods: Sequence[Pod],
    cases: Sequence[Reliability],
    confidence: float,
    repaired: bool,
) -> Iterator[str]:
    yield reliability_sentence(cases[0], hosts_vary=len(cases) > 1)
    yield from fit_sentences(cases[0])
    yield (
        "Goodput is the share of chips in the most slices that can all be placed, at one instant, "
        f"with probability {given_share_text(confidence)} or more. Mean placeable is the mean of "
        "that share. Both are exact, for parts that fail independently. Useful is an estimate of "
        "one running job's time, if it may take any cube of the fleet."
    )
    yield (
        "A cube is up when its 16 hosts are. With OCS any up cubes of a pod form a slice. Static "
        "wiring is the paper's fixed blocks, in port order, with no switch to fail."
    )
    if cases[0].availability.optics_fail:
        yield (
            "A resilient slice is placed with one link down in each cube, and one switch. Once it "
            "runs it bears more, and is slowed by the switches that its worst axis lacks. "
            "Any lost link or switch stops a slice that is not resilient."
        )
    if fleet:
        waiting = sum(pod.state_of(cube) is State.INSTALLING for pod in pods for cube in pod.cubes)
        yield (
            "Today's failures are "
            f"{'mended' if repaired else 'held down (--repaired mends them)'}. "
            "Spare, held, cordoned and draining cubes count as working."
            + (
                f" Not yet installed, and in no share: {counted(waiting, 'cube')}."
                if waiting
                else ""
            )
        )
