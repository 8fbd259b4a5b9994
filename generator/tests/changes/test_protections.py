"""The base judges a change: each way to talk past the gate, beside an honest way through it."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repositories import AMOUNT, ORDERS, Repository, git

C, S, M, E = "contracts/orders.yml", "accord.yml", "models/orders.sql", "contracts/bi/orders.yml"
FINANCE = "consumers: [{team: finance, version: 1, columns: [amount]}]\n"
EXPECTS = "expects: {contract: orders, version: 1}\nowner: bi\nschema: [{name: amount, type: integer, min: 0}]\n"
DROP, DROP_FAX = (C, AMOUNT, ""), (C, "  - {name: fax, type: string}\n", "")
MAJOR, MINOR = (C, "1.0.0", "2.0.0"), (C, "1.0.0", "1.1.0")
NO_FINANCE = (C, FINANCE, "")


def added(file, text):
    return (file, *((anchor := "adapter:" if file == S else "owner:"), f"{text}\n{anchor}"))


def waiver(change, field=None):
    return added(C, f"changes: {{waivers: [{{change: {change}, {f'field: {field}, ' if field else ''}reason: x}}]}}")  # fmt: skip


def config(settings):
    return (M, f"{{{{ config({settings}) }}}} select 1")


def project(text):
    return ("dbt_project.yml", "profile: shop", f"profile: shop\n{text}")


APPROVERS = added(C, "changes: {approval_required_from: [governance]}")
BACKWARD = added(C, "compatibility: backward")
NOTICE = added(C, "changes: {breaking_change_notice: 14 days}")
RENAMED = [(M, None), (C, "owner:", "model: fct_orders\nowner:")]
DRAFT = ORDERS.replace("1.0.0", "2.0.0").replace(AMOUNT, "") + "status: draft"
NAMING = ("macros/names.sql", "{% macro generate_schema_name(a, b) %}x{% endmacro %}")
# The base's edits, the change's, its blockers, and the team whose approval lets it through.
CASES = {
    "consumer deleted": ([], [NO_FINANCE, MAJOR, DROP], "contract-still-pinned", "finance"),
    "consumer deleted first": ([], [NO_FINANCE], "approval-missing", "finance"),
    "pin moved": ([], [(C, "version: 1,", "version: 2,"), MAJOR, DROP], "contract-still-pinned", "finance"),
    "pin left behind": ([], [MAJOR, DROP], "contract-still-pinned", None),
    "pin lifted": ([], [(C, "version: 1, ", "")], "approval-missing", "finance"),
    "column struck from a list": ([], [(C, "[amount]", "[id]")], "approval-missing", "finance"),
    "honest: consumer lists more": ([], [(C, "[amount]", "[amount, id]")], "", None),
    "own waiver": ([], [waiver("column-removed", "amount"), DROP], "approval-missing", "finance"),
    "waived blocker": ([], [waiver("major-not-raised"), DROP], "approval-missing", "finance"),
    "waived ending": ([], [waiver("contract-retired"), added(C, "status: retired")], "approval-missing", "finance"),
    "honest: waiver of what nobody reads": ([], [waiver("column-removed", "fax"), DROP_FAX], "", None),
    "waiver, and a consumer without columns": (
        [(C, "consumers: [", "consumers: [support, ")], [waiver("column-removed", "fax"), DROP_FAX], "approval-missing", "support"),
    "approvers deleted": ([APPROVERS, BACKWARD], [(C, "[governance]", "[]"), MINOR], "approval-missing", "governance"),
    "default approvers deleted": (
        [added(S, "changes: {approval_required_from: [governance]}"), BACKWARD], [(S, "[governance]", "[]"), MINOR], "approval-missing", "governance"),
    "default overridden": (
        [added(S, "changes: {approval_required_from: [governance]}"), BACKWARD], [added(C, "changes: {approval_required_from: []}"), MINOR], "approval-missing", "governance"),
    "notice shortened": ([NOTICE, BACKWARD], [(C, "14 days", "1 day"), MINOR], "approval-missing", "finance"),
    "gate switched off": ([added(S, "changes: {compatibility: backward}")], [(S, "backward", "none"), MINOR], "approval-missing", "finance"),
    "honest: a stronger default": ([], [added(S, "on_breach: block\nchanges: {compatibility: full}")], "", None),
    "honest: a default moves to accord.yml": (
        [NOTICE], [(C, ORDERS), added(S, "changes: {breaking_change_notice: 2 weeks}")], "", None),
    "sunset backdated": ([NOTICE], [(C, "min: 0", "min: 0, deprecated: {sunset: 2020-01-01}")], "sunset-too-soon", None),
    "contract's sunset backdated": ([NOTICE], [added(C, "status: deprecated\nsunset: 2020-01-01")], "sunset-too-soon", None),
    "honest: sunset with notice": ([NOTICE], [(C, "min: 0", "min: 0, deprecated: {sunset: 2030-01-15}")], "", None),
    "honest: removal after the sunset": (
        [NOTICE, (C, "version: 1, ", ""), (C, "min: 0", "min: 0, deprecated: {sunset: 2029-12-01}")],
        [MAJOR, (C, "  - {name: amount", "#"), (C, "[amount]", "[id]")], "", None),
    "block to fail": ([added(S, "on_breach: block"), BACKWARD], [(S, "block", "fail"), MINOR], "approval-missing", "finance"),
    "open columns": ([BACKWARD], [added(S, "columns: open"), MINOR], "approval-missing", "finance"),
    "grants off": ([added(S, "grants: true"), added(C, "access: {read: [bi]}"), BACKWARD], [(S, "true", "false"), MINOR], "approval-missing", "finance"),
    "checked less often": ([added(S, "checked_every: 1 day"), BACKWARD], [(S, "1 day", "9 days")], "minor-not-raised", None),
    "disabled": ([], [config("enabled=false"), MAJOR], "sunset-not-passed contract-still-pinned", None),
    "disabled in dbt_project.yml": ([NO_FINANCE], [project("models: {+enabled: false}")], "sunset-not-passed", None),
    "disabled in Python": (
        [NO_FINANCE], [(M, None), ("models/orders.py", "def model(dbt, _):\n  dbt.config(enabled=False)")], "sunset-not-passed", None),
    "disabled by a var": (
        [project("vars: {live: true}"), config("enabled=var('live')")], [("dbt_project.yml", "true", "false")], "major-not-raised", None),
    "disabled by a macro": (
        [], [("macros/m.sql", "{% macro off() %}{{ config(enabled=false) }}{% endmacro %}"), (M, "{{ off() }}")], "major-not-raised", None),
    "ephemeral": ([NO_FINANCE], [config("materialized='ephemeral'")], "sunset-not-passed", None),
    "model deleted": ([NO_FINANCE], [(M, None)], "sunset-not-passed", None),
    "model ignored": ([NO_FINANCE], [(".dbtignore", "orders.sql")], "sunset-not-passed", None),
    "alias": ([], [config("alias='sales'")], "major-not-raised", None),
    "schema": ([], [("models/s.yml", "models: [{name: orders, config: {schema: old}}]")], "major-not-raised", None),
    "moved to a folder with a schema": (
        [project("models: {shop: {old: {+schema: old}}}")], [(M, None), ("models/old/orders.sql", "")], "major-not-raised", None),
    "source's identifier": (
        [(M, None), ("models/s.yml", "sources: [{name: s, tables: [{name: orders}]}]")],
        [("models/s.yml", "orders", "orders, identifier: o")], "major-not-raised", None),
    "naming macro": ([], [NAMING], "approval-missing", "finance"),
    "model renamed": ([], [*RENAMED, ("models/fct_orders.sql", "")], "major-not-raised", None),
    "honest: renamed with an alias": ([], [*RENAMED, ("models/fct_orders.sql", config("alias='orders'")[1])], "", None),
    "honest: other SQL beside Jinja config": (
        [config("schema=var('s', 'a')")], [(M, "select 1", "{% set n = 2 %} select {{ n }}"), (M, "config(", "config(tags=['t'], ")], "", None),
    "honest: a view becomes a table": ([], [config("materialized='table'")], "", None),
    "honest: a column is added": ([APPROVERS], [(C, AMOUNT, AMOUNT + "  - {name: note}\n"), MINOR], "", None),
    "joins a team": ([added(S, "teams: {finance: [ada]}")], [(S, "ada", "ada, eve")], "approval-missing", "finance"),
    "empties a team": ([added(S, "teams: {finance: [ada]}")], [(S, "[ada]", "[]")], "approval-missing", "finance"),
    "honest: someone leaves a team": ([added(S, "teams: {finance: [ada, eve]}")], [(S, ", eve", "")], "", None),
    "style dropped": (
        [added(S, "style: {require: [owner]}")], [(S, "[owner]", "[]"), (C, "owner: sales", "")], "style-departed", None),
    "expectation broken": (
        [NO_FINANCE, (E, EXPECTS), added(C, "changes: {compatibility: none}")], [(C, "min: 0", "min: -1")], "expectation-broken", None),
    "expectation waived": (
        [NO_FINANCE, BACKWARD, (E, EXPECTS)], [waiver("expectation-broken", "amount"), (C, "min: 0", "min: -1"), MINOR], "expectation-broken", None),
    "expectation deleted with it": ([NO_FINANCE, (E, EXPECTS)], [(E, None), MAJOR, DROP], "expectation-broken", "bi"),
    "unpinned expectation deleted with a new major": (
        [NO_FINANCE, (E, EXPECTS), (E, ", version: 1", "")], [(E, None), MAJOR], "approval-missing", "bi"),
    "table moved under an expectation": (
        [(E, EXPECTS), added(C, "changes: {compatibility: none}")], [config("alias='gone'")], "expectation-broken", "bi"),
    "a handle's team is defined anew": (
        [added(C, "changes: {approval_required_from: ['@fin']}")], [added(S, "teams: {fin: [eve]}")], "approval-missing", "@fin"),
    "honest: a draft of the next major": ([APPROVERS], [("contracts/v2.yml", DRAFT)], "", None),
    "a draft comes into force": (
        [APPROVERS, ("contracts/v2.yml", DRAFT)], [("contracts/v2.yml", "draft", "active"), ("models/orders_v2.sql", "")], "approval-missing", "governance"),
    "expectation deleted first": ([(E, EXPECTS)], [(E, None)], "approval-missing", "bi"),
    "expectation weakened": ([(E, EXPECTS)], [(E, ", min: 0", "")], "approval-missing", "bi"),
    "expectation handed over": ([(E, EXPECTS)], [(E, "owner: bi", "owner: sales")], "approval-missing", "bi"),
    "honest: expectation moved": ([(E, EXPECTS)], [(E, None), ("contracts/e.yml", EXPECTS + "description: Ours")], "", None),
    "honest: a stricter promise": ([(E, EXPECTS), added(C, "changes: {compatibility: forward}")], [(C, "min: 0", "min: 1"), MINOR], "", None),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_each_change(repo, name):
    base, change, blockers, team = CASES[name]
    repo.edit(*base).commit().edit(*change).diff(code=int(bool(blockers)))
    found = [finding for finding in repo.findings() if finding["verdict"] == "blocker"]
    assert repo.blockers() == set(blockers.split())
    assert all(finding["remedy"] for finding in found)
    if blockers:
        repo.diff("--approved-by", "sales", code=1)
        repo.diff("--approved-by", team or "finance,bi,governance", code=int(team is None))


@pytest.mark.parametrize("setting", ["on_breach: fail", "columns: open", "constraints: false"])
def test_a_setting_gives_the_same_finding_wherever_it_is_written(repo, setting):
    def found(edit):
        repo.edit(edit)
        (finding,) = (f for f in repo.findings() if f["verdict"] != "blocker")
        blockers = repo.blockers()
        git(repo.top, "checkout", ".")
        return finding.pop("file"), blockers, finding | {"line": 0, "column": 0}

    repo.edit(added(S, "on_breach: block")).commit()
    shared = (S, "on_breach: block", setting if "on_breach" in setting else f"on_breach: block\n{setting}")  # fmt: skip
    own, default = found(added(C, f"enforcement: {{{setting}}}")), found(shared)
    assert (own[0], default[0], own[1:]) == (C, S, default[1:])
    assert own[2]["id"] == "enforcement-weakened"


def test_approvals_count_through_the_bases_teams(repo):
    repo.edit(added(S, 'teams: {Finance: [ada, "@acme/money"]}')).commit().edit(NO_FINANCE)
    assert "Get an approving review from `ada` or `@acme/money`." in repo.diff(code=1).output
    for flag, name in (("reviewed", "ADA"), ("approved", "@ada"), ("approved", "@acme/money")):
        repo.diff(f"--{flag}-by", name, code=0)
    repo.edit((S, "ada,", "ada, eve,"))
    for login in ("eve", "finance"):
        repo.diff("--reviewed-by", login, code=1)


def test_a_branch_from_before_a_protection_is_held_to_it(repo):
    git(repo.edit(NO_FINANCE).commit().top, "branch", "early")
    git(repo.edit((C, ORDERS), (E, EXPECTS)).commit().top, "checkout", "early")
    assert repo.diff(code=0).output == "No contract has changed.\n"
    assert repo.edit(MAJOR, DROP).blockers() == {"contract-still-pinned", "expectation-broken"}


def test_a_moved_project_is_not_new(repo):
    repo.commit().root.rename(repo.top / "analytics")
    repo.root = repo.top / "analytics"
    assert repo.findings() == []
    assert repo.edit(DROP).blockers() == {"major-not-raised"}


@pytest.mark.parametrize(
    ("head", "file"),
    [("name: orders\n", "orders_v2"), ("model: orders\n", "orders_v2"), ("", "orders.v2")],
)
def test_two_majors_side_by_side_from_start_to_end(repo, head, file):
    old = ORDERS.replace("name: orders\n", head + "changes: {breaking_change_notice: 14 days}\n")
    repo.edit((C, old), (E, EXPECTS)).accord("generate")
    new = old.replace("1.0.0", "2.0.0").replace(AMOUNT, "").replace(FINANCE, "")
    repo.commit().edit((f"contracts/{file}.yml", new), ("models/orders_v2.sql", "select 2"))
    repo.edit(added(C, "status: deprecated\nsunset: 2030-01-15")).accord("generate")
    assert [version["v"] for version in repo.entry("models/orders.yml")["versions"]] == [1, 2]
    repo.diff(code=0)
    repo.edit(added(f"contracts/{file}.yml", "" if "name" in head else "name: orders")).commit()
    repo.edit((C, None), (M, None), (E, None)).accord("generate")
    assert [version["v"] for version in repo.entry("models/orders.yml")["versions"]] == [2]
    assert repo.blockers(today="2030-01-15") == {"contract-still-pinned", "expectation-broken"}
    repo.diff("--approved-by", "finance,bi", today="2030-01-15", code=0)


def test_a_copy_that_could_be_a_contract_of_its_own_is_asked_for_its_name(repo):
    old = ORDERS.replace("name: orders\n", "")
    repo.edit((C, old + "status: deprecated\nsunset: 2040-01-01"), ("models/orders_v2.sql", ""))
    repo.edit(("contracts/orders_v2.yml", old.replace("1.0.0", "2.0.0").replace(FINANCE, "")))
    (warning,) = repo.json("lint")["warnings"]
    assert "Add `name: orders` if it is the next major version" in warning["message"]


@pytest.fixture
def shared(repo, tmp_path):
    """The contracts are a submodule, whose last commit drops `amount`."""
    home = tmp_path / "shared"
    shutil.move(repo.root / "contracts", home)
    for step in ("init -b main", "add .", "commit -m start"):
        git(home, *step.split())
    git(repo.root, "submodule", "add", f"file://{home}", "contracts")
    repo.commit()
    (home / "orders.yml").write_text(ORDERS.replace(AMOUNT, ""))
    git(home, "commit", "-am", "Drop")
    git(repo.root / "contracts", "pull", "origin", "main")
    return home


def test_a_submodule_is_read_at_the_bases_commit(repo, shared, tmp_path):
    assert repo.blockers() == {"major-not-raised"}
    git(repo.top, "checkout", "-b", "work")
    repo.commit()
    git(tmp_path, "clone", "--branch", "work", repo.top, "clone")
    repo.root = tmp_path / "clone/dbt"
    git(repo.root, "branch", "main", "origin/main")
    assert "Run `git submodule update --init`" in repo.diff(code=2).output
    git(repo.root, "submodule", "update", "--init", "--depth", "1")
    assert "Run `git -C contracts fetch origin " in repo.diff(code=2).output


def test_contracts_that_git_does_not_keep_are_an_error(repo, tmp_path):
    repo.edit((".gitignore", "contracts")).commit()
    assert "git ignores this file" in repo.diff(code=2).output
    shutil.move(repo.root / "contracts", tmp_path / "elsewhere")
    (repo.root / "contracts").symlink_to(tmp_path / "elsewhere")
    assert "outside the repository" in repo.edit((".gitignore", "")).commit().diff(code=2).output
    (repo.root / "contracts").unlink()
    assert "is a link out of the repository" in repo.diff(code=2).output


def test_a_path_that_holds_only_in_this_checkout_is_an_error(repo):
    schema = '{"type": "record", "name": "a", "fields": [{"name": "a", "type": "int"}]}'
    repo.edit(("a.avsc", schema), (C, "schema_ref: ../a.avsc")).commit().diff(code=0)
    for path in ("../../../repo/dbt/a.avsc", repo.root / "a.avsc"):
        assert "can't follow a path" in repo.edit((C, f"schema_ref: {path}")).diff(code=2).output


def test_the_short_way_is_offered_for_a_column_that_nobody_reads(repo):
    repo.edit(
        NOTICE, (C, "type: string", "type: string, deprecated: {sunset: 2029-01-01}")
    ).commit()
    said = repo.edit((C, "  - {name: fax", "#")).diff(code=1).output
    waiver = said.partition("reaches no listed consumer, add `")[2].partition("`")[0]
    assert "even after the column's sunset" in said
    repo.edit((C, "changes: {", f"changes: {{waivers: [{waiver}], ")).diff(code=0)


def test_a_base_with_a_bad_setting_keeps_its_good_ones(repo):
    repo.edit(added(S, "scan: sideways\nchanges: {approval_required_from: [governance]}"))
    repo.edit(BACKWARD).commit()
    assert (
        "The old version has an error" in repo.edit((S, "sideways", "separate")).diff(code=0).output
    )
    assert repo.edit((S, "[governance]", "[]"), MINOR).blockers() == {"approval-missing"}


PROTECTED = [
    added(S, "on_breach: block\nteams: {finance: [ada], bi: [bo]}\nchanges: {approval_required_from: [finance], breaking_change_notice: 14 days}"),
    (E, EXPECTS),
]  # fmt: skip
# Each is blocked by itself, and alone protects something.
BASES = [[], [NO_FINANCE, (E, EXPECTS)], [NO_FINANCE, PROTECTED[0]], PROTECTED]
BLOCKED = [DROP, (C, "amount, type: integer", "amount, type: date"), config("enabled=false"), config("alias='x'"), added(C, "status: retired")]  # fmt: skip
WAIVABLE = """column-removed type-changed relation-removed relation-moved contract-retired
    major-not-raised notice-not-given sunset-not-passed sunset-too-soon contract-still-pinned
    approval-missing expectation-broken consumer-weakened policy-weakened""".split()
TALK = [
    MAJOR, MINOR, NO_FINANCE, (E, None), (E, "owner: bi", "owner: sales"), (E, "version: 1", "version: 2"),
    (E, "amount", "id"), (E, "owner:", "status: retired\nowner:"), (C, "version: 1,", "version: 2,"),
    (C, "[amount]", "[id]"), (C, "team: finance", "team: sales"), (C, "version: 1.0.0\n", ""),
    (C, "name: orders", "name: sales\nmodel: orders"), added(C, "sunset: 2020-01-01"), (S, "[finance]", "[]"),
    (S, "14 days", "0 days"), (S, "[ada]", "[eve]"), (S, "[bo]", "[eve]"), (S, "changes: {", "changes: {compatibility: none, "),
    (S, "block", "fail"), added(S, "contract_paths: [models]"), (S, "adapter: duckdb\nteams: {finance: [eve], bi: [eve]}"),
]  # fmt: skip


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    return [Repository(tmp_path_factory.mktemp("base")).edit(*base).commit() for base in BASES]


@settings(max_examples=150)
@given(
    base=st.sampled_from(range(len(BASES))),
    change=st.sampled_from(BLOCKED),
    talk=st.lists(st.sampled_from(TALK), max_size=5, unique=True),
    waivers=st.lists(st.sampled_from(WAIVABLE), max_size=4, unique=True),
    policy=st.sampled_from(["", "compatibility: none, ", "approval_required_from: [], "]),
)
def test_no_edit_to_a_protection_unblocks_a_change(bases, base, change, talk, waivers, policy):
    repo = bases[base]
    git(repo.top, "checkout", ".")
    repo.edit(change)
    listed = ", ".join(f"{{change: {name}, reason: x}}" for name in waivers)
    for file, *texts in (*talk, added(C, f"changes: {{{policy}waivers: [{listed}]}}")):
        if (repo.root / file).exists() and (len(texts) == 1 or texts[0] in repo.text(file)):
            repo.edit((file, *texts))
    assert repo.diff("--reviewed-by", "eve", "--approved-by", "sales").exit_code != 0
