"""Reads and writes the warehouse with plain SQL, past dbt and Accord."""

from simulator.rows import COLUMNS, Row

_LISTED = ", ".join(COLUMNS)


def _literal(value):
    if value is None:
        return "null"
    return str(value) if isinstance(value, int) else f"'{value}'"


def write_tables(project, tables):
    """The tables are refilled and not replaced, so that their views stay."""
    columns = ", ".join(f"{name} {type_name}" for name, type_name in COLUMNS.items())
    statements = ["begin"]
    for name, rows in tables.items():
        statements += [f"create table if not exists {name} ({columns})", f"delete from {name}"]
        if rows:
            values = ", ".join(f"({', '.join(map(_literal, row))})" for row in rows)
            statements.append(f"insert into {name} values {values}")
    project.query("; ".join([*statements, "commit"]))


def read_warehouse(project, names):
    """The rows of those named tables that exist, and the history's rows as JSON."""
    listed = project.query(
        "select table_name, table_schema from information_schema.tables"
        " where table_type = 'BASE TABLE'"
    )
    schemas = {name: schema for name, schema in listed if name in names}
    tables = {name: [] for name in schemas}
    each = [f"select '{name}', {_LISTED} from {schema}.{name}" for name, schema in schemas.items()]
    for name, *values in project.query(" union all ".join(each)) if each else []:
        tables[name].append(Row(*values))
    return tables, _history(project) if "accord_history" in dict(listed) else []


def _history(project):
    as_json = "to_json" if project.engine.adapter == "duckdb" else "row_to_json"
    rows = project.query(f"select cast({as_json}(h) as text) from accord_history h")
    return [text for (text,) in rows]
