"""The shape of plan.yaml."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field

from tpuplan.files.fleet.spec import ManagerWord, PatchSpec
from tpuplan.files.requests.spec import OffsetsSpec, TermsSpec
from tpuplan.model.maintenance import WorkKind
from tpuplan.model.plan import SliceState
from tpuplan.reading.fields import (
    GenerationName,
    Length,
    Name,
    Origin,
    Port,
    Positive,
    ShapeText,
    SliceName,
    Spec,
    Text,
    Time,
    WiringWord,
    format_field,
    keyword,
    one_of,
)


class SolverStatus(StrEnum):
    OPTIMAL = "optimal"
    FEASIBLE = "feasible"


class ClusterJobSpec(Spec):
    """The job in a cluster that asked for a slice."""

    context: Text = Field(description="Its cluster.")
    namespace: Text = Field(description="Its namespace.")
    owners: list[Text] = Field(description="The owner of each member's Pods, as Kind/name.")
    gang: Text | None = Field(None, description="Its annotation tpuplan/gang.")
    preempts: bool = Field(True, description="False if its preemptionPolicy is Never.")


class RecordedTermsSpec(TermsSpec):
    """The terms of the slice's request, so that a repair needs no requests file."""

    ad_hoc: bool = Field(False, description="It came from no file, so --prune spares it.")
    workload: ClusterJobSpec | None = Field(None, description="Only `sync` frees such a slice.")


class LostCubeSpec(Spec):
    """A cube that a broken slice lost, and gets back first."""

    place: int = Field(ge=0, description="Its index in the slice's `cubes`.")
    cube: Name = Field(description="The cube.")
    origin: Origin | None = Field(None, description="The first chip that a sub-cube slice had.")


class SliceSpec(OffsetsSpec):
    """A placed slice."""

    name: SliceName = Field(description="Its name; name/N for a member of a gang.")
    pod: Name = Field(description="The pod that it runs in.")
    shape: ShapeText = Field(description="Chips on each axis.")
    wiring: WiringWord = Field(description="Its wiring; mesh for a sub-cube slice.")
    cubes: list[Name | None] = Field(
        description="Its cubes in grid order, x slowest and z fastest; null where one is lost."
    )
    origin: Origin | None = Field(None, description="The first chip of a sub-cube slice.")
    partition: Text | None = Field(None, description="In a managed pod, in place of `origin`.")
    resource_name: Name | None = Field(None, description="The name of an adopted GKE Slice.")
    state: Annotated[SliceState, keyword(SliceState, "state"), one_of(*SliceState)] = Field(
        description="ok; degraded: circuits are left out; broken: it cannot run; or paused."
    )
    paused_for: Annotated[WorkKind, keyword(WorkKind, "work"), one_of(*WorkKind)] | None = Field(
        None, description="The kind of maintenance that a paused slice waits for."
    )
    ends: Time | None = Field(None, description="When its `duration` is used up.")
    left: Length | None = Field(None, description="In place of `ends`, while that does not count.")
    left_out: list[Text] = Field(
        [], description="The + fibre of each circuit that a failed link or switch takes away."
    )
    lost: list[LostCubeSpec] = Field([], description="What it had where `cubes` has null.")
    request: RecordedTermsSpec | None = Field(None, description="The terms of its request.")


class UnplacedSpec(Spec):
    """A request that got no place."""

    name: SliceName = Field(description="The request's name.")
    reason: Text = Field(description="What it needs, what is in the way, and what would help.")
    shape: ShapeText | None = Field(None, description="Its shape. Without it, it needs its file.")
    wiring: WiringWord | None = Field(None, description="Its wiring.")
    request: RecordedTermsSpec | None = Field(None, description="Its other terms.")
    turn: int = Field(0, description="Among equal priorities, the lowest has waited longest.")
    left: Length | None = Field(None, description="What an evicted request has of its `duration`.")


class ServicingSpec(Spec):
    """A cube that is kept empty for a campaign, until it is marked serviced."""

    pod: Name = Field(description="Its pod.")
    cube: Name = Field(description="The cube.")
    since: Time = Field(description="When it became ready.")


class SourceSpec(Spec):
    """The requests that came from one file. Only a run that reads it drops or prunes them."""

    file: Text | None = Field(
        None, description="Its path from the plan's folder; left out for a pipe, or for Python."
    )
    requests: list[Text] = Field(description="Their names, in lower case.")


class CubePortSpec(Spec):
    """The port that a cube was on when the programs were written."""

    cube: Name = Field(description="The cube.")
    port: Port = Field(description="Its port on all 48 switches.")


class PodRecordSpec(Spec):
    """A pod as the plan saw it."""

    name: Name = Field(description="The pod's name.")
    generation: GenerationName = Field(description="Its generation.")
    link_gb_per_s: Positive = Field(description="One-way GB/s of its links.")
    managed: ManagerWord | None = Field(None, description="Who programs it, if not this plan.")
    digest: Text = Field(description="A digest of the circuits in its 48 programs.")
    ports: list[CubePortSpec] = Field([], description="The ports of the cubes in use.")
    patches: list[PatchSpec] = Field([], description="The patched fibres of the cubes in use.")


class SolverSpec(Spec):
    """Whether the number of chips placed is proved to be the most."""

    status: Annotated[SolverStatus, keyword(SolverStatus, "status"), one_of(*SolverStatus)] = Field(
        description="optimal: proved at every priority; feasible: the effort ran out first, "
        "or a rollback made the plan."
    )
    priority: int | None = Field(None, description="The highest priority that is not proved.")
    chips: int | None = Field(None, description="The chips placed at that priority.")
    bound: int | None = Field(None, description="A proved upper bound on those chips.")
    gap: float | None = Field(None, description="1 - chips / bound.")


class PlanSpec(Spec):
    """A tpuplan plan: which slice is where. Written by `tpuplan allocate`; do not edit it."""

    format: Text = format_field("plan")
    digest: Text | None = Field(None, description="A digest of the slices and of every program.")
    seal: Text | None = Field(None, description="A digest of all else in this file.")
    rehearsal: bool = Field(False, description="A rehearsal's fleet made it, and no real one.")
    time: Time | None = Field(None, description="When it was made, if anything in it is timed.")
    slices: list[SliceSpec] = Field(description="The placed slices.")
    unplaced: list[UnplacedSpec] = Field(
        [], description="The requests that the run which wrote this plan could not place."
    )
    still_unplaced: list[UnplacedSpec] = Field(
        [], description="Requests that wait from earlier runs, and that this one did not try."
    )
    finished: list[UnplacedSpec] = Field(
        [], description="Requests that have ended, and are not placed again unless they are edited."
    )
    servicing: list[ServicingSpec] = Field([], description="The cubes that are ready for service.")
    switches_out: list[Text] = Field([], description="The switches that a window has taken out.")
    lingering: list[SliceName] = Field(
        [], description="Freed slices that the fleet's `held_by` still names. Their cubes are free."
    )
    sources: list[SourceSpec] = Field([], description="Where the requests came from.")
    pods: list[PodRecordSpec] = Field([], description="The cabling used, and each pod's digest.")
    # Required and last, so that a file which was cut short is never taken for a smaller plan.
    solver: SolverSpec = Field(description="How good the placement is proved to be.")
