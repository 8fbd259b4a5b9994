"""A message of `generate` names its file, and goes away once its next step is taken."""

import inspect
import json
import os
import subprocess
import sys

import pytest

from accord.dbt.project.writing import FileChange, write_all
from accord.diagnostics import InputError

CONTRACT = "contracts/orders.yml"
ID = "schema:\n  - {name: id, type: integer}\n"
THREE = "schema: [{name: id, type: integer}, {name: at, type: date}, {name: s, type: string}]\n"
TABLE = "{{ config(materialized='table') }}"
EPHEMERAL = "{{ config(materialized='ephemeral') }}"
PROJECT = {CONTRACT: ID, "models/orders.sql": TABLE, "models/customers.sql": TABLE}

# Each case has the contract or the files, the file that is named, part of the message, and the step.
# A step is an (old, new) replacement or new files. It is None where Accord can't enforce a clause.
CASES = [
    (ID + "meta: " + "[" * 70 + "]" * 70, CONTRACT, "Nesting is past the limit of 64 levels", {CONTRACT: ID}),
    (ID + 'description: "a\\0"', CONTRACT, "Text can't hold a NUL character", ("\\0", "")),
    ("schema: [{name: id, pattern: 'a{,3}'}]", CONTRACT, "Write `{0,3}`.", ("{,3}", "{0,3}")),
    ("schema: [{name: id, pattern: 'a++'}]", CONTRACT, "Remove its last `+`.", ("++", "+")),
    ("schema: [{name: id, pattern: '(?>a)'}]", CONTRACT, "Use a plain group, as in (abc).", ("?>", "")),
    ("schema: [{name: id, pattern: '\\h'}]", CONTRACT, "Warehouses disagree on `\\h` in a pattern", ("\\h", "[a-f]")),
    ("schema: [{name: id, pattern: '[[:alfa:]]'}]", CONTRACT, "`[:alfa:]` is not a known class inside brackets", ("alfa", "alpha")),
    (THREE + "quality: [{check: not_null, field: id, tolerance: 0.5}]", CONTRACT, "`0.5` must be a whole number of rows, or a percentage such as 5%", ("0.5", "5%")),
    (THREE + "sla: {freshness: 2000 years}", CONTRACT, "`2000 years` is longer than the limit of 1000 years", ("2000", "20")),
    (THREE + "sla: {available_by: noon}", CONTRACT, "`noon` is not a deadline", ("noon", "07:00 Europe/Berlin")),
    ("schema: [{name: id, type: 'decimal(2,5)'}]", CONTRACT, "`decimal(2,5)` has an impossible size", ("2,5", "12,2")),
    ({"contracts/b.yml": "name: orders\nschema:\n  - {name: id, type: integer}\n"}, CONTRACT, "The contract `orders` is also defined at contracts/b.yml:1:1", ("name: orders", "name: customers")),
    ("schema: [{name: id, physical_type: {dukdb: int}}]", CONTRACT, "`dukdb` is not a dbt adapter", ("dukdb", "duckdb")),
    ("schema: [{name: id, physical_type: {duckdb: int, DuckDB: int}}]", CONTRACT, "`DuckDB` is given twice", (", DuckDB: int", "")),
    ('schema: [{name: \'a"b\'}]', CONTRACT, "dbt can't quote a name that holds a quotation mark", ('a"b', "ab")),
    ("schema: [{name: id, type: string, items: string}]", CONTRACT, "`items` needs `type: array`", ("type: string", "type: array")),
    ("schema: [{name: id, primary_key: true, optional: true}]", CONTRACT, "A nested field or a primary key can't be optional", (", optional: true", "")),
    ("schema: [{name: id, primary_key: true, nullable: true}]", CONTRACT, "A primary key can't be nullable", (", nullable: true", "")),
    ({CONTRACT: ID + "seed: s\nmodel_version: 1", "seeds/s.csv": "id"}, CONTRACT, "A seed has no versions", ("model_version: 1", "")),
    (THREE + "quality: [{check: unique, field: id, name: a}, {check: unique, field: s, name: a}]", CONTRACT, "A rule on line 2 is also called `a`", ("name: a}]", "name: b}]")),
    (THREE + "dbt: {limit: 0}", CONTRACT, "A limit of 0 would hide every breach", ("limit: 0", "limit: 1")),
    (THREE + "dbt: {meta: a}", CONTRACT, "Write `meta` as a mapping, like {team: finance}", ("meta: a", "meta: {team: finance}")),
    (THREE + "dbt: {meta: {accord_x: 1}}", CONTRACT, "Keys that start with `accord` are Accord's own", ("accord_x", "x")),
    (THREE + "dbt: {tags: ['{{ a }}']}", CONTRACT, "dbt could run this as Jinja", ("{{ a }}", "a")),
    (THREE + "quality: [{check: unique, field: id, fields: [s]}]", CONTRACT, "Give `field` or `fields`, not both", (", fields: [s]", "")),
    (THREE + "quality: [{check: unique, fields: [id, id]}]", CONTRACT, "`fields` lists a column twice", ("id, id", "id")),
    ({CONTRACT: "schema_ref: ../schemas/o.json\nschema: [{name: zzz}]", "schemas/o.json": '{"type": "object", "properties": {"id": {"type": "integer"}}}'}, CONTRACT, "`schema_ref` has no column `zzz`", ('"id"', '"zzz"')),
    ("schema: [{name: id}, {name: e, pii: true}]\nquality: [{check: row_count_delta, max_decrease: 1, group_by: e}]", CONTRACT, "`group_by` can't take `e`, which is sensitive, and results name each group", ("by: e", "by: id")),
    (THREE + "quality: [{check: count, of: rows, field: id, min: 1}]", CONTRACT, "`of: rows` takes no `field`", ("field: id, ", "")),
    (THREE + "quality: [{check: count, of: nulls, field: id, values: [1], min: 1}]", CONTRACT, "`of: nulls` takes no `values`", ("values: [1], ", "")),
    (THREE + "quality: [{check: count, of: invalid, field: id, max: 1}]", CONTRACT, "`of: invalid` needs `values` or `pattern`", ("max", "values: [1], max")),
    (THREE + "quality: [{check: metric, sql: 'select {field}', min: 1}]", CONTRACT, "The SQL uses {field}, so the rule needs `field`", ("min", "field: id, min")),
    ("schema: [{name: j, type: json}]\nquality: [{check: drift, of: distinct, field: j, max_change: 5%}]", CONTRACT, "`j` is json, so use `of: null_ratio` for it", ("distinct", "null_ratio")),
    (THREE + "quality: [{check: drift, of: rows, max_change: 5%, min_change: 9%}]", CONTRACT, "`min_change` is above `max_change`, which would then mean nothing", ("9%", "1%")),
    (THREE + "sla: {latency: {max: 1h, from: at, to: at, percentile: 200}}", CONTRACT, "`200` is not a percentile", ("200", "95")),
    ("schema: [{name: id, multiple_of: 0}]", CONTRACT, "`0` can't be a `multiple_of`", ("of: 0", "of: 1")),
    ("schema: [{name: id, type: date, min: 2020-01-01, multiple_of: 2}]", CONTRACT, "`multiple_of` needs a number, and `id` is date", (", multiple_of: 2", "")),
    ("schema: [{name: id, min: 1, max: now}]", CONTRACT, "The range mixes numbers with times", ("now", "2")),
    (THREE + "quality: [{check: reconcile, with: {model: customers, field: x}, of: sum, field: id}]", CONTRACT, "`with` takes no `field`", (", field: x}", "}, with_field: x")),
    (THREE + "quality: [{check: reconcile, with: customers, of: values, field: s, key: []}]", CONTRACT, "`key` needs one or more columns, each listed once", ("[]", "[id]")),
    (THREE + "quality: [{check: reconcile, with: customers, of: values, key: id, field: s, with_field: a, with_fields: [b]}]", CONTRACT, "Give `with_field` or `with_fields`, not both", (", with_fields: [b]", "")),
    ("schema: [{name: id}, {name: j, type: json}]\nquality: [{check: reconcile, with: customers, of: distinct, field: j}]", CONTRACT, "Not every warehouse can compare `j`, which is nested", ("field: j", "field: id")),
    (THREE + "quality: [{check: references, field: id, to: {model: customers, field: id}, to_field: id}]", CONTRACT, "The parent's key is given twice", (", to_field: id", "")),
    ("schema: [{name: id, references: {model: customers}}]", CONTRACT, "Add `field: COLUMN` beside `model`.", ("customers", "customers, field: id")),
    (THREE + "quality: [{check: references, fields: [id, s], to: customers}]", CONTRACT, "List its columns under `to_fields`.", ("customers", "customers, to_fields: [a, b]")),
    (THREE + "quality: [{check: references, fields: [id, s], to: customers, to_fields: [a]}]", CONTRACT, "The key has 2 columns here and 1 in the parent", ("[a]", "[a, b]")),
    (THREE + "quality: [{check: row_count_delta, max_decrease: 1, baseline: {median_of: 0}}]", CONTRACT, "`median_of` is how many earlier row counts to use", ("of: 0", "of: 1")),
    (THREE + "quality: [{check: row_count_delta, max_decrease: 1, baseline: {per: day}}]", CONTRACT, "Write the baseline as {median_of: N}, {relation: NAME} or {field: COLUMN, per:", ("{per", "{field: at, per")),
    (THREE + "sla: {field: id, freshness: 1d}", CONTRACT, "`id` is integer, but the rule needs a date or a timestamp", ("type: integer", "type: timestamp, physical_type: bigint, unit: s")),
    (THREE + "sla: {volume: {expected: [5, 1]}}", CONTRACT, "Write `expected` as [low, high]", ("5, 1", "1, 5")),
    ("apiVersion:\nschema: [{name: orders, properties: [{name: id}]}]", CONTRACT, "Accord reads ODCS 3.0 to 3.2", ("apiVersion:", "apiVersion: v3.1.0")),
    ("apiVersion: v3.1.0\nslaProperties: [{property: latancy, value: 1, unit: d}]\nschema: [{name: orders,  properties: [{name: at, logicalType: date}, {name: id, }]}]", CONTRACT, "`latancy` is not an SLA property", ("latancy", "latency")),
    ("apiVersion: v3.1.0\nschema: [{name: orders,  properties: [{name: at, logicalType: date}, {name: id, quality: [{metric: nullValues, severity: eror}]}]}]", CONTRACT, "`eror` is not a severity", ("eror", "error")),
    ("apiVersion: v3.1.0\nschema: [{name: orders,  properties: [{name: at, logicalType: date}, {name: id, quality: [{metric: nullValues, mustBe: 1, mustBeLessOrEqualTo: 2}]}]}]", CONTRACT, "`mustBeLessOrEqualTo` overlaps with another operator of this rule", (", mustBeL", "}, {metric: nullValues, mustBeL")),
    ("apiVersion: v3.1.0\nschema: [{name: orders,  properties: [{name: at, logicalType: date}, {name: id, quality: [{type: sql, mustBe: 1}]}]}]", CONTRACT, "A SQL rule needs `query`", ("sql", "sql, query: select 1")),
    ("apiVersion: v3.1.0\nschema: [{name: orders,  properties: [{name: at, logicalType: date}, {name: id, quality: [{type: library}]}]}]", CONTRACT, "A library rule needs `metric`", ("library", "library, metric: nullValues")),
    ("apiVersion: v3.1.0\nschema: [{name: orders, quality: [{metric: rowCount}], properties: [{name: at, logicalType: date}, {name: id, }]}]", CONTRACT, "The rule needs an operator", ("rowCount", "rowCount, mustBeGreaterThan: 0")),
    ("apiVersion: v3.1.0\nstatus: activ\nschema: [{name: orders,  properties: [{name: at, logicalType: date}, {name: id, }]}]", CONTRACT, "`activ` is not a status", ("activ", "active")),
    ("dataContractSpecification: 1.1.0\nmodels: {orders: {primaryKey: [idd], fields: {id: {type: int}}}}", CONTRACT, "`primaryKey` names `idd`, which `fields` does not list", ("idd", "id")),
    ({CONTRACT: "schema_ref: ../schemas/o.json\n", "schemas/o.json": ""}, CONTRACT, "`o.json` is empty", {"schemas/o.json": '{"type": "object", "properties": {"id": {"type": "integer"}}}'}),
    ({CONTRACT: "schema_ref: ../schemas/o.json\n", "schemas/o.json": '{"a": 1}'}, CONTRACT, "`../schemas/o.json` is not an Avro record, a JSON Schema of an object, or a", {"schemas/o.json": '{"type": "object", "properties": {"id": {"type": "integer"}}}'}),
    ({CONTRACT: "schema_ref: ../schemas/o.json\n", "schemas/o.json": '{"type": "object", "properties": {"id": {"type": "int"}}}'}, "schemas/o.json", "This is not a valid JSON Schema: 'int' is not one of ['array', 'boolean',", ('"int"', '"integer"')),
    ({CONTRACT: "schema_ref: ../schemas/o.json\n", "schemas/o.json": '{"$schema": "http://json-schema.org/draft-07/schema#", "type": "array", "items": {"type": "object", "properties": {"id": {"type": "integer"}}}}'}, "schemas/o.json", "The JSON Schema is of an array", ("o.json", "o.json#/items")),
    ({CONTRACT: "schema_ref: ../schemas/o.json\n", "schemas/o.json": '{"type": "object", "properties": {"id": {"type": "integer"}}, "x-accord": 1}'}, "schemas/o.json", "A mapping is needed here", ('": 1', '": {}')),
    ({CONTRACT: "schema_ref: ../schemas/o.avsc\n", "schemas/o.avsc": '{"type": "record", "name": "R", "fields": {}}'}, "schemas/o.avsc", "Write `fields` as a list, each with `name` and `type`.", ("{}", '[{"name": "id", "type": "long"}]')),
    ({"accord.yml": "contract_paths: [schemas/orders.proto]", "schemas/orders.proto": 'syntax = "proto3";\n'}, "schemas/orders.proto", "The file has no message with a field", ('"proto3";', '"proto3"; message A { int32 id = 1; }')),
    ({"accord.yml": "contract_paths: [schemas/orders.py]", "schemas/orders.py": "class O:\n  id: int"}, "schemas/orders.py", "The file's last class must derive from BaseModel itself", ("O:", "O(BaseModel):")),
    ('{"expectations": []}', CONTRACT, "The suite names no column", ("[]", '[{"type": "expect_column_values_to_not_be_null", "kwargs": {"column": "id"}}]')),
    ({CONTRACT: "schema_ref: ../schemas/o.sql\n", "schemas/o.sql": "create table orders ();"}, "schemas/o.sql", "The table `orders` has no columns", {"schemas/o.sql": "create table orders (id int);\n"}),
    ({CONTRACT: "schema_ref: ../schemas/o.sql\n", "schemas/o.sql": "create table orders (id int);\nalter table orders alter constraint k not enforced;"}, "schemas/o.sql", "Accord can't apply `alter constraint k not enforced`, which could change the", {"schemas/o.sql": "create table orders (id int);\n"}),
    ({CONTRACT: "schema_ref: ../schemas/o.sql\n", "schemas/o.sql": "create table orders (id int);\nalter table orders rename column id x;"}, "schemas/o.sql", "Accord can't apply `column id x`, which could change the table", {"schemas/o.sql": "create table orders (id int);\n"}),
    ({CONTRACT: "schema_ref: ../schemas/o.sql\n", "schemas/o.sql": "create type e as enum ('a'); create table orders (id e);\nalter type e rename value 'b' to 'c';"}, "schemas/o.sql", "The type has no value `b`", ("'b'", "'a'")),
    ({CONTRACT: "schema_ref: ../schemas/o.sql\n", "schemas/o.sql": "create table orders (id money2); drop type money2 cascade;"}, "schemas/o.sql", "Accord can't apply `drop type money2 cascade`, which could change the table", {"schemas/o.sql": "create table orders (id int);\n"}),
    ({"accord.yml": "notify: {catalog_url: catalog}"}, "accord.yml", "This must be a web address, without ? or #, like", (": catalog", ": https://data.example.com/catalog")),
    ({"accord.yml": "notify: {routes: [{team: a, webhook_env: W, headers_env: {}}]}"}, "accord.yml", "`headers_env` is empty", ("{}", "{Authorization: V}")),
    ({"dbt_project.yml": 'name: shop\nprofile: shop\nmodel-paths: ["{{ env_var(\'M\') }}"]'}, "dbt_project.yml", "Accord can't work out `model-paths`", ("'M')", "'M', 'models')")),
    ({"packages.yml": None}, "", "The dbt package is missing", {"packages.yml": "packages: [{local: ../accord}]"}),
    ({"models/s.yml": "models:\n- name: orders\n---\nmodels: [{name: customers}]"}, "models/s.yml", "dbt reads one YAML document from a file, and a second starts here", {"models/s.yml": "models:\n- name: orders\n", "models/b.yml": "models: [{name: customers}]"}),
    ({"models/s.yml": 'models:\n- name: orders\n'.encode("utf-16")}, "models/s.yml", "dbt reads only UTF-8", {"models/s.yml": "models:\n- name: orders\n"}),
    ({"models/s.yml": "{models: [{name: orders}]}"}, "models/s.yml", "Accord can't add to a file that is all in braces", {"models/s.yml": "models:\n- name: orders\n"}),
    ({"models/orders.yml": "- name: orders\n"}, "models/orders.yml", "dbt expects keys at the top of this file", {"models/orders.yml": "models:\n- name: orders\n"}),
    ({"models/s.yml": "models:\n- name: orders\n  config: table\n"}, "models/s.yml", "dbt expects a mapping here", ("config: table", "config: {materialized: table}")),
    ({"models/s.yml": "models:\n- name: orders\n  columns:\n  - name: id\n    data_type: &t text\n- name: customers\n  columns:\n  - name: a\n    data_type: *t\n"}, "models/s.yml", "The contract needs another value here, but YAML aliases share this one", ("*t", "text")),
    ({CONTRACT: THREE + "quality: [{check: row_count, min: 1}]", "models/s.yml": "models:\n- name: orders\n  data_tests: &t [a]\n- name: customers\n  data_tests: *t\n"}, "models/s.yml", "Accord must add to `data_tests`, which aliases share", {"models/s.yml": "anchors:\n- &t [a]\nmodels:\n- name: orders\n  data_tests: *t\n- name: customers\n  data_tests: *t\n"}),
    ({"models/s.yml": "models:\n- name: orders\n  config:\n    meta: {mine: 1, accord: {contract: orders}}\n"}, "models/s.yml", "`meta` mixes your values with some that Accord wrote, which have lost their", ("meta: {mine: 1, accord: {contract: orders}}", "meta:\n      mine: 1\n      accord: {contract: orders}")),
    ({"models/s.yml": "models:\n- ? name\n  : orders\n"}, "models/s.yml", "Accord can't edit this file safely", {"models/s.yml": "models:\n- name: orders\n"}),
    ({"models/s.yml": "models:\n- name: orders\n  ? config\n  : {tags: a}\n"}, "models/s.yml", "Accord can't edit this file safely", {"models/s.yml": "models:\n- name: orders\n"}),
    ({"models/orders.sql": None, "models/fct_orders.sql": TABLE}, CONTRACT, "If it has another name, give that, as in `relation: fct_orders`. If it is not", ("schema", "relation: fct_orders\nschema")),
    ("seed: zzz\nschema:\n  - {name: id, type: integer}\n", CONTRACT, "The project has no seed called `zzz`", {"seeds/zzz.csv": "id"}),
    ({CONTRACT: "schema: [{name: id, references: customers.id}]", "contracts/x.yml": "name: customers\nmodel: other\nschema:\n  - {name: id, type: integer}\n", "models/other.sql": TABLE}, CONTRACT, "`customers` names two relations: the model of that name, and the model other,", ("customers.id", "{contract: customers, field: id}")),
    ("schema: [{name: id, references: {model: customers, version: 2, field: id}}]", CONTRACT, "The model `customers` has no version 2", ("version: 2, ", "")),
    ({CONTRACT: "model_version: 3\nschema:\n  - {name: id, type: integer}\n", "models/orders_v3.sql": TABLE}, CONTRACT, "This adds a version to orders, whose existing file has no version", {"models/s.yml": "models:\n- name: orders\n  versions: [{v: 1, defined_in: orders}, {v: 3}]"}),
    ({CONTRACT: "version: 1\nschema:\n  - {name: id, type: integer}\n", "contracts/x.yml": "name: orders\nversion: 2\nschema:\n  - {name: id, type: integer}\n"}, "contracts/x.yml", "The model `orders` has no version 2", {"models/orders_v2.sql": TABLE}),
    ({CONTRACT: "version: 1\nschema:\n  - {name: id, type: integer}\n", "contracts/x.yml": "name: orders\nversion: 2\nschema:\n  - {name: id, type: integer}\n", "models/orders_v2.sql": TABLE, "models/s.yml": "models:\n- name: orders_v2\n  description: a\n"}, "contracts/x.yml", "This contract covers version 2 of `orders`, but the entry at models/s.yml:2:3", {"models/s.yml": "models:\n- name: orders\n  versions:\n  - v: 2\n    description: a\n"}),
    ({CONTRACT: "version: 1\nschema:\n  - {name: id, type: integer}\n", "contracts/x.yml": "name: orders\nversion: 2\nschema:\n  - {name: id, type: integer}\n", "models/orders.sql": None, "seeds/orders.csv": "id"}, "contracts/x.yml", "dbt gives a seed no versions, so keep one contract for it.", {"contracts/x.yml": None}),
    ({CONTRACT: ID + "enforcement: {on_breach: block}\n", "models/orders.sql": "{{ config(materialized='incremental', incremental_strategy='microbatch', concurrent_batches=true) }}"}, "models/orders.sql", "Batches that run at once can't see each other's rows when they are checked", (", concurrent_batches=true", "")),
    ({CONTRACT: ID + "enforcement: {on_breach: block}\n", "macros/accord_overrides.sql": "-- mine"}, "macros/accord_overrides.sql", "Accord needs to write a file of this name", {"macros/accord_overrides.sql": None, "macros/m.sql": "-- mine"}),
    ({CONTRACT: ID + "enforcement: {on_breach: block}\n", "macros/m.sql": "{% macro run_hooks(hooks) %}{% endmacro %}"}, "macros/m.sql", "`block`, `new_rows` and quarantine need a line in your own macro `run_hooks`", ("(hooks) %}", "(hooks) %}{% set hooks = accord.with_audit(hooks) %}")),
    ({CONTRACT: ID + "enforcement: {on_breach: block}\n", "macros/m.sql": "{% materialization table, default %}{{ sql }}{% endmaterialization %}"}, "macros/m.sql", "Accord can't be sure that your materialization `table` publishes the rows that", ("{{ sql }}", "{{ run_hooks(pre_hooks) }}{{ sql }}")),
    ({CONTRACT: "model: dates\nschema:\n  - {name: id, type: integer}\nenforcement: {on_breach: block}\n", "dbt_packages/kit/dbt_project.yml": "name: kit", "dbt_packages/kit/models/dates.sql": TABLE}, CONTRACT, "`block` needs a hook, and dbt lets no project add YAML to a package's resource", ("block", "fail")),
    ({CONTRACT: "model: dates\nschema:\n  - {name: id, type: integer}\n", "dbt_packages/kit/dbt_project.yml": "name: kit", "dbt_packages/kit/models/dates.sql": EPHEMERAL}, CONTRACT, "Accord can't check a package's ephemeral model", {"dbt_project.yml": "name: shop\nprofile: shop\nmodels: {kit: {dates: {+materialized: view}}}"}),
    ({"models/orders.sql": "{{ config(contract={'alias_types': false}) }}"}, "models/orders.sql", "This `contract` setting replaces the one in YAML. Add 'enforced': true to it", ("false}", "false, 'enforced': true}")),
    ({CONTRACT: ID + "enforcement: {on_breach: block}\n", "models/orders.sql": "{{ config(post_hook='update {{ this }} set id = 1') }}"}, CONTRACT, "A post-hook writes rows after they are checked", {"models/orders.sql": TABLE}),
    ({CONTRACT: THREE + "quality: [{check: row_count_delta, max_decrease: 1, group_by: s}]", "models/orders.sql": EPHEMERAL}, CONTRACT, "`group_by` can't read an ephemeral model", {"models/orders.sql": ""}),
    ({CONTRACT: THREE + "quality: [{check: drift, of: rows, max_change: 1}]", "models/orders.sql": EPHEMERAL}, CONTRACT, "Drift can't read an ephemeral model", {"models/orders.sql": ""}),
    ({CONTRACT: "schema: [{name: id, optional: true, min: 1}]", "models/orders.sql": EPHEMERAL}, CONTRACT, "An ephemeral model's columns can't be listed", {"models/orders.sql": ""}),
    ("schema: [{name: id, items: {type: integer, unique: true}}]", CONTRACT, "This rule can't look inside an array", (", unique: true", "")),
    ({CONTRACT: "model: dates\nschema:\n  - {name: id, type: integer}\naccess: {read: [r]}", "dbt_packages/kit/dbt_project.yml": "name: kit", "dbt_packages/kit/models/dates.sql": TABLE}, CONTRACT, "dbt lets no project add YAML to a package's resource", ("access: {read: [r]}", "")),
    ({CONTRACT: ID + "enforcement: {stamp: true}", "models/orders.sql": EPHEMERAL}, CONTRACT, "Only a table or a view is stamped", {"models/orders.sql": ""}),
    (ID + "sla: {freshness: 1d}", CONTRACT, "The contract does not have exactly one date or timestamp column", {CONTRACT: THREE + "sla: {field: at, freshness: 1d}"}),
    ("schema: [{name: id, type: integer, pii: true}, {name: at, type: date}]\nquality: [{check: drift, of: mean, field: id, max_change: 1}]", CONTRACT, "The mean of a sensitive column can't be kept in the history", ("mean", "mean, per: day")),
    (THREE + "sla: {latency: 1h}", CONTRACT, "A latency is the time between two columns", ("1h", "{max: 1h, from: at, to: at}")),
    ("apiVersion: v3.1.0\nschema: [{name: orders,  properties: [{name: at, logicalType: date}, {name: id, semanticType: measure, quality: [{metric: nullValues}]}]}]", CONTRACT, "It is a measure, which is no column", None),
    ("apiVersion: v3.1.0\nschema: [{name: orders,  properties: [{name: at, logicalType: date}, {name: id, relationships: [{to: 'https://example.com/a.yml#a.b'}, {to: 'a.yml#a.b'}]}]}]", CONTRACT, "The parent's contract is on the network", None),
    ("apiVersion: v3.1.0\nschema: [{name: orders,  properties: [{name: at, logicalType: date}, {name: id, logicalType: object, properties: [{name: x, logicalType: date}]}, {name: r, relationships: [{to: orders.id.x}]}]}]", CONTRACT, "The parent's key is a nested field", None),
    ({CONTRACT: "schema_ref: ../schemas/o.json\n", "schemas/o.json": '{"type": "object",  "properties": {"a": {"type": "object", "minProperties": 1}}}'}, "schemas/o.json", "A warehouse's struct has fixed fields", None),
    ({CONTRACT: "schema_ref: ../schemas/o.json\n", "schemas/o.json": '{"type": "object",  "properties": {"a": {"not": {"type": "string"}}}}'}, "schemas/o.json", "It has no equivalent in a table", None),
    ({CONTRACT: "schema_ref: ../schemas/o.json\n", "schemas/o.json": '{"type": "object", "required": ["b"], "additionalProperties": {"type": "string"}, "properties": {"a": {"type": "string"}}}'}, "schemas/o.json", "`properties` does not list it", None),
    ({CONTRACT: "schema_ref: ../schemas/o.json\n", "schemas/o.json": '{"type": "object", "$schema": "http://json-schema.org/draft-07/schema#", "properties": {"a": {"type": "array", "items": [{"type": "string"}]}}}'}, "schemas/o.json", "A table's array has one item type", None),
    ({CONTRACT: "schema_ref: ../schemas/o.json\n", "schemas/o.json": '{"type": "object",  "properties": {"a": {"allOf": [{"pattern": "a"}, {"pattern": "b"}]}}}'}, "schemas/o.json", "An earlier value of it is in force", None),
    ({CONTRACT: "schema_ref: ../schemas/o.avsc\n", "schemas/o.avsc": '{"type": "record", "name": "R", "fields": [{"name": "a", "type": {"type": "fixed", "name": "F", "size": 4}}]}'}, "schemas/o.avsc", "Accord has no rule about a binary's length", None),
    ("dataContractSpecification: 1.1.0\nmodels: {orders: {fields: {id: {type: int, references: customers.a.b}, m: {type: map, keys: {type: string}, values: {type: int}}}}}\nservicelevels: {support: {time: t}}", CONTRACT, "The parent's key is nested", None),
    ({"accord.yml": "contract_paths: [schemas/orders.py]", "schemas/orders.py": "class O(BaseModel):\n  id: Annotated[int, AfterValidator(f)] = Field(frob=1)\n  @field_validator('id')\n  def v(cls, x): return x\n"}, "schemas/orders.py", "It is Python code", None),
    ("dataContractSpecification: 1.1.0\nmodels: {orders: {fields: {id: {type: int, $ref: 'https://example.com/a'}}}}\nquality: {type: SodaCL}", CONTRACT, "The definition is on the network", None),
    ({CONTRACT: "version: 2\nmodel_version: 2\nschema:\n  - {name: id, type: integer}\n", "models/orders.sql": None, "models/orders_v2.sql": TABLE, "models/u.yml": "unit_tests:\n- name: u\n  model: orders\n  expect:\n    rows: [{old: 1}]\n", "models/s.yml": "models:\n- name: orders\n  columns:\n  - name: id\n  - name: old\n  versions:\n  - v: 2\n"}, "models/u.yml", "This unit test expects a column that orders no longer has", {"models/u.yml": None}),
    ({CONTRACT: "schema_ref: ../o.proto", "o.proto": "message A { Money id = 1; }"}, "o.proto", "The type `Money` is not defined", {"o.proto": 'import "m.proto"; message A { Money id = 1; }', "m.proto": "message Money { int32 cents = 1; }"}),
]  # fmt: skip


