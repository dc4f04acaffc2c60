#!/usr/bin/env bash
# Installs the oldest version of each dependency that pyproject.toml allows, and does the main jobs.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${1:-python3} venv=build/lowest

[ -x "$venv/bin/python" ] || "$python" -m venv "$venv"
"$venv/bin/python" - >"$venv/lowest.txt" <<'PYTHON'
import tomllib

with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["dask"]:
    print(requirement.replace(">=", "=="))
PYTHON
"$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
    -r "$venv/lowest.txt" -e . pytest pytest-xdist hypothesis jsonschema trustme
"$venv/bin/python" -m pip check

# The manual's examples use every command, and the others reach switches, a cluster and Dask.
bash tools/fetch_kubernetes.sh
"$venv/bin/pytest" -q -n auto --dist loadgroup -p no:cacheprovider ${TESTS:-\
    tests/test_docs.py tests/live/test_control.py tests/live/test_service.py \
    tests/cli/test_sweeps.py tests/cluster/test_jobs.py tests/integrations/test_credentials.py}
