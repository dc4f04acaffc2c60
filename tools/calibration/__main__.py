import json
from dataclasses import asdict
from pathlib import Path

from tools.calibration.fitting import calibrated, left_out
from tools.calibration.report import BEGIN, END, tables
from tools.calibration.runs import published_runs
from tpuplan.capacity.workloads.calibration import FILE

trials, manual = left_out(published_runs()), Path("docs/step-times.md")
FILE.write_text(json.dumps(asdict(calibrated(trials)), indent=2) + "\n", encoding="utf-8")
text = manual.read_text(encoding="utf-8")
before, after = text.partition(BEGIN)[0], text.partition(END)[2]
manual.write_text(before + tables(trials) + after, encoding="utf-8")
print(FILE.read_text(encoding="utf-8"), end="")
