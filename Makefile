PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
GOLDEN := $(notdir $(wildcard golden/*))

# The tests start hundreds of processes, each of which would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow check chaos bench fuzz golden docs constraints

demo: .venv/installed
	$(BIN)/dlnet-cfg demo

# The tests that drive a lab mostly wait, so there are more workers than a small machine has cores.
test: .venv/installed-dev
	$(BIN)/pytest --quiet --numprocesses 4

test-slow: .venv/installed-dev
	$(BIN)/pytest --quiet --numprocesses 4 -m slow

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

chaos: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks.chaos
	$(BIN)/python -m tests.benchmarks.chaos --fabric mixed

bench: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks.speed
	$(BIN)/python -m tests.benchmarks.rollout
	$(BIN)/python -m tests.benchmarks.scaling
	$(BIN)/python -W ignore -m tests.benchmarks.limits

fuzz: .venv/installed-fuzz
	$(BIN)/python -m tests.fuzz

golden: .venv/installed
	for name in $(GOLDEN); do $(BIN)/dlnet-cfg compile intent/$$name.yaml --out golden/$$name || exit; done

docs: .venv/installed
	$(BIN)/python -c 'import pathlib, dlnet_cfg.report.rules as r; pathlib.Path("docs/rules.md").write_text(r.reference(), "utf-8")'

constraints: .venv/installed-dev
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11+ is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(PIP) --editable '.[dev]'
	@touch $@

.venv/installed-fuzz: .venv/installed-dev
	$(PIP) --editable '.[fuzz]'
	@touch $@
