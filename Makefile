PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadgroup
ENGINES ?= slow
REQUIREMENTS := integration_tests/requirements
OTHER_DBTS := $(patsubst $(REQUIREMENTS)/%.txt,$(VENV)-%/.ready,$(wildcard $(REQUIREMENTS)/dbt-*.txt))
LAKE_TESTS := $(patsubst %,integration_tests/test_%.py,lakehouse monitoring rules stamp)
UV_INSTALL = $(BIN)/uv pip install --quiet --python $(@D)/bin/python

V2 := $(VENV)-v2

export DO_NOT_TRACK := 1
export DBT_SEND_ANONYMOUS_USAGE_STATS := false
export DBT_DISABLE_VERSION_CHECK := 1
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo demo-v2 run-demo test test-long engines test-warehouses test-exhaustive simulate lint schema bench

demo: $(VENV)/.demo
	$(MAKE) --no-print-directory run-demo DEMO=$(BIN)

run-demo:
	rm -f target/shop.duckdb
	$(DEMO)/accord generate
	$(DEMO)/dbt build --profiles-dir .
	@printf '\nNow a bad load: half the orders are missing, and some have an unknown status,\n'
	@printf 'a negative amount or an unknown customer.\n\n'
	! $(DEMO)/dbt build --profiles-dir . --vars '{load: bad}'
	@grep -Eq '"status": ?"fail"' target/run_results.json
	@printf '\nThe contracts caught it, and dbt skipped everything downstream.\n\n'
	! $(DEMO)/accord status --profiles-dir .
	$(DEMO)/accord report --profiles-dir . --output target/catalog

# It runs in a copy, since `generate` writes other YAML for dbt v2.
# dbt v2 finds DuckDB as a library, which comes from conda-forge, through micromamba.
demo-v2: export LD_LIBRARY_PATH := $(abspath $(V2))/duckdb/lib
demo-v2: $(V2)/.ready
	rm -rf target/v2
	mkdir -p target/v2/target
	cp -R accord.yml contracts dbt_project.yml macros models profiles.yml target/v2
	$(MAKE) --no-print-directory --directory target/v2 --file $(CURDIR)/Makefile run-demo DEMO=$(abspath $(V2))/bin

test: lint $(if $(shell command -v npm),$(VENV)-axe/.ready)
	ACCORD_VENVS=$(abspath $(VENV)) $(BIN)/$(PYTEST) -m 'not long'

test-long: $(VENV)/.dev
	ACCORD_VENVS=$(abspath $(VENV)) $(BIN)/$(PYTEST) -m long

# Spark needs Java 17. Trino and PostgreSQL 9.6 come from conda-forge, through micromamba.
engines: $(VENV)-adapters/.ready $(VENV)-fakesnow/.ready $(VENV)-trino/.ready $(VENV)-postgres-9.6/.ready \
		$(V2)/.ready $(OTHER_DBTS)

test-warehouses: engines
	ACCORD_ENGINES='$(ENGINES)' ACCORD_VENVS=$(abspath $(VENV)) $(VENV)-adapters/bin/$(PYTEST) integration_tests

# What takes minutes for one limit or one engine, and so is left out of CI.
test-exhaustive: export ACCORD_EXHAUSTIVE := 1
test-exhaustive: $(patsubst %,$(VENV)-%/.ready,airflow dagster ducklake iceberg)
	$(MAKE) --no-print-directory test-warehouses ENGINES='duckdb postgres dbt_v2 dbt_versions spark trino trino_hive bigquery databricks redshift snowflake fakesnow'
	$(BIN)/$(PYTEST) generator/tests/formats/test_exports.py
	ACCORD_ENGINES=ducklake $(VENV)-ducklake/bin/pytest --quiet $(LAKE_TESTS)
	ACCORD_ENGINES=iceberg $(VENV)-iceberg/bin/pytest --quiet $(LAKE_TESTS)

# Random projects and events, for as long as you like: see docs/contributing/simulator.md.
ON ?= duckdb postgres dbt_v2
MINUTES ?= 10
SEED ?= 1
simulate: $(VENV)/.dev $(if $(filter dbt_v2,$(ON)),$(V2)/.ready)
	ACCORD_VENVS=$(abspath $(VENV)) PYTHONPATH=generator/tests:integration_tests $(BIN)/python -m simulator \
		--engines $(ON) --minutes $(MINUTES) --seed $(SEED) $(if $(REPLAY),--replay $(REPLAY)) $(OPTIONS)

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

schema: $(VENV)/.dev
	$(BIN)/python -m accord.formats.native.editor_schema > docs/contract.schema.json

bench: $(VENV)/.dev $(V2)/.ready
	PYTHONPATH=generator/tests:integration_tests $(BIN)/python -m benchmarks $(SUITES)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[duckdb]'
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) uv
	$(UV_INSTALL) --constraint constraints.txt --editable '.[duckdb,postgres,dev]'
	touch $@

$(VENV)-adapters/.ready: $(REQUIREMENTS)/adapters.txt $(REQUIREMENTS)/unknown-adapter.txt $(VENV)/.dev
	$(PYTHON) -m venv --clear --without-pip $(@D)
	$(UV_INSTALL) --constraint constraints.txt --editable '.[duckdb,postgres,dev]' --requirement $<
	$(UV_INSTALL) --no-deps --requirement $(REQUIREMENTS)/unknown-adapter.txt
	touch $@

$(V2)/.ready: $(REQUIREMENTS)/v2.txt pyproject.toml
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --editable . --requirement $<
	micromamba create --yes --quiet --prefix $(abspath $(@D))/duckdb --channel conda-forge libduckdb=1.5.1
	touch $@

# The accessibility checker that the browser tests load.
$(VENV)-axe/.ready:
	npm install --silent --no-audit --no-fund --prefix $(@D) axe-core@4.14.1
	touch $@

$(VENV)-trino/.ready:
	micromamba create --yes --quiet --prefix $(abspath $(@D)) --channel conda-forge --no-deps trino-server=434
	touch $@

$(VENV)-postgres-9.6/.ready:
	micromamba create --yes --quiet --prefix $(abspath $(@D)) --channel conda-forge postgresql=9.6
	touch $@

$(VENV)-%/.ready: $(REQUIREMENTS)/%.txt $(VENV)/.dev
	$(PYTHON) -m venv --clear --without-pip $(@D)
	$(UV_INSTALL) --editable . --requirement $<
	touch $@
