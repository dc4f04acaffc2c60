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
    def devices(self) -> int:
        return prod(self)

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
_SAME_AS = {"fsdp_transpose": "fsdp"}  # a second axis with the same use
_OF_MAXTEXT = re.compile(
    r"(dcn_)?(fsdp|fsdp_transpose|sequence|context(_autoregressive)?|autoregressive|expert|diloco"
    r"|tensor(_transpose|_sequence)?|attn_dp(_expert)?)"
)
_EXAMPLE = "write it as fsdp=64,tensor=8"


def parse_split(text: str, chips: int, chip: Generation, slices: int) -> Split:
    """Short names or MaxText's own. As there, -1 is the rest, and FSDP takes it unless named."""
    given, named = dict[str, int](), set[str]()
    for word in re.findall(r"[^\s,\\]+", re.sub(r"\s*=\s*", "=", text.lower())):
        if not (match := re.fullmatch(r"(?:ici_)?(\w+?)(?:_parallelism)?=(-1|[1-9]\d{0,8})", word)):
            raise BadValue("bad-value", f"{quoted(word)} is no role and whole number; {_EXAMPLE}")
        role, ways = _SAME_AS.get(match[1], match[1]), int(match[2])
        if match[1] in named:
            raise BadValue("conflict", f"{quoted(role)} is given twice; keep one")
        named.add(match[1])
        if role in Split._fields:
            both = given.get(role, 1) * ways
            given[role] = both if min(given.get(role, 1), ways) > 0 else _REST
        elif not _OF_MAXTEXT.fullmatch(role):
            mend = suggestion(role, Split._fields)
            raise BadValue("bad-value", f"unknown role {quoted(role)}; {mend}")
        elif ways != 1 and not (ways == _REST and role.startswith("dcn_") and slices == 1):
            raise BadValue("unsupported", f"{quoted(role)} is not modelled; make it 1")
    if "fsdp" in given and "fsdp" not in named:  # MaxText's own FSDP axis still takes the rest
        if given["fsdp"] > 0 and chips * chip.devices_per_chip % given["fsdp"]:
            raise BadValue("bad-value", "`fsdp_transpose` must divide the slice's devices; mend it")
        given["fsdp"] = given["fsdp"] if _REST in (given[r] for r in ROLES if r in given) else _REST
    if not named:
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
