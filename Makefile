PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadgroup
ENGINES ?= slow
REQUIREMENTS := integration_tests/requirements
OTHER_DBTS := $(patsubst $(REQUIREMENTS)/%.txt,$(VENV)-%/.ready,$(wildcard $(REQUIREMENTS)/dbt-*.txt))
UV_INSTALL = $(BIN)/uv pip install --quiet --python $(@D)/bin/python

export DO_NOT_TRACK := 1
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-warehouses lint schema bench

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
	$(BIN)/$(PYTEST)

# Spark needs Java 17. Trino comes from conda-forge, through micromamba.
test-warehouses: $(VENV)-adapters/.ready $(VENV)-fakesnow/.ready $(VENV)-trino/.ready $(OTHER_DBTS)
	ACCORD_ENGINES='$(ENGINES)' ACCORD_VENVS=$(abspath $(VENV)) $(VENV)-adapters/bin/$(PYTEST) integration_tests

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

schema: $(VENV)/.dev
	$(BIN)/python -m accord.formats.editor_schema > docs/contract.schema.json

bench: $(VENV)/.dev
	PYTHONPATH=generator/tests:integration_tests $(BIN)/python -m benchmarks $(SUITES)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[duckdb]'
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[duckdb,postgres,dev]'
	touch $@

$(VENV)-adapters/.ready: $(REQUIREMENTS)/adapters.txt $(REQUIREMENTS)/unknown-adapter.txt $(VENV)/.dev
	$(PYTHON) -m venv --clear --without-pip $(@D)
	$(UV_INSTALL) --constraint constraints.txt --editable '.[duckdb,postgres,dev]' --requirement $<
	$(UV_INSTALL) --no-deps --requirement $(REQUIREMENTS)/unknown-adapter.txt
	touch $@

$(VENV)-trino/.ready:
	micromamba create --yes --quiet --prefix $(abspath $(@D)) --channel conda-forge --no-deps trino-server=434
	touch $@

$(VENV)-%/.ready: $(REQUIREMENTS)/%.txt $(VENV)/.dev
	$(PYTHON) -m venv --clear --without-pip $(@D)
	$(UV_INSTALL) --editable . --requirement $<
	touch $@
