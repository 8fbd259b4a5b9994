"""Any value in any place gives a contract or a placed error, never a traceback."""

import copy
import random

import pytest
import yaml

from accord.diagnostics import InputError
from accord.formats.odcs.writer import odcs_data
from reading import read_all

SAMPLES = {
    "house style": """
        contract: {id: a-v1, ownership: {team: t, contacts: [a]}, producer: p, consumer: {system: s}}
        changelog: [{version: 1.0}]
        enforcement: {new_rows: {field: a, lookback: 1 day}}
        schema: {compatibility: FULL, fields: [{name: a, type: timestamp, format: ISO 8601, required: yes, constraints: [{min: now}]},
          {name: b, type: struct, fields: {c: {type: array, items: {enum: [x]}}}, deprecated: {replaced_by: a}}]}
        quality: [{rule: row_count > 1}, {check: row_count_delta, max_decrease: 1, group_by: [a], baseline: {field: a, per: day}},
          {check: drift, of: rows, per: day, periods: 4, season: week, max_change: 5%, deviations: 3},
          {check: count, of: missing, field: a, values: [2020-01-01], max: 1}, {check: references, field: a, to: {model: m, field: f}}]
        slo: {availability: {uptime: 99}, latency_p95: 1h, latency: {from: a, to: a}, volume: {expected_daily_events: 1-2, days: [mon]}, freshness_minutes: 5}
    """,
    "odcs": """
        apiVersion: v3.1.0
        name: n
        version: 1.0.0
        status: active
        description: {purpose: p}
        team: {name: t, members: [{username: u, role: owner}]}
        support: [{channel: c, tool: slack}]
        roles: [{role: r, access: read}]
        customProperties: [{property: accord.scan, value: combined}, {property: other, value: 1}]
        slaProperties: [{property: latency, value: 1, unit: d, element: t.at}, {property: timeOfAvailability, value: '09:00'}]
        schema:
          - name: t
            physicalName: p
            relationships: [{from: [t.a], to: [schema/t/properties/a]}]
            quality: [{type: sql, query: select 1 from t, mustBeBetween: [0, 2]}, {type: custom, engine: accord, implementation: {check: row_count, min: 1}}]
            properties:
              - {name: at, logicalType: date, physicalType: date, semanticType: column, relationships: [{to: o.id}]}
              - {name: a, logicalType: integer, enum: [{value: 1}], logicalTypeOptions: {minimum: 0, format: i32},
                 quality: [{metric: invalidValues, arguments: {validValues: [1]}, mustBeLessThan: 1, unit: percent, severity: error}]}
              - {name: o, logicalType: array, items: {logicalType: object, logicalTypeOptions: {required: [x]}, properties: [{name: x}]}}
    """,
    "dcs": """
        dataContractSpecification: 1.1.0
        info: {version: 1.0.0, owner: o, contact: {email: e}}
        terms: {noticePeriod: P3M}
        definitions: {d: {type: decimal, precision: 8}}
        models: {m: {primaryKey: [a], config: {accord: {model: x}}, fields: {a: {$ref: '#/definitions/d', references: m.a, config: {postgresType: int}}, t: {type: timestamp, pii: true}}}}
        servicelevels: {freshness: {threshold: 1h, timestampField: m.t}, support: {time: t}}
    """,
    "json schema": """
        {$schema: 'http://json-schema.org/draft-07/schema#', type: object, required: [a], definitions: {d: {type: [string, 'null'], enum: [x]}},
         properties: {a: {allOf: [{$ref: '#/definitions/d'}, {maxLength: 1}]}, b: {type: array, items: {$ref: '#'}}}}
    """,
    "avro": """
        {type: record, name: R, fields: [{name: a, doc: d, type: ['null', {type: array, items: R}]},
          {name: b, type: {type: bytes, logicalType: decimal, precision: 4}}, {name: c, type: {type: enum, name: E, symbols: [A]}}]}
    """,
}
STRAYS = [
    None,
    "",
    "x",
    "a.b",
    "/",
    "#",
    -1,
    1.5,
    True,
    [],
    [None],
    [[1]],
    [{}],
    ["x"],
    {},
    {"x": 1},
    {"type": {}},
]


def places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from places(value)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_stray_value_anywhere(tmp_path, name):
    sample, rng = yaml.safe_load(SAMPLES[name]), random.Random(name)
    assert read_all(tmp_path, SAMPLES[name])
    for index in range(len(list(places(sample)))):
        for stray in rng.sample(STRAYS, 6):
            data = copy.deepcopy(sample)
            holder, key = list(places(data))[index]
            holder[key] = stray
            try:
                [
                    odcs_data(contract)
                    for contract in read_all(tmp_path, yaml.safe_dump(data, sort_keys=False))
                ]
            except InputError as error:
                assert all(diagnostic.position for diagnostic in error.diagnostics)
