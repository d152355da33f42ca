# Each target installs what it needs into .venv. PYTHON picks the interpreter (3.11 or later).
PYTHON ?= python3
BIN := .venv/bin

.PHONY: help study test test-slow check bench install

help:  ## List the targets
	@grep -E '^[a-z-]+:.*## ' Makefile | sed -E 's/:.*## /\t/' | expand -t 12

study: install  ## Tune the Greed champion on 200,000 games, and draw parameter importance
	$(BIN)/tuner tune studies/greed.toml
	$(BIN)/tuner importance greed -o studies/greed-importance.png

test: .venv/.dev  ## Run the tests
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup

test-slow: .venv/.dev  ## Run the tests that take minutes
	$(BIN)/pytest -m slow

check: .venv/.dev  ## Lint, check types and check the layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install  ## Measure speed and memory, on an otherwise idle machine
	@for benchmark in experiments/benchmarks/*_speed.py; do \
		echo "== $$benchmark"; $(BIN)/python $$benchmark || exit 1; \
	done

install: .venv/.installed  ## Install tuner into .venv

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@ .venv/.installed
