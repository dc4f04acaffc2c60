"""What is gained by putting each cube to work on the day that it arrives."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from tpuplan.model.scenario import Arrival
from tpuplan.results.goodput import Deployment
from tpuplan.text.names import fold, natural
from tpuplan.topology.cube import CUBE_CHIPS


def deployments(arrivals: Iterable[Arrival]) -> Iterator[Deployment]:
    by_pod = defaultdict(list)
    for arrival in arrivals:
        by_pod[fold(arrival.pod)].append(arrival)
    for pod in sorted(by_pod, key=natural):
        days = [arrival.day for arrival in by_pod[pod]]
        first, last = min(days), max(days)
        gained = sum(a.cubes * CUBE_CHIPS * (last - a.day).days for a in by_pod[pod])
        yield Deployment(by_pod[pod][0].pod, sum(a.cubes for a in by_pod[pod]), first, last, gained)
