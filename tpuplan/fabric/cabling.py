"""The fibre list that installers work from."""

from collections.abc import Iterator

from tpuplan.model.fleet import Fibre, Fleet
from tpuplan.model.problem import refusal
from tpuplan.topology.cube import PORT_LETTER, SIDES, SWITCHES


def fibres(fleet: Fleet) -> Iterator[dict[str, object]]:
    """Every fibre of the pods that tpuplan programs, in the order of the racks."""
    if all(pod.managed for pod in fleet.pods):
        raise refusal(
            "unsupported", "every pod is managed, so no port is known; there is no cabling to list"
        )
    for pod in (pod for pod in fleet.pods if not pod.managed):
        for fibre in (
            Fibre(c.name, s, side) for c in pod.cubes for s in SWITCHES for side in SIDES
        ):
            yield {
                "pod": pod.name,
                "cube": fibre.cube,
                "face": fibre.switch[0] + fibre.side,
                "position": f"({fibre.switch[1]} {fibre.switch[2]})",
                "switch": fibre.switch,
                "port": f"{PORT_LETTER[fibre.side]}{pod.port_of(fibre)}",
                "patched": fibre in pod.patched,
            }
