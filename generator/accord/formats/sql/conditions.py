"""The condition of a `check` constraint as rules."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from accord.contract.types import ANY, NUMERIC, DataType, Family
from accord.formats.shared.notes import Notes

Keys = dict[str, Any]

_BOUNDS: dict[type, str] = {
    exp.GTE: "min",
    exp.GT: "exclusive_min",
    exp.LTE: "max",
    exp.LT: "exclusive_max",
}
_MIRRORED: dict[type, type] = {
    exp.GTE: exp.LTE,
    exp.GT: exp.LT,
    exp.LTE: exp.GTE,
    exp.LT: exp.GT,
    exp.EQ: exp.EQ,
    exp.NEQ: exp.NEQ,
}
_MEASURES = {"length": "length", "array_length": "items", "cardinality": "items"}
_TEXTS = (exp.Literal, exp.National, exp.ByteString, exp.RawString)


def constant(node: exp.Expr | None) -> str | None:
    node = node.unnest() if node else None
    if isinstance(node, exp.Cast):
        value = constant(node.this)
        is_rounded = node.to.is_type(*exp.DataType.INTEGER_TYPES) and "." in (value or "")
        return None if is_rounded or node.to.expressions else value
    if isinstance(node, exp.Introducer):
        return constant(node.expression)
    if isinstance(node, exp.Neg) and node.this.unnest().is_number:
        return str(node.this.unnest().to_py() * -1)
    if isinstance(node, _TEXTS):
        return node.name
    return node.sql().lower() if isinstance(node, exp.Boolean) else None


def _operands(node: exp.Expr, connector: type[exp.Connector]) -> Iterator[exp.Expr]:
    waiting = [node]
    while waiting:
        if isinstance(part := waiting.pop().unnest(), connector):
            waiting += [part.expression, part.this]
        else:
            yield part


def _null_test(node: exp.Expr) -> tuple[exp.Expr, bool] | None:
    """What is tested, and whether the test is `is null` rather than `is not null`."""
    if isinstance(node, exp.Not) and (inner := _null_test(node.this.unnest())):
        return inner[0], not inner[1]
    if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
        return node.this, not node.args.get("negate")
    return None


def _listed(node: exp.Expr) -> list[exp.Expr]:
    """The items of pg_dump's `ANY ((ARRAY['a', 'b'])::text[])`."""
    node = node.unnest()
    if isinstance(node, exp.Cast) and not node.to.find(exp.DataTypeParam):
        return _listed(node.this)
    return list(node.expressions) if isinstance(node, exp.Array) else []


