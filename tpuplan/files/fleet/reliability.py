"""The fleet's `reliability`."""

from dataclasses import fields, replace
from typing import Annotated

from pydantic import Field, WithJsonSchema

from tpuplan.model.reliability import (
    DEFAULT_MTTR,
    DEFAULT_RELIABILITY,
    PARTS,
    PUBLISHED_MTBF,
    JobCosts,
    Lifetime,
    Reliability,
)
from tpuplan.reading.document import Document
from tpuplan.reading.fields import Spec, from_text
from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import parse_duration


def _above_zero(text: str) -> float:
    if not (seconds := parse_duration(text)):
        raise BadValue("bad-value", "this time must be more than 0; write one like 99d")
    return seconds


_TIME = WithJsonSchema({"type": ["string", "number"]})
Duration = Annotated[float, from_text(parse_duration), _TIME]
Period = Annotated[float, from_text(_above_zero), _TIME]


class LifetimeSpec(Spec):
    """How one kind of part fails."""

    mtbf: Period | None = Field(
        None, description="The mean time that it works. The default is the published rate."
    )
    mttr: Duration = Field(DEFAULT_MTTR, description="The mean time to mend it.")


class ReliabilitySpec(Spec):
    """If any part is named, one that is not named does not fail."""

    host: LifetimeSpec | None = Field(None, description="One host.")
    link: LifetimeSpec | None = Field(None, description="One of a cube's 96 optical links.")
    switch: LifetimeSpec | None = Field(None, description="One of a pod's 48 switches.")
    cube: LifetimeSpec | None = Field(None, description="A whole rack. It needs its `mtbf`.")
    checkpoint_time: Duration | None = Field(None, description="To write one. The default is 5m.")
    restart_time: Duration | None = Field(
        None, description="From a checkpoint. The default is 10m."
    )
    reconfigure_time: Duration | None = Field(None, description="To rewire. The default is 0.")
    checkpoint_interval: Period | None = Field(
        None, description="The work between checkpoints. The default is the best for each size."
    )


def read_reliability(document: Document, spec: ReliabilitySpec) -> Reliability:
    lifetimes = {}
    for part in (part for part in PARTS if getattr(spec, part)):
        life, path = getattr(spec, part), ("reliability", part)
        if mtbf := life.mtbf or PUBLISHED_MTBF.get(part):
            lifetimes[part] = Lifetime(mtbf, life.mttr)
        elif not document.has_fault_in(path):
            document.report(path, "missing-key", "no rate is published for a cube; give its `mtbf`")
    times = {field.name: getattr(spec, field.name) for field in fields(JobCosts)}
    costs = replace(DEFAULT_RELIABILITY.costs, **{k: v for k, v in times.items() if v is not None})
    return Reliability(lifetimes, costs) if lifetimes else replace(DEFAULT_RELIABILITY, costs=costs)
