# Each target sets up what it needs, from the pinned versions in constraints.txt.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo test lowest soak bench mutate schemas reference wirings calibrate pins

demo: $(VENV)/.run
	$(BIN)/tpuplan allocate topologies/v4-pod.yaml topologies/production-mix.yaml --out plan
	$(BIN)/tpuplan verify topologies/v4-pod.yaml plan
	bash tools/demo.sh $(BIN)/tpuplan

test: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	bash tools/fetch_kubernetes.sh
	$(BIN)/python -m compileall -q tpuplan  # or each of many child processes may compile it again
	$(BIN)/pytest -q -n auto --dist loadgroup

lowest:
	bash tools/lowest.sh $(PYTHON)

STEPS ?= 20000
soak: $(VENV)/.dev
	bash tools/fetch_kubernetes.sh
	TPUPLAN_SOAK_STEPS=$(STEPS) $(BIN)/pytest -q -n auto --dist loadgroup tests/soak

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(ONLY)

# ONLY=<glob> picks an area, files or mutants; SAMPLE=<n> runs n of each area; LIST=1 prints the
# survivors; AGAIN=1 keeps the last run's kills, for when only tests were added.
mutate: $(VENV)/.mutate
	PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX="$(CURDIR)/build/pycache" \
	    nice -n 15 $(BIN)/python tools/mutate.py $(if $(ONLY),--only '$(ONLY)') \
	    $(if $(SAMPLE),--sample $(SAMPLE)) $(if $(AGAIN),--again) $(if $(LIST),--list)

schemas: $(VENV)/.run
	for kind in $$($(BIN)/python -c 'from tpuplan.reading.kinds import KINDS; print(*KINDS)'); do \
	    $(BIN)/tpuplan schema $$kind > schemas/$$kind.schema.json; done

reference: $(VENV)/.run
	$(BIN)/python -m tools.reference

# ONLY="8 64" searches only those numbers of cubes.
wirings: $(VENV)/.run
	$(BIN)/python -m tools.wirings $(ONLY)
	$(BIN)/python tools/plot_wirings.py

calibrate: $(VENV)/.run
	$(BIN)/python -m tools.calibration

pins:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/python -m pip install --quiet -e '.[dev,bench,mutate]'
	build/pins/bin/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	touch $@

$(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[$*]'
	touch $@
