"""What a goodput table takes for granted, in words."""

from collections.abc import Iterator, Sequence

from tpuplan.model.fleet import Fleet, Pod, State
from tpuplan.model.reliability import (
    Availability,
)
from tpuplan.text.units import given_share_text
from tpuplan.text.words import counted


def assumptions_of(
    fleet: Fleet | None, pods: Sequence[Pod], parts: Availability, confidence: float, repaired: bool
) -> Iterator[str]:
    yield (
        "Exact, for parts that fail independently. Goodput is the share of chips in the most "
        f"slices that can all run with probability {given_share_text(confidence)} or more; "
        "expected is the mean share that can run."
    )
    yield (
        "A cube is up when its 16 hosts are. With OCS any up cubes of a pod form a slice; "
        "a static pod is cut into fixed blocks, in port order."
    )
    if min(parts.link, parts.switch) == 1:
        yield "No further link or switch fails."
    else:
        yield (
            f"Each of a cube's 96 links is up {given_share_text(parts.link)} of the time, "
            "and each of "
            f"a pod's 48 switches {given_share_text(parts.switch)}. "
            "A resilient slice bears one link "
            "down in each cube and one switch down; a strict one, none. A static pod has no switch."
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
