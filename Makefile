PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Bytecode is made for the few modules that are used, which halves the install.
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --editable
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint tests gate matrix

demo: $(VENV)/.product
	@$(BIN)/python scripts/demo.py

test: lint tests gate

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

tests: $(VENV)/.dev $(VENV)/node_modules
	$(BIN)/pytest -q -n auto --ignore=tests/contract

gate: $(VENV)/.dev
	$(BIN)/pytest -q --spec-coverage -o testpaths=tests/contract

matrix: $(VENV)/.dev
	$(BIN)/python scripts/matrix.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Stryker publishes its report schema only on npm. Without npm, the test that needs it is skipped.
$(VENV)/node_modules: | $(BIN)/python
	if command -v npm >/dev/null; then \
		npm install --silent --no-save --ignore-scripts --prefix $(VENV) mutation-testing-report-schema@3; fi

$(VENV)/.product: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[dev]"
	@touch $@ $(VENV)/.product
