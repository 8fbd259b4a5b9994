"""SQL files as producers keep them: dumps, and tables that later statements change."""

import random
import sqlite3
from contextlib import closing

import pytest

PG_DUMP = r"""
\restrict abc
SET client_encoding = 'UTF8';
SELECT pg_catalog.set_config('search_path', '', false);
CREATE TYPE public.state AS ENUM ('new', 'paid');
ALTER TYPE public.state OWNER TO shop;
CREATE FUNCTION public.f() RETURNS void AS $_$ begin; drop table public.orders; end $_$;
CREATE TABLE public.buyers (id integer NOT NULL);
CREATE TABLE public.orders (
    id bigint NOT NULL,
    status public.state DEFAULT 'new'::public.state NOT NULL,
    past public.state[],
    qty integer DEFAULT '-1'::integer
);
ALTER TABLE public.orders OWNER TO shop;
ALTER TABLE public.orders_id_seq OWNER TO shop;
ALTER TABLE public.orders ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (START WITH 1);
COPY public.buyers (id) FROM stdin;
it's
\.
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
CREATE INDEX by_qty ON ONLY public.orders USING btree (qty);
COMMENT ON COLUMN public.orders.qty IS 'How many; or
\ none.';
GRANT ALL ON TABLE public.orders TO reader;
"""
MYSQLDUMP = """
/*!40101 SET NAMES utf8mb4 */;
DROP TABLE IF EXISTS `orders`;
CREATE TABLE `orders` (
  `id` int(10) unsigned NOT NULL AUTO_INCREMENT,
  `status` enum('new','it''s') CHARACTER SET utf8mb4 DEFAULT 'new' COMMENT 'Where it is.',
  `paid` tinyint(1) NOT NULL DEFAULT '0',
  `weight` float unsigned DEFAULT NULL,
  `note` mediumtext,
  PRIMARY KEY (`id`) USING BTREE,
  UNIQUE KEY `one_note` (`note`(10)),
  KEY `by_status` (`status`),
  CONSTRAINT `known` CHECK ((`note` in (_utf8mb4'a',_utf8mb4'b'))),
  CONSTRAINT `off` CHECK ((`weight` < 5)) /*!80016 NOT ENFORCED */
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
DELIMITER ;;
CREATE PROCEDURE `wipe`() BEGIN select 1; DROP TABLE orders; END ;;
DELIMITER ;
"""
A, B = {"name": "a", "type": "integer"}, {"name": "b", "type": "string"}
TABLE = "create table t (a int, b text);\n"


def contract_of(workspace, sql, part="", name="t"):
    files = {"s.sql": sql.encode(), "c.yml": f"name: {name}\nschema_ref: s.sql{part}"}
    return workspace.write(files).json("export", "c.yml", "--to", "accord")


def error_of(workspace, sql, part="", name="t"):
    files = {"s.sql": sql.encode(), "c.yml": f"name: {name}\nschema_ref: s.sql{part}"}
    (error,) = workspace.write(files).errors("lint", "c.yml")
    return error


def rules_of(contract):
    return [" ".join(f"{v}" if k in ("check", "field", "sql") else f"{k}={v}" for k, v in rule.items()) if rule["check"] != "external" else "external" for rule in contract.get("quality", [])]  # fmt: skip


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_dump_of_postgresql(workspace, line_end):
    contract = contract_of(workspace, PG_DUMP.replace("\n", line_end), "#orders")
    state = {"type": "string", "enum": ["new", "paid"]}
    assert contract["schema"] == [
        {"name": "id", "type": "bigint", "primary_key": True},
        {"name": "status", **state, "default": "new", "nullable": False},
        {"name": "past", "type": "array", "items": state},
        {"name": "qty", "type": "integer", "default": -1, "description": "How many; or\n\\ none."},
    ]
    assert rules_of(contract) == []


@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_a_dump_of_mysql(workspace, line_end):
    contract = contract_of(workspace, f"-- A dump{MYSQLDUMP}".replace("\n", line_end))
    assert contract["schema"] == [
        {"name": "id", "type": "bigint", "primary_key": True, "min": 0, "max": 2**32 - 1},
        {"name": "status", "type": "string", "enum": ["new", "it's"], "default": "new", "description": "Where it is."},
        {"name": "paid", "type": "boolean", "nullable": False, "default": False},
        {"name": "weight", "type": "float", "min": 0},
        {"name": "note", "type": "string"},
    ]  # fmt: skip
    assert [(rule["check"], rule.get("name")) for rule in contract["quality"]] == [
        ("unique", "one_note"),
        ("enum", "known"),
        ("external", None),
    ]


