"""Whether a demand fits random states of pods without switches, where a torus needs a box."""

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import NamedTuple

import numpy as np

from tpuplan.capacity.racks import boxes_in, neighbours_of
from tpuplan.capacity.sizing.demand import Demand, Tori
from tpuplan.capacity.sizing.sampling.faults import (
    DEGRADED,
    Faults,
    cubes_to_split,
    drawn,
    faults_of,
    stream,
    uniform,
)
from tpuplan.capacity.sizing.sampling.judging import SampleBatch
from tpuplan.model.reliability import Availability
from tpuplan.network.compiled import Array, compiled, count_bits
from tpuplan.topology.cube import Point

_TRIES, _TRIES_OF_ONE_POD = 12, 60  # packings of one state; all but the first are shaken
_NEAR_MISS = 3  # slices left over; with more, another try is not worth its time


class _Places(NamedTuple):
    """A set of a pod's cubes is a row of 64-bit words."""

    tori: Array  # (cubes, is strict, slices) for each kind
    rack: Array  # of each pod
    spans: Array  # for each rack and kind, its first box and the one after its last
    boxes: Array
    around: Array  # the neighbours of each box
    installed: Array  # in each pod


def static_trial(
    demand: Demand, cubes_per_pod: Sequence[int], racks: Sequence[Point], parts: Availability
) -> SampleBatch:
    distinct = tuple(sorted(set(racks)))
    spans, boxes, around = _boxes(distinct, demand.tori)
    places = _Places(
        np.array([(t.cubes, t.is_strict, t.slices) for t in demand.tori], np.int64),
        np.array([distinct.index(rack) for rack in racks]),
        spans,
        boxes,
        around,
        _words([(1 << cubes) - 1 for cubes in cubes_per_pod], boxes.shape[1]),
    )
    faults, meshes = faults_of(cubes_per_pod, parts), np.array(demand.meshes_from)
    return lambda seed, first, last: _fits(faults, places, meshes, np.uint64(seed), first, last)


@lru_cache(maxsize=32)
def _boxes(racks: tuple[Point, ...], tori: tuple[Tori, ...]) -> tuple[Array, Array, Array]:
    spans = np.zeros((len(racks), len(tori), 2), np.int64)
    boxes: list[int] = []
    around: list[int] = []
    for index, rack in enumerate(racks):
        for kind, alike in enumerate(tori):
            found = boxes_in(rack, alike.grid)
            spans[index, kind] = len(boxes), len(boxes) + len(found)
            boxes += found
            around += (neighbours_of(rack, box) for box in found)
    words = -(-max(map(prod, racks)) // 64)
    return spans, _words(boxes, words), _words(around, words)


def _words(masks: Sequence[int], words: int) -> Array:
    packed = b"".join(mask.to_bytes(8 * words, "little") for mask in masks)
    return np.frombuffer(packed, "<u8").astype(np.uint64).reshape(-1, words)


@compiled
def _fits(
    faults: Faults, places: _Places, meshes: Array, seed: np.uint64, first: int, last: int
) -> tuple[int, int]:
    pods, words = places.installed.shape
    # First the cubes that a resilient torus can use, then those that a strict one can.
    up, free = np.zeros((2, pods, words), np.uint64), np.zeros((2, pods, words), np.uint64)
    short = np.zeros(len(meshes), np.int64)
    in_tori = successes = work = 0
    for kind in range(len(places.tori)):
        in_tori += places.tori[kind, 0] * places.tori[kind, 2]
    for sample in range(first, last):
        state = stream(seed, sample)
        for level in range(len(meshes)):
            short[level] = meshes[level]
        whole, steps = _strike(faults, places.installed, state, up, short)
        work += steps
        spare = whole - in_tori - cubes_to_split(short)
        for attempt in range(max(_TRIES, _TRIES_OF_ONE_POD // pods) if spare >= 0 else 0):
            for pod in range(pods):
                for word in range(words):
                    free[0, pod, word], free[1, pod, word] = up[0, pod, word], up[1, pod, word]
            left, steps = _pack(places, free, spare, stream(state, -2 - attempt), attempt)
            work += 2 * steps
            successes += not left
            if not left or (left > _NEAR_MISS and not attempt):
                break
    return successes, work


@compiled
def _strike(
    faults: Faults, installed: Array, state: np.uint64, up: Array, short: Array
) -> tuple[int, int]:
    """Draw the bad cubes. Gives the whole cubes that are left, and the steps."""
    whole = steps = 0
    for pod in range(len(installed)):
        here, cubes = stream(state, pod), faults.cubes[pod]
        for word in range(installed.shape[1]):
            up[0, pod, word] = up[1, pod, word] = installed[pod, word]
        bad, draw = drawn(faults.bad_cubes[pod], uniform(here, 0)), -1
        whole += cubes
        for cube in range(bad):
            kind, word, bit = drawn(faults.kinds, uniform(here, 2 + cube)), 0, np.uint64(0)
            while not up[1, pod, word] & bit:
                draw -= 1
                place = int(uniform(here, draw) * cubes)
                word, bit = place >> 6, np.uint64(1) << np.uint64(place & 63)
            up[1, pod, word] ^= bit
            if kind != DEGRADED:
                up[0, pod, word] ^= bit
                whole -= 1
            for level in range(len(short)):
                short[level] -= faults.blocks[kind, level]
        steps += 50 - 40 * draw
    return whole, steps


@compiled
def _pack(
    places: _Places, free: Array, spare: int, seed: np.uint64, attempt: int
) -> tuple[int, int]:
    """The largest first, each in the box with the fewest free neighbours, to leave large holes.

    Gives the slices left over of the first kind that does not fit, and the steps.
    """
    pods, words, steps = free.shape[1], free.shape[2], 0
    for kind in range(len(places.tori)):
        size, is_strict, left = places.tori[kind, 0], places.tori[kind, 1], places.tori[kind, 2]
        start = int(uniform(seed, -1 - kind) * pods) if attempt else 0
        for turn in range(pods):
            pod = (start + turn) % pods
            span = places.spans[places.rack[pod], kind]
            while left:
                chosen, least = -1, np.inf
                for box in range(span[0], span[1]):
                    missing = np.uint64(0)
                    for word in range(words):
                        missing |= places.boxes[box, word] & ~free[is_strict, pod, word]
                    if missing:
                        continue
                    exposed = 0.0
                    for word in range(words):
                        exposed += count_bits(places.around[box, word] & free[0, pod, word])
                    if attempt:
                        exposed += uniform(seed, steps + box) * (2 << 2 * (attempt % 3))
                    if exposed < least:
                        chosen, least = box, exposed
                steps += 5 + 2 * words * (span[1] - span[0])
                if chosen < 0:
                    break
                left -= 1
                spare += size
                for word in range(words):
                    spare -= count_bits(places.boxes[chosen, word])  # a folded slice takes more
                    free[0, pod, word] &= ~places.boxes[chosen, word]
                    free[1, pod, word] &= ~places.boxes[chosen, word]
        if left:
            return left, steps
    return int(spare < 0), steps
