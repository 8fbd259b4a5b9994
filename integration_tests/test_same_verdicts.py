"""Random contracts and rows get the same counts from dbt, files, frames and single records."""

import json
import re
from datetime import datetime
from itertools import cycle

import pytest
from hypothesis import HealthCheck, Phase, given, settings

import accord
from accord.selfcheck.suite import NOW
from data_forms import FORMS, NULL, in_form, json_records, record_counts, select
from random_tables import tables

CLOCK = datetime.fromisoformat(NOW)


def drawn(size):
    found = []

    @settings(
        max_examples=size,
        derandomize=True,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(tables())
    def keep(table):
        found.append(table)

    keep()
    return found


@pytest.mark.long
@pytest.mark.engines("duckdb")
def test_random_contracts_and_rows(project):
    loaded = {}
    for number, (data, rows) in enumerate(drawn(40)):
        name = f"t{number}"
        project.write({f"contracts/{name}.yml": json.dumps(data)})
        contract = accord.load(project.root / f"contracts/{name}.yml")
        loaded[name] = contract, select(contract._promised, rows)
        sql = "{{ config(materialized='table') }} " + loaded[name][1]
        project.write({f"models/{name}.sql": sql.encode()})
    project.write({"accord.yml": "scan: combined"}).accord("generate", "--strict")
    project.dbt("build", code=1, accord_now=NOW)
    found = project.query("select rule_id, failures from accord_history")
    # A test's name ends in a hash if its column's name is not plain.
    history = {re.sub("_[0-9a-f]{6,}$", "", name): failures for name, failures in found}

    forms, offending = cycle(FORMS), 0
    for name, (contract, query) in loaded.items():
        ids = (rule.id for rule in contract._promised.rules)
        under_dbt = {i: history[re.sub(r"\W", "_", f"accord_{name}__{i}").lower()] for i in ids}
        offending += sum(map(bool, under_dbt.values()))
        for form in (next(forms), next(forms), next(forms), next(forms)):
            result = contract.validate(
                in_form(form, query, project.root / name), now=CLOCK, null=NULL
            )
            counts = {rule.id: rule.failures for rule in result.rules}
            assert counts == dict.fromkeys(counts, 0) | under_dbt, (name, form, query)
        for records in (in_form("dicts", query, None), json_records(query, project.root / name)):
            counts = record_counts(contract._promised, records, CLOCK)
            assert counts == {rule: under_dbt.get(rule) for rule in counts}, (name, records)
    assert offending > 100


def test_a_sample_serves_as_a_seed_and_as_a_fixture(project):
    contract = """
        model: orders
        schema:
          - {name: id, type: integer, primary_key: true}
          - {name: sku, type: string, pattern: '^[A-Z]{2}-[0-9]{3}$'}
          - {name: amount, type: "decimal(6,2)", min: 0, multiple_of: 0.05}
          - {name: paid, type: boolean}
          - {name: sent_at, type: timestamp, min: 2025-01-01}
    """
    unit_test = """
        unit_tests:
          - name: passes_rows_on
            model: passed_on
            given: [{input: ref('orders'), format: csv, fixture: some_orders}]
            expect: {format: csv, fixture: some_orders}
    """
    casts = "id::integer as id, sku, amount::decimal(6, 2) as amount, paid, sent_at"
    project.write(
        {
            "contracts/orders.yml": contract,
            "models/orders.sql": f"select {casts} from {{{{ ref('made_up') }}}}",
            "models/passed_on.sql": "select * from {{ ref('orders') }}",
            "models/unit.yml": unit_test,
        }
    ).accord("generate")
    project.accord("sample", "orders", "--output", "seeds/made_up.csv")
    project.accord("sample", "orders", "--rows", 20, "--output", "tests/fixtures/some_orders.csv")
    assert project.dbt("build").outcome("passed_on.passes_rows_on") in ("pass", "success")

    project.accord("sample", "orders", "--breaking", "sku.pattern", "--output", "seeds/made_up.csv")
    project.dbt("build", code=1)
    failed = project.query("select rule_id, failures from accord_history where status = 'fail'")
    assert failed == [("accord_orders__sku_pattern", 1)]
