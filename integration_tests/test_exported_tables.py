"""The tables that `accord export --to sql` makes, on real engines."""

import json
import re

import pytest

from random_exports import awkward_contract


@pytest.mark.engines("postgres", "spark", "trino")
def test_each_exported_table_can_be_made(project):
    for seed in range(9):
        contract = awkward_contract(seed) | {"model": f"exported_{seed}"}
        project.write({"c.yml": json.dumps(contract)})
        adapter = project.engine.adapter
        text = project.accord("export", "c.yml", "--to", "sql", "--adapter", adapter).stdout
        for statement in re.split(r";\n+(?=comment on |$)", text)[:-1]:
            project.query(statement)
    assert {f"exported_{seed}" for seed in range(9)} <= project.tables()


@pytest.mark.engines("postgres")
def test_postgres_judges_rows_as_accord_does(project):
    import psycopg2

    refused = 0
    for seed in range(9):
        contract = awkward_contract(seed) | {"model": f"t{seed}"}
        # PostgreSQL has no array of arrays that differ in length, as the export says.
        contract["schema"] = [c for c in contract["schema"] if "[]" not in str(c.get("items"))]
        project.write({"c.yml": json.dumps(contract)})
        export = project.accord("export", "c.yml", "--to", "sql", "--adapter", "postgres")
        project.query(export.stdout)

        def store(*options, table=f"t{seed}"):
            lines = project.accord("sample", "c.yml", "--rows", 12, *options).stdout.splitlines()
            rows = f"json_populate_recordset(null::{table}, $j$[{','.join(lines)}]$j$)"
            project.query(f"begin; insert into {table} select * from {rows}; rollback")

        store()
        for column in contract["schema"]:
            for key, check in (("min", "range"), ("pattern",) * 2, ("format",) * 2, ("enum",) * 2):
                if key in column and f"schema.{column['name']}." not in export.stderr:
                    with pytest.raises(psycopg2.errors.CheckViolation):
                        store("--breaking", f"{column['name']}.{check}")
                    refused += 1
    assert refused > 15
