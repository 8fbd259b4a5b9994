"""Writes a scenario's relations as a dbt project with contracts."""

import csv
import io
from collections import defaultdict

import yaml

from simulator.rows import COLUMNS, SENSITIVE_COLUMNS
from simulator.rules import KINDS

CLOCK = "ACCORD_SIMULATED_NOW"
"""The var `accord_now` reads this variable, since new `--vars` would make dbt parse all again."""
BATCHES = ("--event-time-start", "2020-01-01", "--event-time-end", "2020-03-01")
MARKS = {
    "pii": {"classification": "pii"},
    "private": {"classification": "Private"},
    "gdpr": {"classification": "gdpr"},
    "tag": {"tags": ["pii"]},
    "other_tag": {"tags": ["finance", "pci"]},
    "flag": {"pii": True},
    "extension": {"x-pii": True},
    "meta": {"meta": {"pii": True}},
    "contains": {"meta": {"contains_pii": True}},
}
_DEFINITIONS = {
    "sales": {"owner": {"team": "sales"}, "targets": {"ci": {"severity": "monitor"}}},
    **{f"{kind}_column": {"type": kind} for kind in COLUMNS.values()},
}
HOOKS = {
    "before": {"pre_hook": "select 1"},
    "after": {"post_hook": "select 1"},
    "outside": {"post_hook": {"sql": "select 1", "transaction": False}},
    "writing": {"post_hook": "update {{ this }} set amount = amount"},
}


def readable_name(relation):
    """What other models are to read."""
    return f"{relation.name}_valid" if relation.on_breach == "quarantine" else relation.name


def _input(relation, relations):
    parent = relations.get(relation.reads)
    if not parent:
        return f"source('raw', '{relation.feed_table}')"
    if parent.on_breach == "quarantine":
        return f"ref('{readable_name(parent)}')"
    if parent.kind == "source":
        return f"source('raw', '{parent.name}')"
    return (
        f"ref('{parent.model}', v={parent.version})" if parent.version else f"ref('{parent.name}')"
    )


def _config(relation, adapter):
    if relation.kind == "snapshot":
        return {"unique_key": "id", "strategy": "check", "check_cols": "all"}
    config = {"materialized": relation.kind, **HOOKS.get(relation.hook, {})}
    if relation.strategy:
        config["incremental_strategy"] = relation.strategy
    if relation.strategy == "microbatch":
        config |= {"event_time": "seen", "batch_size": "month", "begin": BATCHES[1]}
    if replaces_by_key(relation, adapter):
        config["unique_key"] = "id"
    return config


def replaces_by_key(relation, adapter):
    is_merged = relation.strategy == "microbatch" and adapter == "postgres"
    return is_merged or relation.strategy in ("delete+insert", "merge")


def model_file(relation, relations, adapter, crashes=False):
    config = ", ".join(f"{key}={value!r}" for key, value in _config(relation, adapter).items())
    lines = [
        f"{{{{ config({config}) }}}}",
        f"select {', '.join(COLUMNS)}",
        f"from {{{{ {_input(relation, relations)} }}}}",
        "where true",
    ]
    if relation.strategy not in (None, "microbatch"):
        newest = "(select coalesce(max(written), -1) from {{ this }})"
        lines.append(f"{{% if is_incremental() %}} and written > {newest} {{% endif %}}")
    if crashes:
        # A view with a bad cast would be built, and fail only its readers.
        lines.append("and no_such_column" if relation.kind == "view" else "and region::integer = 1")
    sql = "\n".join(lines) + "\n"
    if relation.kind == "snapshot":
        block = f"{{% snapshot {relation.name} %}}\n{sql}{{% endsnapshot %}}\n"
        return {f"snapshots/{relation.name}.sql": block}
    return {f"models/{relation.name}.sql": sql}


def seed_file(relation, rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([COLUMNS, *rows])
    return {f"seeds/{relation.name}.csv": text.getvalue()}


def contract_file(relation):
    columns = [{"name": name, "type": type_name} for name, type_name in COLUMNS.items()]
    for column in columns:
        if column["name"] in SENSITIVE_COLUMNS:
            column.update(MARKS.get(relation.sensitive, {}))
    contract = {"name": relation.name, "owner": {"team": "sales"}}
    if relation.kind == "source":
        contract["source"] = f"raw.{relation.name}"
    if relation.version:
        contract |= {"model": relation.model, "model_version": relation.version}
    contract |= {"schema": columns, "sla": {"field": "seen"}, "enforcement": relation.enforcement}
    for rule in relation.rules:
        KINDS[rule.kind].write(rule, contract)
    if relation.has_idle_rule:
        idle = {"check": "expression", "sql": "id < 0", "targets": {"dev": {"enabled": False}}}
        contract.setdefault("quality", []).append(idle)
    if relation.uses_definitions:
        contract["use"] = contract.pop("owner")["team"]
        for column in columns:
            column["use"] = f"{column.pop('type')}_column"
    return {f"contracts/{relation.name}.yml": _dump(contract)}


def project_file(scenario, **more_test_config):
    settings = {
        "name": "shop",
        "profile": "shop",
        "vars": {"accord_now": f"{{{{ env_var('{CLOCK}') }}}}"},
    }
    if test_config := scenario.test_config | more_test_config:
        settings["data_tests"] = {f"+{key}": value for key, value in test_config.items()}
    if any(relation.kind == "seed" for relation in scenario.relations):
        settings["seeds"] = {"shop": {"+column_types": dict(COLUMNS)}}
    return {"dbt_project.yml": _dump(settings)}


def _properties(relations):
    fed = [r for r in relations.values() if not r.reads and r.kind != "seed"]
    tables = [{"name": r.feed_table, "config": {"event_time": "seen"}} for r in fed]
    versions = defaultdict(list)
    for relation in relations.values():
        if relation.version:
            versions[relation.model].append({"v": relation.version})
    return {
        "sources": [{"name": "raw", "schema": "{{ target.schema }}", "tables": tables}],
        "models": [{"name": name, "versions": listed} for name, listed in versions.items()],
    }


def all_files(scenario, relations, adapter):
    route = {"team": "sales", "webhook_env": "ACCORD_SIMULATED_WEBHOOK", "severity": "warn"}
    files = project_file(scenario) | {
        "accord.yml": _dump({"notify": {"routes": [route]}, "development_targets": ["dev", "ci"]}),
        "contracts/definitions.yml": _dump({"definitions": _DEFINITIONS}),
        "models/properties.yml": _dump(_properties(relations)),
    }
    for relation in relations.values():
        if relation.kind == "seed":
            files |= seed_file(relation, [])
        elif relation.kind != "source":
            files |= model_file(relation, relations, adapter)
        if relation.has_contract:
            files |= contract_file(relation)
    return files


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


def _dump(data):
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False)