@dataclass
class Conditions:
    dialect: str
    notes: Notes
    types: Mapping[str, DataType]
    """Each column's type, by its name in lower case."""
    is_valid: Callable[[Keys], bool]
    """Whether a contract can have the rule. It can't have a range on a text, for example."""

    def rules(self, condition: exp.Expr) -> list[Keys]:
        """Plain rules for the parts that state one, and one expression for the rest."""
        written = self._sql(condition.unnest())
        if self.notes.has_spelling(written):
            return [{"check": "expression", "sql": self.notes.spelling(written)}]
        rules: list[Keys] = []
        others = []
        for part in _operands(condition, exp.And):
            if found := self._plain(part):
                for rule in found:
                    _merge(rule, rules)
            elif not self._only_bars_nan(part, rules):
                others.append(part)
        if not rules or not all(map(self.is_valid, rules)):
            return [{"check": "expression", "sql": written}]
        rest = [{"check": "expression", "sql": self._sql(exp.and_(*others))}] if others else []
        return rules + rest

    def _sql(self, node: exp.Expr) -> str:
        return node.sql(self.dialect, comments=False)

    def _only_bars_nan(self, part: exp.Expr, rules: list[Keys]) -> bool:
        """Whether the part is `x <> 'NaN'`, which a range on x already implies."""
        field = self._compared_with_nan(part)
        return any(rule["field"] == field and rule.keys() & _BOUNDS.values() for rule in rules)

    def _compared_with_nan(self, part: exp.Expr) -> str | None:
        """The column's name, if the part is `x <> 'NaN'` or `'NaN' <> x`."""
        if isinstance(part, exp.NEQ):
            for subject, other in ((part.this, part.expression), (part.expression, part.this)):
                if (constant(other) or "").lower() == "nan":
                    return self._field(subject)
        return None

    def without_nan(self, condition: exp.Expr) -> Iterator[str]:
        """The columns, in lower case, that a part of the condition says are NULL or not NaN."""
        for part in _operands(condition, exp.And):
            fields = set()
            for choice in _operands(part, exp.Or):
                test = _null_test(choice)
                field = (
                    self._field(test[0]) if test and test[1] else self._compared_with_nan(choice)
                )
                fields.add((field or "").lower())
            if len(fields) == 1:
                yield from filter(None, fields)

    def _plain(self, part: exp.Expr) -> list[Keys]:
        """Rules that together say all that the part says, or else an empty list."""
        if isinstance(part, exp.Or):
            return self._either(list(_operands(part, exp.Or)))
        if isinstance(part, exp.And):
            found = [self._plain(inner) for inner in _operands(part, exp.And)]
            return [rule for rules in found for rule in rules] if all(found) else []
        if isinstance(part, exp.Between) and not part.args.get("symmetric"):
            rule = self._bounded(part.this, {"min": part.args["low"], "max": part.args["high"]})
        elif test := _null_test(part):
            rule = {} if test[1] else {"check": "not_null", "field": self._field(test[0])}
        elif type(part) in _MIRRORED and constant(part.this) is not None:
            rule = self._compared(_MIRRORED[type(part)], part.expression, part.this)
        elif type(part) in _MIRRORED:
            rule = self._compared(type(part), part.this, part.expression)
        elif isinstance(part, exp.In):
            rule = self._one_of(part.this, part.expressions)
        elif isinstance(part, exp.RegexpLike) and not part.args.get("flag"):
            pattern = constant(part.expression)
            keys = {} if pattern is None else self.notes.pattern_keys(pattern)
            rule = {"check": next(iter(keys), None), "field": self._field(part.this), **keys}
        else:
            rule = {}
        is_whole = rule and None not in (*rule.values(), *rule.get("values", ()))
        return [rule] if is_whole else []

    def _either(self, choices: list[exp.Expr]) -> list[Keys]:
        """`x is null or ...` adds nothing to a rule about x, and `x = 1 or x = 2` is a list."""
        tests = [_null_test(choice) for choice in choices]
        excused = {self._field(test[0]) for test in tests if test and test[1]}
        found = [self._plain(c) for c, t in zip(choices, tests, strict=True) if not (t and t[1])]
        rules = [rule for each in found for rule in each]
        fields = excused | {rule["field"] for rule in rules}
        # A rule with just two keys, `check` and `field`, is `not_null`, which an `or` would undo.
        if not all(found) or len(fields) != 1 or any(len(rule) == 2 for rule in rules):
            return []
        if len(found) > 1 and len(rules) == len(found) and all("values" in r for r in rules):
            values = (value for rule in rules for value in rule["values"])
            return [rules[0] | {"values": list(dict.fromkeys(values))}]
        return rules if len(found) == 1 else []

    def _compared(self, operator: type, subject: exp.Expr, other: exp.Expr) -> Keys:
        subject, other = subject.unnest(), other.unnest()
        if operator in _BOUNDS:
            return self._bounded(subject, {_BOUNDS[operator]: other})
        if operator is exp.NEQ:
            is_filled = constant(other) == ""
            return (
                {"check": "length", "field": self._field(subject), "min": "1"} if is_filled else {}
            )
        if isinstance(subject, exp.Mod) and constant(other) == "0":
            step = constant(subject.expression)
            return {"check": "range", "field": self._field(subject.this), "multiple_of": step}
        if self._field(subject) is None:
            return self._bounded(subject, {"min": other, "max": other})
        return self._one_of(subject, _listed(other.this) if isinstance(other, exp.Any) else [other])

    def _one_of(self, subject: exp.Expr, values: list[exp.Expr]) -> Keys:
        listed = list(dict.fromkeys(map(constant, values))) or None
        return {"check": "enum", "field": self._field(subject), "values": listed} if listed else {}

    def _bounded(self, subject: exp.Expr, bounds: dict[str, exp.Expr]) -> Keys:
        subject, check = subject.unnest(), "range"
        if isinstance(subject, exp.Func) and not isinstance(subject, exp.Cast):
            called = subject.sql("duckdb").partition("(")[0].lower()
            arguments = list(subject.iter_expressions())
            # MySQL's length() counts bytes, and array_length(x, 1) is NULL for an empty array.
            counts_bytes = self.dialect == "mysql" and subject.args.get("binary")
            if called not in _MEASURES or len(arguments) != 1 or counts_bytes:
                return {}
            subject, check = arguments[0], _MEASURES[called]
        ends = {key: constant(bound) for key, bound in bounds.items()}
        return {"check": check, "field": self._field(subject), **ends}

    def _field(self, node: exp.Expr) -> str | None:
        """The name of the column that the node reads, ignoring a cast that changes no value."""
        node = node.unnest()
        if not isinstance(node, exp.Cast):
            return node.name if isinstance(node, exp.Column) else None
        name = self._field(node.this)
        family = self.types.get((name or "").lower(), ANY).family
        keeps_text = family is Family.TEXT and node.to.is_type("text", "varchar")
        keeps_number = family in NUMERIC and node.to.is_type("decimal", "double")
        keeps_whole = family is Family.WHOLE and node.to.is_type("int", "bigint")
        is_kept = keeps_text or keeps_number or keeps_whole
        return name if is_kept and not node.to.expressions else None


def _merge(rule: Keys, rules: list[Keys]) -> None:
    """Adds a rule to `rules`, merging `x > 0` and `x < 9` into one rule."""
    for earlier in rules:
        shared = earlier.keys() & rule.keys()
        if shared == {"check", "field"} and all(earlier[key] == rule[key] for key in shared):
            earlier.update(rule)
            return
    rules.append(rule)
