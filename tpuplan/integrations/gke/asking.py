"""What a gated Pod asks for. Any user can write its annotations, so none is trusted."""

import re
from typing import NamedTuple

from tpuplan.integrations.gke import rules
from tpuplan.integrations.gke.pods import SHAPE, SLICE_LABEL, KubePod
from tpuplan.model import limits
from tpuplan.model.shape_names import parse_shape
from tpuplan.text.bad_value import BadValue
from tpuplan.text.times import parse_length
from tpuplan.text.words import quoted, suggestion
from tpuplan.topology.shape import Shape

DURATION, RESILIENT, GANG, COUNT = (
    f"tpuplan/{key}" for key in ("duration", "resilient", "gang", "count")
)
_KEYS = SHAPE, DURATION, RESILIENT, GANG, COUNT
_GANG_NAME = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")
_OWNER_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]{0,62}/[a-z0-9][-a-z0-9.]{0,99}")


class PodAsk(NamedTuple):
    shape: Shape
    gang: str | None
    members: int
    priority: int
    preempts: bool
    resilient: bool
    duration: int | None

    @property
    def form(self) -> tuple[Shape, str | None, int]:
        """What cannot change while it has a slice."""
        return self.shape, self.gang, self.members


def ask_of(pod: KubePod) -> PodAsk:
    terms = dict(pod.terms)
    if odd := next((key for key in terms if key not in _KEYS), None):
        mend = "use priorityClassName" if "priority" in odd else suggestion(odd, _KEYS)
        raise _fault(f"the annotation {quoted(odd)} is not known; {mend}")
    if not _OWNER_NAME.fullmatch(pod.owner.short):
        raise _fault("its owner needs a plain name of at most 100 characters")
    if abs(pod.priority) > limits.PRIORITY:
        raise _fault(f"its priority is beyond {limits.PRIORITY:,}; choose another priority class")
    resilient = terms.get(RESILIENT, "true").strip().lower()
    if resilient not in ("true", "false"):
        raise _fault(f'{RESILIENT} is {quoted(resilient)}; write "true" or "false"')
    try:
        duration = parse_length(terms[DURATION]) if DURATION in terms else None
    except BadValue as error:
        raise _fault(f"{DURATION}: {error}") from None
    return PodAsk(
        _shape(terms), *_gang(terms), pod.priority, pod.preempts, resilient == "true", duration
    )


def selector_for(pod: KubePod, shape: Shape, name: str) -> dict[str, str]:
    """Of the Slice of that name. A Pod's selector can be added to, and not changed."""
    wanted = rules.workload_keys(name, str(shape), rules.GENERATION)["node_selector"]
    for key, value in pod.selector:
        if wanted.get(key, value) != value:
            mend = "as tpuplan adds it" if key == SLICE_LABEL else f"or write {wanted[key]}"
            raise _fault(f"its node selector has {key}={quoted(value)}; drop that, {mend}")
    return wanted


def _shape(terms: dict[str, str]) -> Shape:
    if SHAPE not in terms:
        raise _fault(f"it has our gate, and no shape; add the annotation {SHAPE}")
    if not re.fullmatch(r"([1-9][0-9]{0,3}x){2}[1-9][0-9]{0,3}", terms[SHAPE]):
        raise _fault(f"{SHAPE} is {quoted(terms[SHAPE])}; write a shape such as 4x4x8")
    shape = parse_shape(terms[SHAPE]).shape
    if str(shape) != terms[SHAPE]:  # the job reads its axes from this annotation
        raise _fault(f"{SHAPE} is {terms[SHAPE]}, and its Slice would be {shape}; write that")
    return shape


def _gang(terms: dict[str, str]) -> tuple[str | None, int]:
    if (GANG in terms) != (COUNT in terms):
        raise _fault(f"{GANG} and {COUNT} go together; give both, or neither")
    if GANG not in terms:
        return None, 1
    if not _GANG_NAME.fullmatch(terms[GANG]):
        raise _fault(f"{GANG} takes up to 63 lower-case letters, digits and dashes")
    count = terms[COUNT].strip()
    if not (re.fullmatch("[0-9]{1,9}", count) and 1 <= int(count) <= limits.GANG):
        raise _fault(f"{COUNT} is {quoted(count)}; it takes 1 to {limits.GANG}")
    return terms[GANG], int(count)


def _fault(message: str) -> BadValue:
    return BadValue("bad-value", message)
