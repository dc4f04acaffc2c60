"""Which of a packing's slots each gang takes."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from tpuplan.placement.solver.instance import Slot
from tpuplan.placement.solver.packing import Gang, Packing


def slots_by_pod(packing: Packing) -> defaultdict[Slot, Counter[str]]:
    """The pods that degrade nothing come first, and so go to the highest priorities."""
    left: defaultdict[Slot, Counter[str]] = defaultdict(Counter)
    for slot in dict.fromkeys(slot for slot, _ in packing.given):
        pods = (pod for pod in slot.pods if packing.given[slot, pod])
        for pod in sorted(pods, key=lambda pod: packing.loads[pod].degraded_slices > 0):
            left[slot][pod] = packing.given[slot, pod]
    return left


def gangs_of(packing: Packing) -> list[Gang]:
    """The solver's choice if it made one. If not, the largest gangs choose first."""
    if packing.gangs is not None:
        return packing.gangs
    sizes = []
    for alike in packing.instance.classes:
        for slot in alike.slots if alike.is_gang else ():
            extras = packing.extras[alike, slot]
            for _ in range(packing.admitted[alike, slot]):
                sizes.append((alike.count + min(extras, alike.extra), alike, slot))
                extras = max(0, extras - alike.extra)
    left = slots_by_pod(packing) if sizes else {}
    return [
        Gang(alike, slot, tuple(_pods_for(size, left[slot])))
        for size, alike, slot in sorted(sizes, key=lambda entry: -entry[0])
    ]


def _pods_for(count: int, left: Counter[str]) -> Iterator[str]:
    """Take slots for a gang from as few pods as will do."""
    while count:
        pod = next((pod for pod in left if left[pod] >= count), None) or left.most_common(1)[0][0]
        here = min(count, left[pod])
        count -= here
        left[pod] -= here
        yield from [pod] * here
