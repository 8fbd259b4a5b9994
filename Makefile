PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

export DO_NOT_TRACK := 1
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint schema bench

demo: $(VENV)/.demo
	rm -f target/shop.duckdb
	$(BIN)/accord generate
	$(BIN)/dbt build --profiles-dir .
	@printf '\nNow a bad load: half the orders are missing, and some have an unknown status,\n'
	@printf 'a negative amount or an unknown customer.\n\n'
	! $(BIN)/dbt build --profiles-dir . --vars '{load: bad}'
	@grep -q '"status": "fail"' target/run_results.json
	@printf '\nThe contracts caught it, and dbt skipped everything downstream.\n\n'
	! $(BIN)/accord status --profiles-dir .
	$(BIN)/accord report --profiles-dir . --output target/catalog

test: lint
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadgroup

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

schema: $(VENV)/.dev
	$(BIN)/python -m accord.formats.editor_schema > docs/contract.schema.json

bench: $(VENV)/.dev
	PYTHONPATH=generator/tests $(BIN)/python -m benchmarks $(SUITES)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[duckdb]'
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[duckdb,postgres,dev]'
	touch $@
