"""The gate and CODEOWNERS, when contracts share definitions."""

import shutil

import pytest

S = "contracts/shared.yml"
SHARED = """definitions:
  money: {type: integer, min: 0}
  guarded: {changes: {compatibility: full, approval_required_from: [board]}, consumers: [finance]}
"""
USER = "version: 1.0.0\nuse: guarded\nowner: {}\nschema: [{{name: amount, use: money}}]\n"
WEAKER = (S, "min: 0", "min: -5")


@pytest.fixture
def shop(repo):
    files = {S: SHARED, "contracts/plain.yml": "owner: it\nschema: {id: integer}"}
    files |= {
        "contracts/orders.yml": USER.format("sales"),
        "contracts/fees.yml": USER.format("tax"),
    }
    models = {f"models/{name}.sql": "select 1" for name in ("fees", "plain")}
    return repo.write(files | models).commit()


def blocked(answer):
    found = {c["name"]: {f["id"] for f in c["findings"]} for c in answer["contracts"]}
    assert all("major-not-raised" in ids for ids in found.values())
    return sorted(found)


def test_each_contract_that_a_definition_changes_is_judged(shop):
    assert blocked(shop.edit(WEAKER).judged(code=1)) == ["fees", "orders"]
    places = {(f["file"], f["line"]) for f in shop.findings() if f["verdict"] == "breaking"}
    assert places == {(S, 2)}


def test_moving_values_into_or_between_definitions_changes_nothing(shop):
    moved = SHARED.replace("money", "cash") + "  money: {use: cash}\n  key: {type: integer}\n"
    shop.edit((S, None), ("contracts/more/all.yml", moved))
    assert shop.edit(("contracts/plain.yml", "integer", "{use: key}")).judged()["contracts"] == []


@pytest.mark.parametrize(
    "dodge",
    [
        (S, "[board]", "[sales]"),
        (S, "full", "none"),
        (S, ", consumers: [finance]", ""),
        ("contracts/orders.yml", "use: guarded", "consumers: [finance]"),
    ],
)
def test_a_definition_is_no_way_round_an_approval(shop, dodge):
    shop.edit(dodge, *((f"contracts/{name}.yml", "1.0.0", "2.0.0") for name in ("orders", "fees")))
    assert "approval-missing" in shop.blockers("--approved-by", "sales,tax")
    assert "approval-missing" not in shop.blockers("--approved-by", "board,finance")


def test_a_consumers_file_is_not_weakened_through_a_definition(shop):
    expects = "expects: plain\nowner: bi\nschema: [{name: id, use: key}]"
    shop.edit(
        (S, SHARED + "  key: {type: integer, nullable: false}"), ("contracts/bi.yml", expects)
    )
    shop.edit(("contracts/plain.yml", "integer", "{use: key}")).commit()
    findings = shop.edit((S, ", nullable: false", "")).findings()
    assert any(f["id"] == "approval-missing" and "bi" in f["message"] for f in findings)


def test_a_base_that_defines_a_name_twice_is_still_compared(shop):
    shop.write({"contracts/z.yml": "definitions: {money: {type: integer}}"}).commit()
    shop.edit((S, "  money: {type: integer, min: 0}\n", ""))
    assert blocked(shop.judged(code=1)) == ["fees", "orders"]


def test_definitions_that_git_ignores_are_refused(shop):
    shop.edit(("contracts/local.yml", SHARED), (S, None), (".gitignore", "local.yml"))
    (error,) = shop.errors("diff", "--base", "main")
    assert error.startswith("contracts/local.yml") and "git ignores" in error


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (("../old", "."), ["fees", "orders"]),
        (("../old/contracts", "contracts"), ["fees", "orders"]),
        ((f"../old/{S}", S), ["fees", "orders"]),
        (("../alone/shared.yml", S), ["fees", "orders"]),
        (("copy/shared.yml", S), ["fees", "orders"]),
        (("../old/contracts/fees.yml", "contracts/fees.yml"), ["fees"]),
        (("copy/fees.yml", "contracts/fees.yml"), ["fees"]),
    ],
)
def test_each_of_two_paths_is_resolved_on_its_own_side(shop, paths, names):
    shutil.copytree(shop.root, shop.top / "old")
    shutil.copytree(shop.root / "contracts", shop.root / "copy")
    shop.write({"../alone/shared.yml": SHARED})
    assert shop.json("diff", *paths)["contracts"] == []
    answer = shop.edit(WEAKER).json("diff", *paths, code=1)
    assert blocked(answer) == names and answer["warnings"] == []


def test_an_old_contract_that_was_copied_out_alone_borrows_the_new_ones_definitions(shop):
    shop.write({"../alone/fees.yml": shop.text("contracts/fees.yml")})
    shop.edit(("contracts/fees.yml", "use: money", "use: money, min: -1"))
    assert blocked(shop.json("diff", "../alone/fees.yml", "contracts/fees.yml", code=1)) == ["fees"]


def test_two_files_side_by_side_may_define_the_same_name(shop):
    old = USER.format("x") + SHARED
    shop.write({"../loose/old.yml": old, "../loose/new.yml": old.replace("min: 0", "min: -5")})
    assert blocked(shop.json("diff", "../loose/old.yml", "../loose/new.yml", code=1)) == ["new"]


def test_removing_a_definition_that_is_in_use_is_an_error(shop):
    shop.write({"../alone/shared.yml": SHARED}).edit((S, "money", "cash"))
    for arguments in (("--base", "main"), ("../alone/shared.yml", S)):
        assert ["no definition `money`" in e for e in shop.errors("diff", *arguments)] == [True] * 2


def test_a_definitions_file_belongs_to_the_owners_of_those_that_use_it(shop):
    shop.edit((S, "type: integer", "use: whole"), ("contracts/new.yml", "definitions: {a: {}}"))
    shop.write({"contracts/base.yml": "definitions: {whole: {type: integer}}"})
    owners = shop.json("codeowners")["owners"]
    assert owners[f"/dbt/{S}"] == owners["/dbt/contracts/base.yml"] == ["@tax", "@board", "@sales"]
    assert owners["/dbt/contracts/new.yml"] == owners["/dbt/accord.yml"] == ["@board"]
