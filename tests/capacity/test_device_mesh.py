"""Layouts, groups and printed MaxText flags, against the meshes that JAX itself builds."""

import shlex
from itertools import product
from math import prod
from random import Random
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from jax.experimental.mesh_utils import create_device_mesh

from tests.models import write_config
from tests.oracles import full_lp_load, torus_graph
from tests.support import run, run_json
from tpuplan.capacity.workloads.collectives import group_of
from tpuplan.capacity.workloads.device_mesh import layout_of
from tpuplan.capacity.workloads.maxtext import batch_a_device
from tpuplan.model.generation import GENERATIONS
from tpuplan.model.split import Split
from tpuplan.network.analysis import network_of
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import Torus
from tpuplan.topology.twist import Twist
from tpuplan.topology.wiring import Wiring

# In MaxText's order. It moves its stages to the front whenever it has any.
MAXTEXT_AXES = ("pipeline", "data", "fsdp", "context", "tensor", "expert")
KINDS = {"v4": ("TPU v4", 1), "v5p": ("TPU v5p", 1), "tpu7x": ("TPU7x", 2)}


def jax_mesh(mesh, shape, generation, may_split=False):
    """The x, y, z and core of the device at each place."""
    kind, cores = KINDS[generation]
    devices = [
        SimpleNamespace(coords=(x, y, z), core_on_chip=core, platform="tpu", device_kind=kind)
        for z, y, x, core in product(*map(range, (*shape[::-1], cores)))
    ]
    placed = create_device_mesh(mesh, devices, allow_split_physical_axes=may_split)
    return np.array([(*d.coords, d.core_on_chip) for d in placed.flat]).reshape(*mesh, 4)


def first_group(places, role):
    return places[tuple(slice(None) if axis == role else 0 for axis in MAXTEXT_AXES)]


def extents(group):
    return tuple(len(set(values)) for values in group.T)


def users_of_axes(places):
    spans = {role: extents(first_group(places, role)) for role in MAXTEXT_AXES}
    return ["+".join(r for r in spans if spans[r][axis] > 1) or "unused" for axis in range(4)]


@pytest.mark.parametrize("generation", KINDS)
def test_random_meshes_lie_as_jax_lays_them(generation):
    random, split = Random(7), 0
    shapes = [
        (2, 2, 1),
        (2, 2, 2),
        (2, 2, 4),
        (2, 4, 4),
        (4, 4, 4),
        (4, 4, 12),
        (4, 4, 16),
        (4, 8, 8),
        (4, 8, 12),
    ]
    for shape in shapes * 12:
        mesh, left = [1] * 6, prod(shape) * KINDS[generation][1]
        roles = random.sample(range(6), random.randint(2, 4))
        while left > 1:
            factor = 2 if left % 2 == 0 else 3
            mesh[random.choice(roles)] *= factor
            left //= factor
        layout = layout_of(tuple(mesh), Shape(*shape), GENERATIONS[generation])
        places = jax_mesh(mesh, shape, generation, layout.splits_axes)
        assert [layout.users_of(axis) for axis in range(4)] == users_of_axes(places)
        for role in () if layout.snakes else MAXTEXT_AXES:
            group, (members, stretch) = first_group(places, role), layout.reach((role,))
            assert extents(group) == members, (shape, mesh, role)
            assert [*np.ptp(group, axis=0)] == [
                s - s // n for n, s in zip(members, stretch, strict=True)
            ]
        if layout.splits_axes:
            split += 1
            with pytest.raises(NotImplementedError):
                jax_mesh(mesh, shape, generation)
    assert split > 20


@pytest.mark.parametrize(
    ("model", "generation", "chips", "length", "batch"),
    [
        ("Llama 3.1 405B", "v5p", 384, 8192, 96),
        ("Llama 3.1 405B", "tpu7x", 256, 8192, 1536),
        ("Llama 3.1 70B", "v4", 256, 4096, 16),
        ("Llama 3.1 8B", "tpu7x", 192, 3 * 2**16, 24),
        ("Mixtral 8x7B", "tpu7x", 16, 4096, 8),
        ("DeepSeek V3", "tpu7x", 256, 4096, 256),
    ],
)
def test_every_rows_flags_give_its_axes_and_its_batch(model, generation, chips, length, batch):
    words = f"shapes --chips {chips} --generation {generation} --sequence-length {length}"
    words = words, f"--batch-sequences {batch} --workload", write_config(model)
    rows = run_json(*words)["rows"]
    for row in rows:
        step, shape = row["step"], tuple(map(int, row["shape"].split("x")))
        flags = step["maxtext"]
        mesh = [flags.get(f"ici_{role}_parallelism", 1) for role in MAXTEXT_AXES]
        places = jax_mesh(mesh, shape, generation, "allow_split_physical_axes" in flags)
        assert users_of_axes(places) == [*step["axes"], step["within_chip"] or "unused"]
        at_once = int(prod(mesh) * flags["per_device_batch_size"])
        assert at_once * flags.get("gradient_accumulation_steps", 1) == batch
    printed = run(*words).stdout.split("chip)\n")[-1].split("\n\n")[0]
    printed = dict(
        word.split("=") for word in shlex.split(printed.replace("\\\n", "")) if "=" in word
    )
    wanted = next(row for row in rows if row["on_offer"])["step"]["maxtext"]
    assert {flag: type(value)(printed[flag]) for flag, value in wanted.items()} == wanted


def test_no_sequence_is_lost_to_rounding():
    for devices in (100, 768, 1600, 8960, 18_432, 64 * 8960):
        for sequences in range(1, 3000):
            assert int(devices * float(f"{batch_a_device(sequences, devices):.10f}")) == sequences


@pytest.mark.parametrize(
    ("shape", "twist", "split"),
    [
        ((12, 4, 8), (0, 0, 4), Split(fsdp=12, expert=32)),
        ((4, 4, 8), (0, 4, 4), Split(fsdp=4, expert=32)),
        ((4, 4, 8), (0, 4, 4), Split(fsdp=8, expert=16)),
        ((4, 8, 8), (4, 4, 0), Split(fsdp=8, expert=32)),
        ((4, 8, 12), (4, 0, 0), Split(fsdp=12, expert=32)),
        ((4, 8, 12), (0, 0, 4), Split(fsdp=12, expert=32)),
        ((4, 4, 4), (0, 0, 0), Split(fsdp=8, expert=8)),
    ],
)
def test_a_groups_all_to_all_is_that_of_its_own_links(shape, twist, split):
    layout = layout_of(split.mesh, Shape(*shape), GENERATIONS["v4"])
    chips = first_group(jax_mesh(split.mesh, shape, "v4", layout.splits_axes), "expert")
    graph = torus_graph(shape, twist).subgraph(tuple(chip[:3]) for chip in chips.tolist()).copy()
    network = network_of(Wiring.BEST, Torus(Shape(*shape), Twist(*twist)), 50)
    group = group_of(network, *layout.reach(("expert",)), 1)
    assert group.link_load == pytest.approx(full_lp_load(graph))
    assert group.hops == nx.diameter(graph)
    assert group.links == min(degree for _, degree in graph.degree)
