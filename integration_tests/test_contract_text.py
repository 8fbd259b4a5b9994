"""Whatever a contract's text says, each rule gets the same verdict and count."""

import json
import random
import re
from collections import Counter

import pytest

from harness.project import Project

# Phrases that once served as signals, or that mean something to Jinja, SQL, a driver or a format.
SIGNALS = [
    "stands down under review",
    "/* scope */",
    "interests[]",
    "accord: blocked",
    "violates not-null constraint",
    "accord_rows",
    "{measured} {0}",
    "{% endraw %}",
]
PIECES = [
    *SIGNALS,
    *"""{{ }} {% %} {# #} ' '' " ` \\ \\n -- /* */ ; , . [] ( ) {} %s % $$ ${HOME} :a ? ~ | null é 😀 ß
    ref('x') get_where_subquery(x) env_var('HOME') measured>0 {this} = <b> & * #""".split(),
    *(" ", "\n", "\t", "\r"),
]
MODES = {
    "separate": {"scan": "separate"},
    "combined": {"scan": "combined"},
    "block": {"on_breach": "block"},
    "quarantine": {"on_breach": "quarantine"},
}
# Each is broken once: by the row that holds other text, or by a measured value.
COUNTING = ["enum", "pattern", "expression", "required", "references"]
MEASURING = ["metric", "row_count"]


def texts():
    rng = random.Random(20300102)
    mixed = ("".join(rng.choices(PIECES, k=rng.randint(1, 5))) for _ in range(4))
    return [*SIGNALS[:3], "\n" + " ".join(SIGNALS), *mixed]


CASES = [(f"{mode}_{n}", mode, text) for mode in MODES for n, text in enumerate(texts())]


def as_name(text):
    """A name has one line and no double quote, and PostgreSQL keeps 63 bytes of it."""
    return "n" + re.sub(r'["`\s]+', " ", text).encode()[:50].decode(errors="ignore").rstrip()


def contract(model, mode, text):
    name, literal = as_name(text), "'" + text.replace("'", "''") + "'"
    comment = " ".join(text.split())
    about = {"description": text, "where": f"{literal} = {literal}"}
    rules = [
        {"check": "expression", "sql": f'"{name}" = {literal} -- {comment}'},
        {"check": "not_null", "field": "nothing", "where": f'"{name}" <> {literal}'},
        {"check": "references", "field": name, "to": {"source": f"raw.{model}"}, "to_field": "kept"},
        {"check": "metric", "field": name, "max": 1, "sql": f"select count(*) from {{model}} where {{field}} = {literal}"},
        {"check": "row_count", "max": 1},
        {"check": "row_count_delta", "max_decrease": 0, "group_by": name},
    ]  # fmt: skip
    column = {"name": name, "type": "string", "description": text, "unit": name, "examples": [text]}
    column |= {"enum": [text], "pattern": "^" + re.sub(r"([!-/:-@\[-^`{-~])", r"\\\1", text) + "$"}
    return {
        "name": f"{model} {name[:20].rstrip()}",
        "model": model,
        "description": text,
        "owner": {"team": name},
        "consumers": [{"team": name}],
        "tags": [text],
        "meta": {"note": text},
        "schema": [column, {"name": "nothing", "type": "integer"}],
        "quality": [about | {"name": f"{n} {name}"} | rule for n, rule in enumerate(rules)],
        "enforcement": MODES[mode] | {"columns": "open" if len(text) % 2 else "closed"},
    }


@pytest.fixture(scope="module")
def built(tmp_path_factory, engine):
    project = Project(tmp_path_factory.mktemp("text"), engine)
    statements = []
    for model, mode, text in CASES:
        literal = engine.literal(text)
        statements.append(
            f'create table raw_{model} as select cast(said as text) as "{as_name(text)}", '
            f"cast(null as integer) as nothing, cast({literal} as text) as kept "
            f"from (values ({literal}), ({literal}), ('other')) given (said)"
        )
        project.write(
            {
                f"models/{model}.sql": f"select {{{{ column('{model}') }}}}, t.nothing from {{{{ source('raw', '{model}') }}}} t",
                f"contracts/{model}.json": json.dumps(contract(model, mode, text), ensure_ascii=False).encode(),
            }
        )  # fmt: skip
    project.query("; ".join(statements))
    tables = [{"name": model, "identifier": f"raw_{model}"} for model, _, _ in CASES]
    names = json.dumps({model: as_name(text) for model, _, text in CASES}, ensure_ascii=False)
    shielded = json.dumps(names[1:-1].replace("{", r"\u007b").replace("}", r"\u007d"), ensure_ascii=False)  # fmt: skip
    project.write(
        {
            "models/raw.yml": json.dumps({"sources": [{"name": "raw", "schema": project.output["schema"], "tables": tables}]}),
            "macros/column.sql": f"""{{% macro column(model) %}}t."{{{{ fromjson('{{' ~ {shielded} ~ '}}')[model] }}}}"{{% endmacro %}}""",
        }
    ).accord("generate", "--strict")  # fmt: skip
    project.dbt("run", code=1)
    project.dbt("test", "--exclude", "block_*", code=1)
    rows = project.query(
        "select node_id, contract, check_name, status, failures, group_key from accord_history"
    )
    return project, rows


@pytest.mark.parametrize(("model", "mode", "text"), CASES, ids=[case[0] for case in CASES])
@pytest.mark.exhaustive("postgres")
def test_text_changes_no_verdict(built, model, mode, text):
    project, rows = built
    rows = [row[1:] for row in rows if row[0] == f"model.shop.{model}" and row[1]]
    assert {row[0] for row in rows} == {f"{model} {as_name(text)[:20].rstrip()}"}
    assert {row[4] for row in rows} == {None, text, *(() if mode == "quarantine" else ["other"])}

    expected = [(check, "warn" if mode == "quarantine" else "fail", 1) for check in COUNTING]
    expected += [(check, "fail", 1) for check in MEASURING]
    expected += [("row_count_delta", "pass", 0), ("build", "fail" if mode == "block" else "pass", None)]  # fmt: skip
    expected += [("rejected_share", "pass", 0)] if mode == "quarantine" else []
    verdicts = [row[1:4] for row in rows if row[4] is None and row[1] != "schema"]
    assert Counter(verdicts) == Counter(expected)

    if mode == "quarantine":
        stem = re.sub(r"\W+", "_", f"{model} {as_name(text)[:20].rstrip()}")
        nodes = project.manifest()["nodes"]
        for half, count in (("valid", 2), ("rejected", 1)):
            relation = nodes[f"model.shop.{stem}_{half}"]["relation_name"]
            assert project.query(f"select count(*) from {relation}") == [(count,)]