@pytest.mark.parametrize(("given", "file", "said", "step"), CASES, ids=[case[2] for case in CASES])
def test_a_message_and_its_next_step(workspace, given, file, said, step):
    files = {CONTRACT: given} if isinstance(given, str) else given
    workspace.write(PROJECT).write(files)
    first = workspace.accord("generate", "--strict", code=None).stderr.splitlines()[0]
    assert first.startswith(file) and said in first
    if isinstance(step, tuple):
        name = next(name for name, text in (PROJECT | files).items() if step[0] in (text or ""))
        step = {name: workspace.text(name).replace(*step, 1)}
    if step:
        assert workspace.write(step).accord("generate", "--strict").stderr == ""


def test_a_chain_of_files_that_is_too_long_for_the_stack(workspace):
    workspace.write(PROJECT | {CONTRACT: "schema_ref: ../s/T0.avsc"})
    for n in range(150):
        record = {"type": "record", "name": f"T{n}", "fields": [{"name": "a", "type": f"T{n + 1}"}]}
        workspace.write({f"s/T{n}.avsc": json.dumps(record)})
    assert "`T150` is not defined" in workspace.errors("generate")[0]
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + 140)  # The usual limit takes 1,000 files.
    try:
        assert "Shorten the chain" in workspace.errors("generate")[0]
    finally:
        sys.setrecursionlimit(usual)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (
            {
                CONTRACT: ID
                + "definitions:\n  d70: {type: integer}\n"
                + "".join(f"  d{n}: {{items: {{use: d{n + 1}}}}}\n" for n in range(70))
            },
            "nest past the limit of 64 levels",
        ),
        (
            {CONTRACT: '{"type": "object", "properties": {"a": ' * 26 + "{}" + "}}" * 26},
            "expands past 100,000 fields or 24 levels",
        ),
        (
            {CONTRACT: "schema_ref: ../o.proto", "o.proto": "message A { " * 600 + "}" * 600},
            "nest too deeply",
        ),
        ({"accord.yml/inner": ""}, "Put a file in that folder's place"),
    ],
    ids=["definitions", "fields", "messages", "folder"],
)
def test_what_cannot_be_read_is_an_error(workspace, files, said):
    assert said in workspace.write(PROJECT).write(files).errors("generate")[0]


