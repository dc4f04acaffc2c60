"""The manual's tables of errors."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from tools.calibration.fitting import LeftOut, is_held
from tpuplan.model.workload import Remat

BEGIN, END = "<!-- `make calibrate` writes from here -->", "<!-- to here -->"


def tables(trials: Sequence[LeftOut]) -> str:
    return "\n".join(
        [BEGIN, "", *_by_family(trials), "", _splits(trials), "", *_each(trials), "", END]
    )


def _by_family(trials: Sequence[LeftOut]) -> Iterator[str]:
    yield "| Family left out | Runs | Median error | Mean error | Within the range |"
    yield "|---|---|---|---|---|"
    families = sorted({trial.run.family for trial in trials}, key=str.lower)
    for name in [*families, "**All**"]:
        its = [trial for trial in trials if name not in families or trial.run.family == name]
        errors, held = [abs(t.ratio - 1) for t in its], sum(is_held(t, trials) for t in its)
        yield f"| {name} | {len(its)} | {median(errors):.1%} | {fmean(errors):.1%} | {held} |"
    errors = [abs(t.run.step(t.constants, Remat.AUTO).total / t.run.seconds - 1) for t in trials]
    figures = f"{len(trials)} | {median(errors):.1%} | {fmean(errors):.1%}"
    yield f"| All, each with `--remat auto` | {figures} | |"


def _splits(trials: Sequence[LeftOut]) -> str:
    gaps, same = {True: list[float](), False: list[float]()}, {True: 0, False: 0}
    for trial in trials:
        run, has_tensor = trial.run, trial.run.split.tensor > 1
        best, _ = run.search(trial.constants).best(run.network)
        assert best is not None
        same[has_tensor] += best.split == run.split
        gaps[has_tensor].append(run.step(trial.constants).total / best.total - 1)
    return " ".join(
        f"Of the {len(gaps[key])} runs {words} tensor parallelism, we choose the recipe's "
        f"very split in {same[key]}. We put it within 5% of ours in "
        f"{sum(gap <= 0.05 for gap in gaps[key])}, and "
        f"{median(gaps[key]):.0%} behind at the median."
        for key, words in ((True, "with"), (False, "without"))
    )


def _each(trials: Sequence[LeftOut]) -> Iterator[str]:
    yield "| Model | Slice | Batch x tokens | Split | Seconds | Error | How the recipe differs |"
    yield "|---|---|---|---|---|---|---|"
    for trial in trials:
        row, step = trial.run.row, trial.run.step(trial.constants)
        differs = [row["differs"]] * bool(row["differs"])
        if set(row["keeps"].replace("q kv", "qkv").replace("wi wo", "mlp").split()) != {
            part.replace("attention", "attn") for part in step.kept
        }:
            differs.append(
                f"it keeps {row['keeps']}, and we keep {' '.join(step.kept) or 'nothing'}"
            )
        if steps := step.flags.get("gradient_accumulation_steps"):
            differs.append(f"by our count it fits only in {steps} accumulated steps")
        model = row["model"] + f", {row['precision']}" * (row["precision"] != "bf16")
        cells = (
            model,
            f"{row['chip']} {row['shape']}",
            f"{int(row['batch']):,} x {int(row['length']):,}",
        )
        figures = row["split"], row["seconds"], f"{trial.ratio - 1:+.0%}", "; ".join(differs)
        yield f"| {' | '.join((*cells, *figures))} |"
