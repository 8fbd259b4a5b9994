import pytest

from accord.diagnostics import InputError
from reading import read, read_all

SCHEMA = "schema: [{name: id, type: integer}, {name: email, type: string}, {name: at, type: timestamp}]\n"
ID = "schema: [{name: id, type: integer}]"
WHOLE = [
    ("contract: {name: a, " + ID + "}", "name: a\n" + ID),
    ("kind: DataContract\ncontract: {version: 1}\n" + ID, "version: 1.0.0\n" + ID),
    ("columns: {id: integer}", ID),
    ("schema: {id: {type: INT}}", ID),
    (
        "schema: {fields: [{name: id, type: integer}], compatibility: FULL}",
        ID + "\nchanges: {compatibility: full}",
    ),
    ("schema: {fields: {type: string}}", "schema: [{name: fields, type: string}]"),
    (
        "schema: [{name: id, required: yes, allowed_values: [1], minimum: 1, constraints: [{min: 1.0}, {max: 9}]}]",
        "schema: [{name: id, nullable: false, enum: [1], min: 1, max: 9}]",
    ),
    (
        "schema: [{name: a, type: string, format: ISO 8601}]",
        "schema: [{name: a, type: string, format: date-time}]",
    ),
    (
        "schema: [{name: a, type: timestamp, format: ISO 8601 UTC}]",
        "schema: [{name: a, type: timestamp, timezone: UTC, x-format: ISO 8601 UTC}]",
    ),
    (
        "Schema: [{Name: id, TYPE: Integer, Nullable: no, MAX: '1_000'}]",
        "schema: [{name: id, type: integer, nullable: false, max: 1000}]",
    ),
    ("x-b: &b {type: integer}\nschema: [{<<: *b, name: id}]", "x-b: {type: integer}\n" + ID),
]
BESIDE_A_SCHEMA = [
    ("id: sales-v3", "name: sales\nversion: 3.0.0"),
    ("entity: sales", "name: sales"),
    ("dataset: raw.sales", "name: sales\nrelation: raw.sales"),
    (
        "changelog: [{version: 1.9}, {version: 1.10}]",
        "changelog: [{version: 1.9}, {version: 1.10}]\nversion: 1.10.0",
    ),
    (
        "owner: a@example.com\nownership: {team: t}\nproducer: {system: s, team: u}",
        "owner: {email: a@example.com, team: t, system: s, contacts: [{team: u}]}",
    ),
    ("consumer: {system: bi, table: t}", "consumers: [{team: bi, system: bi, table: t}]"),
    (
        "quality: [{check: unique, column: id, severity: warning}]",
        "quality: [{check: unique, field: id, severity: warn}]",
    ),
    (
        "quality: [{rule: row_count >= 100, severity: critical}]",
        "quality: [{check: row_count, min: 100}]",
    ),
    (
        "quality: [{rule: null_ratio(id) < 0.1, severity: info}]",
        "quality: [{check: null_ratio, field: id, exclusive_max: 10 %, severity: monitor}]",
    ),
    (
        "quality: [{rule: row_count != 0}]",
        "quality: [{check: count, of: rows, min: 0, max: 0, outside: true}]",
    ),
    (
        "quality: [{rule: id_unique}, {rule: id_not_null}, {rule: email_format}]",
        "quality: [{check: unique, field: id}, {check: not_null, field: id}, {check: format, field: email, format: email}]",
    ),
    (
        "quality: {null_rate_id: 0.01, validation: {allowed_values_email: [a], freshness_minutes: 15}}",
        "quality: [{check: null_ratio, field: id, max: 1%}, {check: enum, field: email, values: [a]}]\nsla: {freshness: 15m}",
    ),
    ("slo: {freshness: {max_delay: 2h}}\nmax_latency_minutes: 120", "sla: {freshness: 2 hours}"),
    (
        "validation: {freshness_sla_seconds: 60, retention_days: 30}",
        "sla: {freshness: 1m, retention: 30d}",
    ),
    ("sla: {availability: 05:30 UTC daily}", "sla: {available_by: '05:30 UTC'}"),
    ("sla: {availability: {uptime: 99.9%}}", "sla: {uptime: 99.9%}"),
    (
        "sla: {latency_p95: 5m, latency_p99: 1h}",
        "sla: {latency: [{percentile: 95, max: 5m}, {percentile: 99, max: 1h}]}",
    ),
    (
        "sla: {volume_daily_min: 10, volume_min: 5}",
        "sla: {volume: {min: 10, per: day}}\nquality: [{check: row_count, min: 5}]",
    ),
    (
        "sla: {volume: {expected_daily_events: 100-900, alert_if_below: 50, alert_if_above: 1000}}",
        "sla: {volume: {expected: [100, 900], min: 50, max: 1000, per: day}}",
    ),
    ("compatibility: FORWARD_COMPATIBLE", "changes: {compatibility: forward}"),
    ("sunset: 31 Jan 2030", "sunset: 2030-01-31"),
]


@pytest.mark.parametrize(
    ("other", "main"), WHOLE + [(SCHEMA + a, SCHEMA + b) for a, b in BESIDE_A_SCHEMA]
)
def test_another_spelling_means_the_same(tmp_path, other, main):
    assert read(tmp_path, other) == read(tmp_path, main)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("schema: [{name: id, min: 1, minimum: 2}]", "another value"),
        ("schema: [{name: id, required: true, nullable: true}]", "another value"),
        (SCHEMA + "sla: {freshness: 1h}\nfreshness_minutes: 5", "another value than line 2"),
        (SCHEMA + "id: a-v2\nversion: 1.0.0", "The name says v2"),
        (SCHEMA + "freshnes_minutes: 5", "Did you mean `freshness_minutes`"),
        (SCHEMA + "quality: [{rule: looks fine}]", "is not a rule"),
        (SCHEMA + "quality: {null_rate_di: 0}", "lists no column `di`"),
        (SCHEMA + "sunset: 01/02/2030", "ambiguous"),
    ],
)
def test_disagreements_and_slips_are_errors(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    text = "description: Größe\n" + SCHEMA
    assert read(tmp_path, text.replace("\n", "\r\n").encode(encoding)) == read(tmp_path, text)


def test_several_documents_in_one_file(tmp_path):
    contracts = read_all(tmp_path, f"name: a\n{SCHEMA}---\nname: b\n{SCHEMA}---\n")
    assert [(c.name, c.position.line) for c in contracts] == [("a", 1), ("b", 4)]
