"""The step model beside runs in AI-Hypercomputer/tpu-recipes. Nothing is fitted to them."""

from math import prod

import pytest

import tpuplan
from tests.models import write_config
from tests.support import ROOT

# The model, slice, sequence length, batch and split; then its seconds a step and TFLOPS a chip.
RUNS = [
    ("Llama 3.1 405B", "v5p 8x8x8", 8192, 1024, "fsdp=512", 131.474, 314.53),
    ("Llama 3.1 8B", "v5p 4x4x4", 65_536, 32, "fsdp=16,context=4", 10.25, 0.673 * 459),
    ("Llama 3.1 8B", "v5p 4x4x4", 1_048_576, 2, "context=64", 95.73, 297.7),
    ("Llama 3.1 8B", "v5p 4x4x4", 10_485_760, 1, "context=64", 8056.4, 168.6),
    ("DeepSeek V3", "v5p 8x8x8", 8192, 3072, "fsdp=512", 90.668, 152.415),
    ("Llama 3.1 405B", "tpu7x 4x8x8", 8192, 1536, "fsdp=512", 97.84, 1268.01),
    ("Llama 3.1 70B", "tpu7x 4x4x4", 8192, 256, "fsdp=128", 12.38, 1188.63),
    ("Llama 3.1 70B", "tpu7x 4x8x8", 131_072, 64, "fsdp=64,context=8", 34.02, 897.94),
    ("DeepSeek V3", "tpu7x 4x4x8", 4096, 2048, "fsdp=256", 27.51, 596.54),
    ("Qwen3 235B", "tpu7x 4x8x8", 4096, 8192, "fsdp=512", 30.91, 629.01),
    ("gpt-oss 120B", "tpu7x 4x4x4", 8192, 1280, "data=2,fsdp=64", 14.86, 380.70),
]
PEAK_TFLOPS = {"v5p": 459, "tpu7x": 2307}


@pytest.mark.parametrize(("model", "on", "length", "batch", "split", "seconds", "tflops"), RUNS)
def test_a_published_run_fits_and_the_manual_gives_our_error(
    model, on, length, batch, split, seconds, tflops
):
    generation, shape = on.split()
    ranking = tpuplan.shapes(
        prod(map(int, shape.split("x"))),
        generation=generation,
        workload=write_config(model),
        sequence_length=length,
        batch_sequences=batch,
        split=split,
    )
    row = next(
        c
        for c in ranking.candidates
        if (str(c.network.shape), c.network.wiring) == (shape, "regular")
    )
    # MaxText counts the FLOPs with code of its own, and the recipes round to three or four digits.
    at_peak = seconds * tflops / PEAK_TFLOPS[generation]
    assert ranking.seconds_at_peak == pytest.approx(at_peak, rel=1e-3)
    estimate = row.own_step.total
    assert row.step.total <= estimate
    cells = [model, on, f"{batch:,} x {length:,}", split, f"{seconds:,.1f}", f"{estimate:,.1f}"]
    cells += [f"{estimate / seconds - 1:+.0%}", f"{at_peak / seconds:.0%}"]
    assert f"| {' | '.join(cells)} |" in (ROOT / "docs/shapes.md").read_text(encoding="utf-8")
