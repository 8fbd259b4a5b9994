"""Gives an old contract's rules the new names of its renamed columns.

When `amount` becomes `total`, the rule `amount > 0` has to become `total > 0`. The gate reports
the rename once, and reports such a rule only if something else about the rule has changed.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from accord.contract.model import Column, Contract, Parameters, Rule
from accord.rules.sql_text import meaning, own_column_names, relation_placeholders, tokens

Renamed = Mapping[str, Column]
"""The new column for each old label, which is in lower case."""
_DATE_PARTS = frozenset("year quarter month week day hour minute second epoch dow doy".split())
"""In `extract(year from d)`, the word is no column. Nor is a name after a dot, such as a field."""


def with_new_names(old: Contract, new: Contract, renamed: Renamed) -> Contract:
    if not renamed:
        return old
    texts = {sql for rule in new.rules for sql in _sql_of(rule).values()}
    enforcement, new_rows = dict(old.enforcement), old.new_rows
    if new_rows and (column := renamed.get((new_rows.field or "").lower())):
        enforcement["new_rows"] = replace(new_rows, field=column.name)
    rules = tuple(_renamed_rule(rule, renamed, texts) for rule in old.rules)
    return replace(old, rules=rules, enforcement=enforcement)


def _sql_of(rule: Rule) -> dict[str, str]:
    found = {"where": rule.where, "sql": rule.parameters.stated().get("sql")}
    return {key: sql for key, sql in found.items() if sql}


def _renamed_rule(rule: Rule, renamed: Renamed, new_texts: Collection[str]) -> Rule:
    stated = rule.parameters.stated()
    if "with" in stated:  # `reconcile` looks for a column of the same name in the other relation.
        return rule
    texts = {
        key: next((text for text in new_texts if _only_renames(sql, text, renamed)), sql)
        for key, sql in _sql_of(rule).items()
    }
    where = texts.pop("where", None)
    return rule.changed(
        columns=_renamed_value(rule.columns, renamed),
        parameters=replace(_renamed_value(rule.parameters, renamed), **texts),
        where=where,
    )


def _renamed_value(value: Any, renamed: Renamed) -> Any:
    if isinstance(value, Column):
        return renamed.get(value.label.lower(), value)
    if isinstance(value, Parameters):
        return replace(value, **{k: _renamed_value(v, renamed) for k, v in vars(value).items()})
    if type(value) is tuple:
        return tuple(_renamed_value(item, renamed) for item in value)
    return value


def _only_renames(old: str, new: str, renamed: Renamed) -> bool:
    """Whether the new SQL is the old SQL with the new names, and with no other change."""
    # In SQL that reads another relation, the same name may be that relation's column.
    names = set() if relation_placeholders(old) else own_column_names(old) & renamed.keys()
    if not names or len(meaning(old)) != len(meaning(new)):
        return False
    words = meaning(old)
    changes = (
        (before, was.name or "", now.name)
        for before, word, new_word, was, now in zip(
            ["", *words], words, meaning(new), tokens(old), tokens(new), strict=False
        )
        if word != new_word
    )
    return all(
        before != "." and was in names - _DATE_PARTS and now == renamed[was].name.lower()
        for before, was, now in changes
    )
