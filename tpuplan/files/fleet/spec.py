"""The shape of a fleet file."""

from enum import StrEnum
from typing import Annotated, Any

from pydantic import Discriminator, Field, PlainValidator, Tag, WithJsonSchema

from tpuplan.files.fleet.host_ranges import check_host_count, expand_hosts
from tpuplan.files.fleet.reliability import ReliabilitySpec
from tpuplan.integrations.drivers import DRIVERS
from tpuplan.integrations.managers import MANAGERS
from tpuplan.model import limits
from tpuplan.model.fleet import State
from tpuplan.reading.fields import (
    GenerationName,
    Length,
    Name,
    Port,
    Positive,
    Spec,
    Text,
    Texts,
    Time,
    describe,
    format_field,
    keyword,
    one_of,
)
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import parse_name

ManagerName = StrEnum("ManagerName", {name: name for name in MANAGERS})  # type: ignore[misc]


def _parse_hosts(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        return expand_hosts(value)
    if not isinstance(value, list):
        raise BadValue("bad-type", f"expected a range or a list of names, found {describe(value)}")
    check_host_count(len(value))
    if not all(isinstance(name, str) for name in value):
        raise BadValue("bad-hosts", "each host must be one name; put quotes around odd ones")
    return tuple(map(parse_name, value))


Hosts = Annotated[
    tuple[str, ...],
    PlainValidator(_parse_hosts),
    WithJsonSchema(
        {"anyOf": [{"type": "string"}, {"type": "array", "minItems": 16, "maxItems": 16}]}
    ),
]
StateWord = Annotated[State, keyword(State, "state"), one_of(*State)]
ManagerWord = Annotated[str, keyword(ManagerName, "manager"), one_of(*MANAGERS)]
_STATES = (
    "ready (the default); installing: not in service yet; cordoned: takes nothing new, and what "
    "runs there stays; draining: takes nothing new, and what runs there moves when it can"
)


class SourcesSpec(Spec):
    """The imports that wrote a cube's keys. A key that is not here is the operator's."""

    state: Text | None = Field(None, description="The import that wrote `state`.")
    held_by: Text | None = Field(None, description="The import that wrote `held_by`.")
    degraded: Text | None = Field(None, description="The import that wrote `degraded`.")


class PartitionsSpec(Spec):
    """A managed cube's smaller partitions, as ids with spaces between. Written by an import.

    Two neighbours in one line make up a partition of the line above. The order says nothing more.
    """

    halves: Text = Field(alias="2x4x4", description="2 ids.")
    quarters: Text = Field(alias="2x2x4", description="4 ids.")
    eighths: Text = Field(alias="2x2x2", description="8 ids.")
    hosts: Text = Field(alias="2x2x1", description="16 ids.")
    nodes: Text = Field(description="The node of each 2x2x1.")


class ReportedSpec(Spec):
    """A Slice that an import saw, be it ours or another's."""

    name: Name = Field(description="Its name in the cluster.")
    uid: Text = Field("", description="Its UID.")
    owner: Text | None = Field(None, description="Its label tpuplan/owner.")
    slice: Text | None = Field(None, description="Its annotation tpuplan/slice.")
    shape: Text = Field("", description="Its topology.")
    state: Text = Field(description="The reason of its Ready condition; NEW if it has none.")
    message: Text | None = Field(None, description="GKE's own words, if it is amiss.")
    scheduler: Text | None = Field(None, description="Another scheduler, whose mark it has.")
    partitions: list[Text] = Field([], description="Its cubes in order, or one smaller partition.")


class CubeSpec(Spec):
    """One rack of 4x4x4 chips."""

    name: Name = Field(description="The cube's name, unique in its pod.")
    port: Port | None = Field(
        None,
        description="Its + fibres are on this north port and its - fibres on this south port, "
        "on all 48 switches. Needed unless the pod is managed.",
    )
    hosts: Hosts | None = Field(
        None, description="The names of hosts h1 to h16: a list, or a range such as tpu-a1-[01-16]."
    )
    state: StateWord = Field(
        State.READY, description=f"{_STATES}; degraded: has a bad link, and nobody knows which."
    )
    held_by: Text | None = Field(
        None, description="Another system's slice has this cube. Ignored if it names one of ours."
    )
    note: Text | None = Field(None, description="Free text for people.")
    degraded: bool = Field(False, description="As `state: degraded`, for a cube in another state.")
    partitions: PartitionsSpec | None = Field(None, description="Its smaller partitions, on GKE.")
    sources: SourcesSpec | None = Field(
        None, description="Which import wrote which key. A refresh changes only its own."
    )


class PatchSpec(Spec):
    """A fibre that was moved to another port of its switch."""

    link: Text = Field(description="The fibre: cube, switch and face, such as rack-a1/x12+.")
    port: Port = Field(description="The port that it is on now.")
    note: Text | None = Field(None, description="Free text for people.")


_DRIVERS = (*DRIVERS, *MANAGERS)
DriverName = StrEnum("DriverName", {name: name for name in _DRIVERS})  # type: ignore[misc]


class ControlSpec(Spec):
    """How `apply`, `drift` and `adopt` reach the pod. It holds no password."""

    driver: Annotated[str, keyword(DriverName, "driver"), one_of(*_DRIVERS)] = Field(
        description="The kind of switch; or gke, for a managed pod."
    )
    url: Text | None = Field(
        None, description="Each switch's URL, with {pod} and {switch}. It may end in a path."
    )
    urls: dict[str, Text] = Field({}, description="The exceptions to `url`, by switch.")
    ca: Text | None = Field(
        None, description="Trust these certificates, not the system's. Relative to this file."
    )
    context: Text | None = Field(
        None, description="For gke: a context of the kubeconfig, or in-cluster."
    )
    owner: Text | None = Field(
        None, description="For gke: the label tpuplan/owner of our Slices. The default is tpuplan."
    )
    workloads: bool = Field(
        False, description="For gke: serve gated Pods, and evict a Slice's Pods before a stop."
    )
    allow_http: bool = Field(
        False, description="Whether a password may go unencrypted to another machine."
    )


CubeList = Annotated[
    Annotated[int, Field(ge=0, le=limits.CUBES_A_POD), Tag("<count>")]
    | Annotated[list[CubeSpec], Field(max_length=limits.CUBES_A_POD), Tag("<list>")],
    Discriminator(lambda value: "<count>" if isinstance(value, str) else "<list>"),
]


class PodSpec(Spec):
    """The cubes that share one set of 48 switches."""

    name: Name = Field(description="The pod's name. It also names its folder of switch programs.")
    generation: GenerationName = Field(description="The generation of its chips.")
    cubes: CubeList = Field(
        description="A list of cubes, or a number N for the cubes c1 to cN on ports 1 to N."
    )
    spares: int = Field(
        0, ge=0, le=limits.CUBES_A_POD, description="Whole cubes that only a repair may take."
    )
    state: StateWord = Field(State.READY, description=f"For every cube: {_STATES}.")
    managed: ManagerWord | None = Field(
        None, description="Somebody else programs the switches: the pod gets no programs."
    )
    zone: Name | None = Field(
        None, description="A gang never spans zones. The pods that have none share one."
    )
    reservation: Text | None = Field(None, description="The reservation that the pod belongs to.")
    tolerate: Texts | None = Field(
        None, description="For a managed pod: taints that close nothing."
    )
    slices: list[ReportedSpec] | None = Field(
        None, description="For a managed pod: the Slices that the last import saw."
    )
    control: ControlSpec | None = Field(None, description="How to reach the live system.")
    patches: list[PatchSpec] = Field([], description="Fibres that are not on their cube's port.")
    note: Text | None = Field(None, description="Free text for people.")
    max_cubes: int | None = Field(
        None, ge=1, le=limits.CUBES_A_POD, description="Override: the most cubes that a pod holds."
    )
    ports: Port | None = Field(None, description="Override: the ports on each side of a switch.")
    link_gb_per_s: Positive | None = Field(None, description="Override: one-way GB/s of a link.")
    bf16_tflops: Positive | None = Field(None, description="Override: peak bf16 TFLOPS of a chip.")
    hbm_gib: Positive | None = Field(None, description="Override: GiB of HBM on a chip.")
    twist_offered: bool | None = Field(
        None, description="Override: whether twisted tori run here. False keeps them out."
    )


class FailureSpec(Spec):
    """One failed part. Give exactly one of host, chip, cube, link, port, switch, partition."""

    host: Text | None = Field(None, description="A host: east/c3/h5, or its own name.")
    chip: Text | None = Field(None, description="A chip, or its electrical link: east/c3/1.2.3.")
    cube: Text | None = Field(None, description="A whole cube: east/c3.")
    link: Text | None = Field(None, description="A cube's optical fibre: east/c3/x12+.")
    port: Text | None = Field(None, description="A switch port, north or south: east/x12/N3.")
    switch: Text | None = Field(None, description="A whole switch: east/x12.")
    partition: Text | None = Field(None, description="A part of a managed cube: east/c3/ID.")
    note: Text | None = Field(None, description="Free text for people.")
    source: Text | None = Field(
        None, description="The import that wrote this. A refresh replaces only its own."
    )


class MaintenanceSpec(Spec):
    """A window, with `from`, or a campaign, with `by`."""

    parts: Texts = Field(description="Cubes, pods or switches. A host stands for its cube.")
    start: Time | None = Field(
        None, alias="from", description="When a window begins, such as 2027-01-05T06:00Z."
    )
    by: Time | None = Field(None, description="A campaign's deadline. A date is its start, in UTC.")
    length: Length = Field(alias="for", description="How long the window, or one service, lasts.")
    at_once: int | None = Field(
        None, ge=1, le=limits.CUBES, description="The most cubes of a campaign in service together."
    )
    serviced: list[Text] = Field([], description="The cubes of a campaign that are done.")
    note: Text | None = Field(None, description="Free text for people.")
    source: Text | None = Field(
        None, description="The import that wrote this. A refresh replaces only its own."
    )


class FleetSpec(Spec):
    """A tpuplan fleet: pods, their cubes and cabling, and what has failed."""

    format: Text = format_field("fleet")
    history: bool = Field(
        True,
        description="Keep history.jsonl in the plan folder. With `control`, it is always kept.",
    )
    rehearsal: bool = Field(
        False, description="A copy that `emulate` wrote. It never changes a real fleet's plan."
    )
    first_sheet: Text | None = Field(
        None, description="Written by the import: the sheet that took over the source `csv`."
    )
    reliability: ReliabilitySpec | None = Field(
        None, description="The faults and costs that every estimate assumes."
    )
    pods: list[PodSpec] = Field(min_length=1, max_length=limits.PODS, description="The pods.")
    failures: list[FailureSpec] = Field(
        [], max_length=limits.FAILURES, description="The parts that are down now."
    )
    maintenance: list[MaintenanceSpec] = Field(
        [], max_length=limits.MAINTENANCE, description="The work that is planned."
    )
