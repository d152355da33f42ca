# Each target installs what it needs into .venv. PYTHON picks the interpreter (3.11 or later).
PYTHON ?= python3
BIN := .venv/bin
OLDEST_PYTHON ?= 3.11
NEWEST_PYTHON ?= 3.15
TESTS ?= tests
BENCHMARKS ?= chess freezing games greed halite2 harness kaggle live_page marking referee

.PHONY: help study test test-quick test-slow test-versions test-lowest test-newest check bench install

help:  ## List the targets
	@grep -E '^[a-z-]+:.*## ' Makefile | sed -E 's/:.*## /\t/' | expand -t 16

study: install  ## Tune Greed's champion against a field on 198,000 games, and draw importance
	$(BIN)/tuner tune studies/greed/greed_field.toml
	$(BIN)/tuner importance greed_field -o studies/greed-importance.png

test: .venv/.dev  ## Run the tests, or those in TESTS
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup $(TESTS)

test-quick: .venv/.dev  ## Run the tests that need no compiler, no Numba and no whole study
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup --quick -rfE $(TESTS)

test-slow: .venv/.dev  ## Run the tests that take minutes
	$(BIN)/pytest -m slow $(TESTS)

# The Python, the choice of versions, and the folder to install them in.
define test_with
	$(BIN)/uv venv --quiet --clear --python $(1) $(3)
	$(BIN)/uv pip install --quiet --python $(3) --resolution $(2) --editable ".[dev]"
	$(3)/bin/pytest -n auto --maxprocesses 4 --dist loadgroup $(TESTS)
endef

test-versions: test-lowest test-newest  ## Run both of the next two

test-lowest: $(BIN)/uv  ## Test the lowest declared versions on the oldest Python
	$(call test_with,$(OLDEST_PYTHON),lowest-direct,.venv/lowest)

test-newest: $(BIN)/uv  ## Test the newest versions on the newest Python
	$(call test_with,$(NEWEST_PYTHON),highest,.venv/newest)

check: .venv/.dev  ## Lint, check types and check the layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install  ## Measure speed and memory, on an otherwise idle machine
	@for benchmark in $(BENCHMARKS); do \
		echo "== $$benchmark"; $(BIN)/python -m experiments.speed.$$benchmark || exit 1; \
	done

install: .venv/.installed  ## Install tuner into .venv

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@ .venv/.installed