def test_a_schema_of_sqlite(workspace):
    sql = """
        CREATE TABLE IF NOT EXISTS "t" ([id] integer PRIMARY KEY AUTOINCREMENT, loose,
          `n` unsigned big int NOT NULL ON CONFLICT IGNORE, paid boolean);
        CREATE TABLE sqlite_sequence(name,seq);
        CREATE TRIGGER x AFTER INSERT ON t BEGIN DELETE FROM t; END;
    """
    assert contract_of(workspace, sql, name="other")["schema"] == [
        {"name": "id", "type": "bigint", "primary_key": True},
        {"name": "loose"},
        {"name": "n", "physical_type": "unsigned big int", "nullable": False},
        {"name": "paid", "type": "boolean"},
    ]


def test_which_table_is_read(workspace):
    sql = "create table Order_Lines (a int); create table t (b int); create table audit.t (c int);"
    for part, name, column in [("", "order_line", "a"), ("#audit.t", "x", "c"), ("#public.T", "x", "b")]:  # fmt: skip
        assert contract_of(workspace, sql, part, name)["schema"][0]["name"] == column
    assert error_of(workspace, sql, name="x").endswith("Order_Lines, public.t, audit.t.")
    assert error_of(workspace, sql, "#t").endswith("#TABLE. Use one of: public.t, audit.t.")
    assert error_of(workspace, sql, "#order_lnes").endswith("Did you mean `Order_Lines`?")
    assert "3 contracts" in workspace.accord("lint", "s.sql").output
    assert (
        workspace.write({"s.sql": TABLE}).json("export", "s.sql", "--to", "accord")["name"] == "s"
    )


@pytest.mark.parametrize(
    ("sql", "columns", "rules"),
    [
        ("alter table t drop a, add column if not exists b int, add a int not null", [B, A | {"nullable": False}], []),
        ("alter table t alter a set not null, alter a set default 1; alter table t alter a drop not null, alter a drop default", [A, B], []),
        ("alter table t alter column b set data type int using b::int", [A, B | {"type": "integer"}], []),
        ("alter table t add primary key (a); alter table t drop constraint t_pkey", [A | {"nullable": False}, B], []),
        ("alter table t add check (a > 0) not valid; alter table t rename a to c", [A | {"name": "c"}, B], ["range c exclusive_min=0"]),
        ("alter table t add check (a > 0), add check (a < 9); alter table t drop constraint t_a_check1", [A, B], ["range a exclusive_min=0"]),
        ("alter table t add unique (a, b), add check (a > length(b)); alter table t drop column b", [A], []),
        ("alter table t add constraint x unique (a); alter table t rename constraint x to y; alter table t drop constraint y", [A, B], []),
        ("create unique index i on t (a desc, b)", [A, B], ["unique name=i fields=['a', 'b']"]),
        ("create unique index i on t (a); alter index i rename to j; drop index if exists j", [A, B], []),
        ("create unique index on t (a) where b = 'x'; create unique index on t (lower(b))", [A, B], ["external", "external"]),
        ("alter table t add type int; alter table t alter type set not null, drop type cascade", [A, B], []),
        ("create table u (b text); drop table t; alter table u rename to t", [B], []),
        ("create table u (like t); alter table u frobnicate; drop table if exists audit.t", [A, B], []),
        ("do $$ begin alter table t drop a; exception when others then null; end $$", [B], []),
        ("create type e as enum ('x'); alter table t alter b type e, alter b set default 'x'; alter type e add value 'w' before 'x'; alter type e rename value 'x' to 'y'", [A, B | {"enum": ["w", "y"], "default": "y"}], []),
        ("create type e as enum ('x'); alter table t alter b type e; drop type e cascade", [A], []),
        ("alter table t modify b text not null first, change a c int", [B | {"nullable": False}, A | {"name": "c"}], []),
    ],
)  # fmt: skip
def test_statements_are_applied_in_order(workspace, sql, columns, rules):
    contract = contract_of(workspace, TABLE + sql)
    assert (contract["schema"], rules_of(contract)) == (columns, rules)


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("alter table t inherit u", "can't apply `inherit u`"),
        ("alter table t alter a drop null", "can't apply"),
        ("alter table t add c int d int", "can't apply"),
        ("alter table t drop constraint x", "no constraint `x`"),
        ("alter table t drop c", "no column `c`"),
        ("alter table t add a text", "already has a column `a`"),
        ("alter table shop.t drop a", "Name its schema"),
        ("create table t (c int)", "already created on line 1"),
        ("drop table t; create table t (c int, like u)", "Write the columns out"),
        ("drop table t; create table t (c int) inherits (u)", "Write all of its columns out"),
        ("drop table t; create table t as select 1", "Write all of its columns out"),
        ("do $$ begin if x() then alter table t drop a; end if; end $$", "can't apply"),
        ("do $$ begin execute format('alter table %I drop a', 't'); end $$", "can't apply"),
        ("create type e as enum ('x'); alter table t add c e; alter type e drop value 'x'", "can't apply"),
        ("\\i more.sql", "can't apply"),
        ("create index i on t (a) alter table t drop a", "semicolon"),
        ("altr table t drop a", "Invalid SQL"),
        ("[31malter table t drop a", "Invalid SQL"),
        ("comment on table t is 'x", "not closed"),
    ],
)  # fmt: skip
def test_what_could_change_the_table_is_never_passed_over(workspace, sql, said):
    error = error_of(workspace, TABLE + sql)
    assert error.startswith("s.sql:2:") and said in error


