"""How many ways a transformer is split, by each kind of parallelism."""

import re
from math import prod
from typing import NamedTuple

from tpuplan.model.generation import Generation
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import counted, quoted, suggestion


class Split(NamedTuple):
    """JAX devices of one slice, in the order of MaxText's mesh; then the slices of a gang."""

    pipeline: int = 1
    data: int = 1
    fsdp: int = 1
    context: int = 1
    tensor: int = 1
    expert: int = 1
    dcn_data: int = 1
    dcn_pipeline: int = 1

    def __str__(self) -> str:
        used = [f"{role}={ways}" for role, ways in self._asdict().items() if ways > 1]
        return ",".join(used) or "fsdp=1"

    @property
    def mesh(self) -> tuple[int, ...]:
        return self[: len(ROLES)]

    @property
    def stages(self) -> int:
        return self.pipeline * self.dcn_pipeline

    @property
    def batch_shards(self) -> int:
        """Outside its own layers, expert parallelism acts as FSDP."""
        return self.dcn_data * self.data * self.fsdp * self.expert

    @property
    def weight_shards(self) -> int:
        """The ways in which MaxText cuts a weight along `d_model`."""
        return self.fsdp * self.context * self.expert


ROLES = Split._fields[:6]
_REST = -1
_EXAMPLE = "write it as fsdp=64,tensor=8"


def parse_split(text: str, chips: int, chip: Generation, slices: int) -> Split:
    """Short names or MaxText's own. As there, -1 is the rest, and FSDP takes it unless named."""
    given: dict[str, int] = {}
    for word in re.findall(r"[^\s,\\]+", re.sub(r"\s*=\s*", "=", text.lower())):
        if not (match := re.fullmatch(r"(?:ici_)?(\w+?)(?:_parallelism)?=(-1|[1-9]\d{0,8})", word)):
            raise BadValue("bad-value", f"{quoted(word)} is no role and whole number; {_EXAMPLE}")
        if (role := match[1]) not in Split._fields:
            mend = suggestion(role, Split._fields)
            raise BadValue("bad-value", f"unknown role {quoted(role)}; {mend}")
        if role in given:
            raise BadValue("conflict", f"{quoted(role)} is given twice; keep one")
        given[role] = int(match[2])
    if not given:
        raise BadValue("bad-value", f"it is empty; {_EXAMPLE}")
    devices = chips * chip.devices_per_chip
    whole = f"a slice has {counted(devices, 'JAX device')}"
    if chip.devices_per_chip > 1:
        whole += f" ({chip.devices_per_chip} a {chip.name} chip)"
    within = {role: ways for role, ways in given.items() if role in ROLES}
    across = {role: ways for role, ways in given.items() if role not in ROLES}
    return Split(
        **_filled(within, "fsdp", devices, whole),
        **_filled(across, "dcn_data", slices, f"the workload has {counted(slices, 'slice')}"),
    )


def _filled(given: dict[str, int], default: str, total: int, whole: str) -> dict[str, int]:
    open_roles = [role for role, ways in given.items() if ways == _REST]
    if len(open_roles) > 1:
        raise BadValue("conflict", "only one role can take the rest; keep one -1")
    rest = open_roles[0] if open_roles else None if default in given else default
    stated = prod(ways for ways in given.values() if ways != _REST)
    if total % stated or (rest is None and stated != total):
        mend = "make it divide that" if total % stated else "give one role -1, for the rest"
        raise BadValue("bad-value", f"its product is {stated:,}, and {whole}; {mend}")
    return given | ({rest: total // stated} if rest else {})
