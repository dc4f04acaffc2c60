"""Which slices Google Cloud sells, by its TPU documentation and its XPK tool."""

from tpuplan.model.generation import Generation
from tpuplan.results.ranking import Offer
from tpuplan.topology.base import Topology

_LONGEST_AXIS = 256
_HOST_CHIPS = 4


def offer_of(topology: Topology, chip: Generation) -> Offer:
    shape, most = topology.shape, chip.most_cubes_offered
    if most and shape.cubes > most:
        return Offer(False, f"it has over {most} cubes, the most for {chip.name}")
    if max(shape) > _LONGEST_AXIS:
        return Offer(False, f"an axis is longer than {_LONGEST_AXIS} chips")
    is_lone_tpu7x = shape.chips == 1 and chip.name == "tpu7x"
    if shape.chips < _HOST_CHIPS and not is_lone_tpu7x:
        return Offer(False, "it is only a part of a host")
    if topology.needs_routing_support:
        return Offer(False, "the wiring needs routing support")
    if not topology.is_plain and not chip.twist_offered:
        return Offer(chip.twist_offered, f"no twist is documented for {chip.name}")
    return Offer()