@pytest.mark.parametrize(
    ("condition", "rules"),
    [
        ("a between -1 and 5", ["range a min=-1 max=5"]),
        ("(((a)::integer % 5) = 0)", ["range a multiple_of=5"]),
        ("0 < a", ["range a exclusive_min=0"]),
        ("((a)::numeric >= ('-5'::integer)::numeric)", ["range a min=-5"]),
        ("(b)::text = ANY ((ARRAY['x'::character varying, 'y'::character varying])::text[])", ["enum b values=['x', 'y']"]),
        ("b = 'x' or b is null or b = 'y'", ["enum b values=['x', 'y']"]),
        ("char_length((b)::text) <= 3 and b <> ''", ["length b min=1 max=3"]),
        ("a is null or (a > 0 and a < 9)", ["range a exclusive_min=0 exclusive_max=9"]),
        ("a is not null and b in ('x') and a <> 3", ["not_null a", "enum b values=['x']", "expression a <> 3"]),
    ],
)  # fmt: skip
def test_common_spellings_of_a_check(workspace, condition, rules):
    assert (
        rules_of(contract_of(workspace, f"{TABLE}alter table t add check ({condition})")) == rules
    )


@pytest.mark.parametrize(
    "condition",
    [
        *("b is null or a > 0", "a is null or a is not null", "a not between 1 and 5"),
        *("a between symmetric 5 and 1", "b::int > 0", "a::text in ('1')", "a > 0.5::int"),
        *("b::varchar(1) = 'x'", "a in (1, null)", "b >= 'x'", "b <> 'NaN'", "b ~* 'x'"),
        *("array_length(c, 1) >= 1", "a = 1 or a > 5"),
    ],
)
def test_what_only_looks_like_a_plain_rule_stays_an_expression(workspace, condition):
    contract = contract_of(
        workspace, f"create table t (a int, b text, c int[], check ({condition}))"
    )
    assert [rule["check"] for rule in contract["quality"]] == ["expression"]


def random_condition(chance, depth=0):
    if depth < 2 and chance.random() < 0.7:
        parts = (f"({random_condition(chance, depth + 1)})" for _ in range(2))
        return chance.choice([" and ", " and ", " or "]).join(parts)
    x, sign = chance.choice("aab"), chance.choice(["<", "<=", ">", ">=", "=", "<>"])
    m, n = sorted(chance.sample(range(-2, 3), 2))
    forms = [f"{x} {sign} {m}", f"{n} {sign} {x}", f"{x} between {m} and {n}", f"{x} in ({m}, {n})"]
    return chance.choice([*forms, f"{x} is null", f"{x} is not null", f"not {forms[0]}"])


def as_sql(rule):
    signs = {"min": ">=", "max": "<=", "exclusive_min": ">", "exclusive_max": "<"}
    x = rule.get("field")
    if rule["check"] == "range":
        return " and ".join(f"{x} {sign} {rule[key]}" for key, sign in signs.items() if key in rule)
    if rule["check"] == "enum":
        return f"{x} in ({', '.join(map(str, rule['values']))})"
    return rule["sql"] if rule["check"] == "expression" else f"{x} is not null"


def test_the_rules_of_a_check_take_the_rows_that_it_takes(workspace):
    chance, values = random.Random(1), [None, *range(-3, 4)]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("create table t (a, b)")
        database.executemany(
            "insert into t values (?, ?)", [(a, b) for a in values for b in values]
        )
        for _ in range(150):
            condition = random_condition(chance)
            contract = contract_of(workspace, f"create table t (a int, b int, check ({condition}))")
            rules = " and ".join(f"({as_sql(rule)})" for rule in contract["quality"])
            differing = f"select * from t where coalesce({condition}, 1) <> coalesce({rules}, 1)"
            assert database.execute(differing).fetchall() == [], (condition, rules)


@pytest.mark.parametrize("sql", [PG_DUMP, MYSQLDUMP], ids=["postgres", "mysql"])
def test_a_damaged_dump_gives_contracts_or_an_error(workspace, sql):
    chance, words = random.Random(2), sql.split(" ")
    for _ in range(60):
        damaged = list(words)
        damaged[chance.randrange(len(words))] = chance.choice(["", "(", ")", ",", ";", "'", "null"])
        workspace.write({"s.sql": " ".join(damaged).encode()})
        assert workspace.accord("lint", "s.sql", code=None).exit_code in (0, 2)