def test_a_list_under_an_explicit_key_is_edited(workspace):
    workspace.write(PROJECT | {"models/s.yml": "? models\n: - name: orders\n"}).accord("generate")
    assert workspace.entry("models/s.yml")["columns"][0]["name"] == "id"


def test_a_file_that_has_changed_or_is_read_only_is_not_written(tmp_path, monkeypatch):
    path = tmp_path / "s.yml"
    path.write_bytes(b"edited")
    with pytest.raises(InputError, match="changed while Accord was working"):
        write_all([FileChange(path, b"old", b"new")])
    monkeypatch.setattr(os, "access", lambda *arguments: False)  # Root may write any file.
    with pytest.raises(InputError, match="read-only"):
        write_all([FileChange(path, b"edited", b"new")])
    assert path.read_bytes() == b"edited"


def test_a_hook_and_a_workflow_are_told_which_file(workspace):
    subprocess.run(["git", "init", "-q"], cwd=workspace.write(PROJECT).root, check=True)
    annotations = workspace.accord("generate", "--check", "--format", "github", code=1).output
    assert "file=models/orders.yml,line=1,col=1::Out of date." in annotations
    told = workspace.accord("generate", "--pre-commit", code=1).stderr
    assert "models/orders.yml:1:1: warning: git lacks this file." in told
    subprocess.run(["git", "add", "."], cwd=workspace.root, check=True)
    workspace.accord("generate", "--pre-commit")
