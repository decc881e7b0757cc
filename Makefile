PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint torch

demo: .venv/.installed
	$(BIN)/wordkin demo

# Two files at a time. Threads that spin while they wait would starve the other.
test: .venv/.testable
	OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -n 2 --dist loadfile

# The neural model is checked against PyTorch's own types.
lint: .venv/.testable torch
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# On Linux this may be a download of several GB. The demo and the tests use it only if it is there.
torch: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable ".[torch]"

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.testable: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	touch $@
