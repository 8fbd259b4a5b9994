"""Follows changed columns through one query. Where SQL is ambiguous, it errs towards "used"."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, find_all_in_scope, traverse_scope

Origins = frozenset[str]
"""The changed columns that a value is computed from."""
NONE: Origins = frozenset()
_ROWS = (exp.Query, exp.Table)
_READ_ELSEWHERE = ("expressions", "from_", "joins", "laterals", "with_", "order")


class UnreadableError(Exception):
    """The statement is no query, or has a part for which sqlglot finds no scope."""


def _joined(origins: Iterable[Origins]) -> Origins:
    return NONE.union(*origins)


class Output(NamedTuple):
    name: str
    origins: Origins


@dataclass(frozen=True)
class Flow:
    """The columns of a relation or a query, each with the changed columns that it depends on."""

    fields: Sequence[Output] = ()
    is_whole: bool = False
    """Whether `fields` has every column in order, and not only some."""
    rows: Origins = NONE
    """The changed columns that decide which rows there are, as in a `where` or a join."""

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
        """The same flow, assuming that any changed column in it affects every column."""
        return replace(self, rows=self.everything)

    def renamed(self, names: Sequence[str]) -> Flow:
        """Gives the columns new names by position, as the alias `t (a, b)` does."""
        if not names or not self.is_whole:
            return self.blurred() if names else self
        first = [Output(n, f.origins) for n, f in zip(names, self.fields, strict=False)]
        return replace(self, fields=[*first, *self.fields[len(names) :]])


@dataclass
class _Scope:
    """The tables and aliases that a name in one query can refer to."""

    outer: _Scope | None = None
    sources: list[tuple[str, Flow]] = field(default_factory=list)
    aliases: dict[str, Origins] = field(default_factory=dict)

    def flows(self, alias: str = "") -> list[Flow]:
        return [flow for name, flow in self.sources if alias in ("", name)]

    def everything(self, alias: str = "") -> Origins:
        return _joined(flow.everything for flow in self.flows(alias))

    def look_up(self, parts: Sequence[str]) -> Origins:
        """`parts` is a dotted name, such as ["amount"] or ["orders", "address", "city"]."""
        name = parts[0]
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
        """Gives the flow of a table by its name, or None unless it is a parent of the model."""
        self._scopes: dict[int, Scope] = {}
        self._common_tables: dict[int, Flow] = {}
        self.used: Origins = NONE
        """The changed columns that the SQL names anywhere. It needs even those that it discards."""

    def trace(self, query: exp.Expr) -> Flow:
        query = query.transform(_plain)
        self._scopes = {id(scope.expression): scope for scope in traverse_scope(query)}
        return self._query(query, _Scope())

    def _query(self, node: exp.Expr, outer: _Scope) -> Flow:
        scope = _Scope(outer)
        for table in getattr(node, "ctes", ()):
            self._common_tables[id(table)] = self._common_table(table, outer)
        if isinstance(node, exp.Select):
            flow = self._select(node, scope)
        elif isinstance(node, exp.SetOperation):
            flow = self._combined(node, scope)
        elif isinstance(node, exp.Subquery | exp.Paren) and not node.args.get("joins"):
            flow = self._query(node.this, scope)
        elif isinstance(node, exp.Table | exp.Values):
            flow = Flow(rows=self._add_sources(node, scope) | scope.everything())
        else:
            raise UnreadableError
        if order := node.args.get("order"):
            scope.aliases |= flow.by_name
            keys = self._keys(order, flow, scope)
            picks_rows = any(node.args.get(key) for key in ("limit", "offset", "distinct"))
            flow = replace(flow, rows=flow.rows | keys) if picks_rows else flow
        return flow

    def _common_table(self, table: exp.CTE, outer: _Scope) -> Flow:
        # dbt inlines an ephemeral parent as a CTE, and that parent has been traced already.
        if table.alias.startswith("__dbt__cte__") and (flow := self._relation([table.alias])):
            return flow
        flow = self._query(table.this, outer)
        names = (other.name for other in table.this.find_all(exp.Table) if not other.db)
        is_recursive = isinstance(table.this, exp.SetOperation) and table.alias in names
        return (flow.blurred() if is_recursive else flow).renamed(table.alias_column_names)

    def _combined(self, node: exp.SetOperation, scope: _Scope) -> Flow:
        left, right = self._query(node.this, scope), self._query(node.expression, scope)
        rows = left.rows | right.rows
        if node.args.get("by_name"):
            flow = Flow([*left.fields, *right.fields], False, rows)
        elif left.is_whole and right.is_whole:
            pairs = zip(left.fields, right.fields, strict=False)
            flow = Flow([Output(a.name, a.origins | b.origins) for a, b in pairs], True, rows)
        else:
            flow = replace(left, rows=rows | right.everything)
        keeps_all = isinstance(node, exp.Union) and not node.args.get("distinct")
        return flow if keeps_all else flow.blurred()

    def _select(self, node: exp.Select, scope: _Scope) -> Flow:
        rows = self._add_sources(node, scope)
        fields: list[Output] = []
        is_whole = True
        for item in node.expressions:
            star = item.this if isinstance(item, exp.Column) else item
            if isinstance(star, exp.Star) and (flows := scope.flows(item.text("table"))):
                fields += self._expanded(star, flows, scope)
                is_whole &= len(flows) == 1 and flows[0].is_whole
                continue
            origins = self._value(item, scope)
            fields.append(Output(item.output_name.lower(), origins))
            scope.aliases[fields[-1].name] = origins
            # `*`, `columns(...)` and `unnest` can give columns or rows that the SQL does not name.
            if item.is_star or not item.output_name or item.find(exp.Columns, exp.Explode):
                rows |= origins
                is_whole &= not (item.is_star or item.find(exp.Columns))
        flow = Flow(fields, is_whole)
        rows |= self._clauses(node, flow, scope)
        return replace(flow, rows=rows.union(*(source.rows for source in scope.flows())))

    def _clauses(self, node: exp.Select, flow: Flow, scope: _Scope) -> Origins:
        """The changed columns that `where`, `group by`, `distinct` and similar clauses use."""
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

    def _expanded(self, star: exp.Star, flows: Sequence[Flow], scope: _Scope) -> Iterator[Output]:
        dropped = {column.name for column in star.args.get("except_") or ()}
        replaced = {a.alias: self._value(a, scope) for a in star.args.get("replace") or ()}
        renamed = {a.this.name: a.alias for a in star.args.get("rename") or ()}
        for name, origins in (found for flow in flows for found in flow.fields):
            if name in dropped or name in renamed or name in replaced:
                self.used |= origins
            if name not in dropped:
                yield Output(renamed.get(name, name), replaced.pop(name, origins))
        yield from map(Output._make, replaced.items())

    def _add_sources(self, query: exp.Expr, scope: _Scope) -> Origins:
        """Adds the query's tables to the scope, and gives the changed columns in their joins."""
        if (parsed := self._scopes.get(id(query))) is None:
            raise UnreadableError
        sources = {*map(id, [*parsed.tables, *parsed.derived_tables, *parsed.udtfs])}
        for node in parsed.walk():
            if id(node) not in sources and not isinstance(node, exp.Table | exp.Values):
                continue
            if isinstance(node, exp.Subquery | exp.Lateral) and isinstance(node.this, _ROWS):
                flow = self._query(node.this, scope)
            elif isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
                flow = self._table(node, parsed, scope)
            else:
                flow = Flow(rows=_joined(self._value(n, scope) for n in node.iter_expressions()))
            flow = flow.blurred() if node.args.get("pivots") or node.args.get("order") else flow
            scope.sources.append((node.alias_or_name, flow.renamed(node.alias_column_names)))
        found = NONE
        for join in find_all_in_scope(query, exp.Join):
            if join.method == "NATURAL":
                found |= self._noted(scope.everything())
            for name in join.args.get("using") or ():
                found |= self._noted(scope.look_up([name.name]))
            conditions = [join.args.get(key) for key in ("on", "match_condition")]
            conditions += [join.this, *join.expressions] if join.kind == "ARRAY" else []
            found |= _joined(self._value(part, scope) for part in conditions if part)
        return found

    def _table(self, table: exp.Table, parsed: Scope, scope: _Scope) -> Flow:
        parts = [part.name for part in table.parts]
        if len(parts) == 1 and isinstance(common := parsed.cte_sources.get(table.name), Scope):
            # A recursive CTE has no flow yet where it refers to itself.
            return self._common_tables.get(id(common.expression.find_ancestor(exp.CTE)), Flow())
        # BigQuery and Redshift read an array as a table: `from orders, orders.items`.
        array = scope.look_up(parts) if len(parts) > 1 else NONE
        return self._relation(parts) or Flow(rows=self._noted(array))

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
                is_row = not isinstance(node.this, exp.Identifier)
                whole = scope.everything(node.table) if is_row else NONE
                found |= self._noted(whole | scope.look_up([part.name for part in node.parts]))
            elif isinstance(node, exp.Lambda):
                # sqlglot parses the JSON operator in `f(payload -> 'a')` as a lambda.
                found |= self._noted(_joined(scope.look_up([n.name]) for n in node.expressions))
            elif isinstance(node, exp.Var) or isinstance(node.parent, exp.Dot):
                # sqlglot may parse the column `year` as a unit, and `amount` in `amount.abs()` as a
                # schema.
                found |= self._noted(scope.look_up([node.name.lower()]))
            if _reaches_any_column(node):
                found |= self._noted(scope.everything())
        return found


def _plain(node: exp.Expr) -> exp.Expr:
    """sqlglot matches names by case, and finds no scope in DuckDB's `pivot t on ...`."""
    if isinstance(node, exp.Identifier):
        node.set("this", node.name.lower())
    if isinstance(node, exp.Pivot) and node.this:
        # A pivot may group its rows by any column, so treat it as `select distinct *`.
        query = exp.Select(with_=node.args.get("with_")).select("*").from_(node.this)
        return query.distinct().transform(_plain)
    return node


def _reaches_any_column(node: exp.Expr) -> bool:
    if isinstance(node, exp.Star):
        return not isinstance(node.parent, exp.Count)
    return isinstance(
        node, exp.Columns | exp.PositionalColumn | exp.Parameter | exp.DynamicIdentifier
    )
