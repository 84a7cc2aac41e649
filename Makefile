PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint tests gate matrix

demo: $(VENV)/.product
	@$(BIN)/python scripts/demo.py

test: lint tests gate

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

tests: $(VENV)/.dev
	$(BIN)/pytest -q -n auto

gate: $(VENV)/.dev
	$(BIN)/pytest -q --spec-coverage -o testpaths=tests/contract

matrix: $(VENV)/.dev
	$(BIN)/python scripts/matrix.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@ $(VENV)/.product
