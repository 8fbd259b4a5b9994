"""Follows changed columns through one query. Where SQL is ambiguous, it errs towards "used"."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from sqlglot import exp

Origins = frozenset[str]
"""The changed columns that something rests on."""
NONE: Origins = frozenset()
_READ_ELSEWHERE = ("expressions", "from_", "joins", "laterals", "with_", "order")


class UnreadableError(Exception):
    """The statement is no query."""


def _joined(origins: Iterable[Origins]) -> Origins:
    return NONE.union(*origins)


class Field(NamedTuple):
    name: str
    origins: Origins


@dataclass(frozen=True)
class Flow:
    """What a relation or a query gives, as far as the change is concerned."""

    fields: Sequence[Field] = ()
    is_whole: bool = False
    """Whether `fields` has every column in order, and not only some."""
    rows: Origins = NONE
    """What decides which rows there are, and so touches every column."""

    @cached_property
    def by_name(self) -> dict[str, Origins]:
        found: dict[str, Origins] = {}
        for name, origins in self.fields:
            found[name] = found.get(name, NONE) | origins
        return found

    @cached_property
    def everything(self) -> Origins:
        return self.rows.union(*self.by_name.values())

    def blurred(self) -> Flow:
        return replace(self, rows=self.everything)

    def renamed(self, names: Sequence[str]) -> Flow:
        """By position, as in `t (a, b)`."""
        if not names or not self.is_whole:
            return self.blurred() if names else self
        first = [Field(n.lower(), f.origins) for n, f in zip(names, self.fields, strict=False)]
        return replace(self, fields=[*first, *self.fields[len(names) :]])


@dataclass
class _Scope:
    tables: Mapping[str, Flow]
    """Common table expressions."""
    outer: _Scope | None = None
    sources: list[tuple[str, Flow]] = field(default_factory=list)
    aliases: dict[str, Origins] = field(default_factory=dict)

    def flows(self, alias: str = "") -> list[Flow]:
        return [flow for name, flow in self.sources if alias in ("", name)]

    def everything(self, alias: str = "") -> Origins:
        return _joined(flow.everything for flow in self.flows(alias))

    def look_up(self, parts: Sequence[str]) -> Origins:
        """`parts` is a column, perhaps after its table and before its struct's fields."""
        found, name = NONE, parts[0]
        for index, part in enumerate(parts[:-1]):
            if flows := self.flows(part):
                return _joined(flow.by_name.get(parts[index + 1], NONE) for flow in flows)
        known = [flow.by_name[name] for flow in self.flows() if name in flow.by_name]
        found = _joined(known) | self.aliases.get(name, NONE)
        if known:
            return found
        # A table's bare name stands for its whole row.
        found |= self.everything(name)
        return found | (self.outer.look_up(parts) if self.outer else NONE)


