"""The step model beside published runs, each with its family left out of the fit."""

from statistics import fmean, median

import pytest

from tests.support import ROOT
from tools.calibration.fitting import calibrated, is_held, left_out
from tools.calibration.report import tables
from tools.calibration.runs import published_runs
from tpuplan.capacity.workloads.calibration import published


def test_the_flops_are_those_that_maxtext_counts():
    """Maverick's recipe is older, and counts attention as if it were not causal."""
    runs = [r for r in published_runs() if r.row["tflops"] and "maverick" not in r.row["model"]]
    for run in runs:
        rate = run.model.step_flops / run.network.shape.chips / run.seconds / 1e12
        assert rate == pytest.approx(float(run.row["tflops"]), rel=0.01), run.row
    assert sum(run.family == "Gemma 4" for run in runs) == 5


def test_the_errors_the_constants_and_the_manual():
    trials = left_out(published_runs())
    errors = [abs(trial.ratio - 1) for trial in trials]
    assert median(errors) < 0.12 and fmean(errors) < 0.17
    assert fmean(is_held(trial, trials) for trial in trials) >= 0.8
    found, shipped = calibrated(trials), published()
    assert vars(found.constants) == pytest.approx(vars(shipped.constants), rel=0.01)
    assert (found.families, found.spread) == (
        shipped.families,
        pytest.approx(shipped.spread, abs=0.005),
    )
    manual = (ROOT / "docs/step-times.md").read_text(encoding="utf-8")
    lines = tables(trials).splitlines()
    # Another build of the solver may move a last digit.
    assert fmean(line in manual for line in lines) > 0.9, "run `make calibrate`"
