PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install repro test lint deps pins benchmark

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

repro: $(INSTALLED)
	$(BIN)/dvc repro

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrite the code dependencies in dvc.yaml, after changing what a stage imports.
deps: $(INSTALLED)
	PYTHONPATH=tests $(BIN)/python -m support.sync_deps

# Pin what .venv holds now. The suffix of a local build, such as torch's +cpu, would match nothing elsewhere.
pins:
	$(BIN)/python -m pip list --format=freeze --exclude qhealth --exclude pip | sed 's/+.*//' > constraints.txt

# The peers get an environment of their own, so that their pins and ours cannot clash.
.venv-peers/.installed: benchmarks/peers.txt
	test -x .venv-peers/bin/python || $(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement benchmarks/peers.txt
	touch $@

benchmark: $(INSTALLED) .venv-peers/.installed
	@$(BIN)/python -m benchmarks.simulator
	@$(BIN)/python -m benchmarks.features
	@$(BIN)/python -m benchmarks.stages