class Tracer:
    def __init__(self, relation: Callable[[Sequence[str]], Flow | None]) -> None:
        self._relation = relation
        """What a table's name leads to, if it is one of the model's parents."""
        self.used: Origins = NONE
        """What the SQL names, even where nothing comes of it. Without that, it would not run."""

    def trace(self, query: exp.Expr) -> Flow:
        return self._query(query, _Scope({}))

    def _query(self, node: exp.Expr, outer: _Scope) -> Flow:
        scope = _Scope(self._common_tables(node, outer), outer)
        if isinstance(node, exp.Select):
            flow = self._select(node, scope)
        elif isinstance(node, exp.SetOperation):
            flow = self._combined(node, scope)
        elif isinstance(node, exp.Subquery | exp.Paren):
            flow = self._query(node.this, scope)
        elif isinstance(node, exp.Table | exp.Values | exp.Pivot):
            flow = Flow(rows=self._add_source(node, scope) | scope.everything())
        else:
            raise UnreadableError
        if order := node.args.get("order"):
            scope.aliases |= flow.by_name
            keys = self._keys(order, flow, scope)
            picks_rows = any(node.args.get(key) for key in ("limit", "offset", "distinct"))
            flow = replace(flow, rows=flow.rows | keys) if picks_rows else flow
        return flow

    def _common_tables(self, node: exp.Expr, outer: _Scope) -> Mapping[str, Flow]:
        listed = node.args.get("with_")
        if not listed:
            return outer.tables
        tables = dict(outer.tables)
        for table in listed.expressions:
            name = table.alias.lower()
            # dbt pastes an ephemeral parent in, and that has been followed already.
            flow = self._relation([name]) if name.startswith("__dbt__cte__") else None
            if flow is None:
                flow = self._query(table.this, _Scope(dict(tables), outer))
                inside = table.this.find_all(exp.Table)
                is_recursive = isinstance(table.this, exp.SetOperation) and any(
                    other.name.lower() == name and not other.db for other in inside
                )
                flow = (flow.blurred() if is_recursive else flow).renamed(table.alias_column_names)
            tables[name] = flow
        return tables

    def _combined(self, node: exp.SetOperation, scope: _Scope) -> Flow:
        left, right = self._query(node.this, scope), self._query(node.expression, scope)
        rows = left.rows | right.rows
        if node.args.get("by_name"):
            flow = Flow([*left.fields, *right.fields], False, rows)
        elif left.is_whole and right.is_whole:
            pairs = zip(left.fields, right.fields, strict=False)
            flow = Flow([Field(a.name, a.origins | b.origins) for a, b in pairs], True, rows)
        else:
            flow = replace(left, rows=rows | right.everything)
        keeps_all = isinstance(node, exp.Union) and not node.args.get("distinct")
        return flow if keeps_all else flow.blurred()

    def _select(self, node: exp.Select, scope: _Scope) -> Flow:
        start = [node.args["from_"].this] if node.args.get("from_") else []
        sources = [*start, *(node.args.get("joins") or ()), *(node.args.get("laterals") or ())]
        rows = _joined([self._add_source(source, scope) for source in sources])
        fields: list[Field] = []
        is_whole = True
        for item in node.expressions:
            star = item.this if isinstance(item, exp.Column) else item
            if isinstance(star, exp.Star) and (flows := scope.flows(item.text("table").lower())):
                fields += self._expanded(star, flows, scope)
                is_whole &= len(flows) == 1 and flows[0].is_whole
                continue
            origins = self._value(item, scope)
            fields.append(Field(item.output_name.lower(), origins))
            scope.aliases[fields[-1].name] = origins
            # These give several columns, or several rows, under names that can't be known.
            if item.is_star or not item.output_name or item.find(exp.Columns, exp.Explode):
                rows |= origins
                is_whole &= not (item.is_star or item.find(exp.Columns))
        flow = Flow(fields, is_whole)
        rows |= self._clauses(node, flow, scope)
        return replace(flow, rows=rows.union(*(source.rows for source in scope.flows())))

    def _clauses(self, node: exp.Select, flow: Flow, scope: _Scope) -> Origins:
        """What filters, groups or thins out the rows."""
        found = NONE
        for key, clause in node.args.items():
            if key == "group" and clause and (clause.args.get("all") or not flow.is_whole):
                keys = (item for item in node.expressions if not item.find(exp.AggFunc))
                grouped = clause.args.get("all") or clause.find(exp.Literal)
                found |= _joined(self._value(item, scope) for item in keys if grouped)
            if key == "distinct" and clause and not clause.args.get("on"):
                found |= flow.everything
            elif key == "match" and clause:
                found |= scope.everything()
            elif key not in _READ_ELSEWHERE:
                parts = clause if isinstance(clause, list) else [clause]
                for part in (part for part in parts if isinstance(part, exp.Expr)):
                    is_keyed = key in ("group", "distinct")
                    found |= self._keys(part, flow, scope) if is_keyed else self._value(part, scope)
        return found

    def _keys(self, clause: exp.Expr, flow: Flow, scope: _Scope) -> Origins:
        """A number in `group by` or `order by` stands for the column at that place."""
        found = self._value(clause, scope)
        if any(word.name.lower() == "all" for word in clause.find_all(exp.Var, exp.Column)):
            found |= flow.everything
        for number in (n.to_py() for n in clause.find_all(exp.Literal) if n.is_int):
            places = flow.fields[int(number) - 1 : int(number)] if flow.is_whole else flow.fields
            found |= _joined(place.origins for place in places)
        return found

    def _expanded(self, star: exp.Star, flows: Sequence[Flow], scope: _Scope) -> Iterator[Field]:
        dropped = {column.name.lower() for column in star.args.get("except_") or ()}
        replaced = {a.alias.lower(): self._value(a, scope) for a in star.args.get("replace") or ()}
        renamed = {a.this.name.lower(): a.alias.lower() for a in star.args.get("rename") or ()}
        for name, origins in (found for flow in flows for found in flow.fields):
            if name in dropped or name in renamed or name in replaced:
                self.used |= origins
            if name not in dropped:
                yield Field(renamed.get(name, name), replaced.pop(name, origins))
        yield from map(Field._make, replaced.items())

    def _add_source(self, node: exp.Expr, scope: _Scope) -> Origins:
        """Gives what decides how its rows are joined."""
        if isinstance(node, exp.Join):
            found = self._add_source(node.this, scope)
            if node.method == "NATURAL":
                found |= self._noted(scope.everything())
            for name in node.args.get("using") or ():
                found |= self._noted(scope.look_up([name.name.lower()]))
            conditions = (node.args.get(key) for key in ("on", "match_condition"))
            return found.union(*(self._value(part, scope) for part in conditions if part))
        found, inner = NONE, node.this
        if isinstance(node, exp.Pivot) or (isinstance(node, exp.Subquery) and _is_joins(inner)):
            found = self._add_source(inner, scope)
            flow = Flow(rows=scope.everything() if node.alias or node.key == "pivot" else NONE)
        elif isinstance(node, exp.Subquery | exp.Lateral) and isinstance(inner, exp.Query):
            flow = self._query(inner, scope)
        elif isinstance(node, exp.Table) and isinstance(inner, exp.Identifier):
            flow = self._table([part.name.lower() for part in node.parts], scope)
        else:
            flow = Flow(rows=_joined(self._value(part, scope) for part in node.iter_expressions()))
        flow = flow.blurred() if node.args.get("pivots") else flow
        scope.sources.append((node.alias_or_name.lower(), flow.renamed(node.alias_column_names)))
        return found.union(
            *(self._add_source(join, scope) for join in node.args.get("joins") or ())
        )

    def _table(self, parts: Sequence[str], scope: _Scope) -> Flow:
        if len(parts) == 1 and parts[0] in scope.tables:
            return scope.tables[parts[0]]
        # BigQuery and Redshift read an array as a table: `from orders, orders.items`.
        is_array = len(parts) > 1 and not self._relation(parts)
        return self._relation(parts) or Flow(
            rows=self._noted(scope.look_up(parts)) if is_array else NONE
        )

    def _noted(self, origins: Origins) -> Origins:
        self.used |= origins
        return origins

    def _value(self, expression: exp.Expr, scope: _Scope) -> Origins:
        found = NONE
        for node in expression.walk(prune=lambda node: isinstance(node, exp.Query | exp.Column)):
            if isinstance(node, exp.Query):
                flow = self._query(node, scope)
                found |= flow.rows if isinstance(node.parent, exp.Exists) else flow.everything
            elif isinstance(node, exp.Column):
                parts = [part.name.lower() for part in node.parts]
                whole = (
                    scope.everything(node.table.lower())
                    if not isinstance(node.this, exp.Identifier)
                    else NONE
                )
                found |= self._noted(whole | scope.look_up(parts))
            elif isinstance(node, exp.Lambda):
                # The JSON operator in `f(payload -> 'a')` is parsed as one.
                found |= self._noted(
                    _joined(scope.look_up([n.name.lower()]) for n in node.expressions)
                )
            elif isinstance(node, exp.Var) or isinstance(node.parent, exp.Dot):
                # `year` may be taken for a unit, and `amount` in `amount.abs()` for a schema.
                found |= self._noted(scope.look_up([node.name.lower()]))
            if _reaches_any_column(node):
                found |= self._noted(scope.everything())
        return found


def _is_joins(node: exp.Expr) -> bool:
    """Whether brackets hold tables and no query, as in `from (a join b on ...)`."""
    return isinstance(node, exp.Table) or (
        isinstance(node, exp.Subquery) and bool(node.args.get("joins"))
    )


def _reaches_any_column(node: exp.Expr) -> bool:
    if isinstance(node, exp.Star):
        return not isinstance(node.parent, exp.Count)
    return isinstance(
        node, exp.Columns | exp.PositionalColumn | exp.Parameter | exp.DynamicIdentifier
    )
