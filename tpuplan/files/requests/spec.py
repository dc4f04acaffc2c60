"""The shape of a requests file."""

from pydantic import Field

from tpuplan.model import limits
from tpuplan.reading.fields import (
    GenerationName,
    Length,
    Name,
    Names,
    Origin,
    Priority,
    ShapeText,
    Spec,
    Text,
    Texts,
    WiringWord,
    format_field,
)


class TwistSpec(Spec):
    """How far each wrap link shifts the later axes, in chips."""

    xy: int = Field(0, ge=0, description="The x wrap's shift along y.")
    xz: int = Field(0, ge=0, description="The x wrap's shift along z.")
    yz: int = Field(0, ge=0, description="The y wrap's shift along z.")


class OffsetsSpec(Spec):
    """The numbers that fix a wiring."""

    twist: TwistSpec | None = Field(None, description="The twist of a torus.")
    shifts: dict[str, int] | None = Field(
        None,
        description="If synthesized: on each switch, how many cubes further on a + fibre ends.",
    )

    @property
    def offsets(self) -> dict[str, dict[str, int]]:
        twist = {"twist": vars(self.twist).copy()} if self.twist else {}
        return twist | ({} if self.shifts is None else {"shifts": self.shifts})


class TermsSpec(OffsetsSpec):
    """The terms of a request, beside its name, shape and wiring."""

    priority: Priority = Field(0, description="Higher wins when not everything fits.")
    resilient: bool = Field(
        True, description="Whether it can run with a circuit, or one whole switch, left out."
    )
    count: int = Field(
        1,
        ge=1,
        le=limits.GANG,
        description="Makes a gang, name/1 to name/N, placed together in one generation and zone.",
    )
    min_count: int | None = Field(
        None,
        ge=1,
        le=limits.GANG,
        description="The gang starts with as many as fit, if at least so many do, and grows later.",
    )
    protected: bool | None = Field(
        None,
        description="Nothing but a failure or --force stops it. Only `false` lifts that again.",
    )
    duration: Length | None = Field(
        None, description="It is freed after running so long, such as 6h. Time down does not count."
    )
    hold: bool = Field(True, description="Whether it holds room while it is first in line.")
    owner: Text | None = Field(None, description="Who to tell when it is stopped or waits.")
    zone: Name | None = Field(None, description="Only pods in this zone.")
    reservation: Text | None = Field(None, description="Only pods of this reservation.")
    generation: GenerationName | None = Field(None, description="Only pods of this generation.")
    pods: Names | None = Field(None, description="Only these pods.")
    cubes: Texts | None = Field(
        None,
        description="Start on these cubes, in grid order (x slowest): adopts a running slice. "
        "For a gang, one member after another.",
    )
    origin: Origin | None = Field(
        None, description="With `cubes`, for a sub-cube slice: its first chip, as [x, y, z]."
    )
    partition: Text | None = Field(
        None, description="In place of `origin` in a managed pod: the id of its partition."
    )
    resource_name: Name | None = Field(
        None, description="With `cubes`: the name of the GKE Slice that it adopts, and keeps."
    )


class RequestSpec(TermsSpec):
    """One slice, or a gang of equal slices."""

    name: Name = Field(description="The slice's name, unique in any letter case.")
    shape: ShapeText = Field(
        description="Chips on each axis (4x4x8), or a size name in cores (v4-256)."
    )
    wiring: WiringWord | None = Field(
        None,
        description="regular (the default); twisted, for k x k x 2k and k x 2k x 2k; best, "
        "the twist with the highest all-to-all rate; or synthesized, which is no torus. The last "
        "two need routing tables.",
    )
    note: Text | None = Field(None, description="Free text for people.")


class RequestsSpec(Spec):
    """tpuplan requests: the slices that should run."""

    format: Text = format_field("requests")
    slices: list[RequestSpec] = Field([], max_length=limits.SLICES, description="The requests.")
