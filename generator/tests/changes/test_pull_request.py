"""The gate in a real git repository: its base, its output, and the commands around it."""

import re
from xml.etree import ElementTree

import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from accord.markup import markdown, one_line
from repositories import AMOUNT, ORDERS, git
from workspace import REPOSITORY, Workspace

C = "contracts/orders.yml"
TOTAL = AMOUNT.replace("amount", "total")
MODELS = {"revenue": "select sum(amount) as total from @orders", "faxes": "select fax from @orders"}


def test_a_rename_from_first_try_to_last_step(repo):
    repo.edit(
        (C, "version: 1, ", ""), (C, "owner:", "changes: {deprecation_notice: 14 days}\nowner:")
    )
    bare = repo.commit().edit((C, AMOUNT, TOTAL)).diff(code=1).output
    assert "contracts/orders.yml:8:5: breaking [column-renamed] column: amount -> total" in bare
    going = AMOUNT.replace("}", ", deprecated: {sunset: 2030-02-01, replaced_by: total}}")
    repo.edit((C, TOTAL, going + TOTAL), (C, "1.0.0", "1.1.0")).diff(code=0)
    repo.commit().edit((C, going, ""), (C, "1.1.0", "2.0.0"))
    repo.edit(("contracts/new/o.yml", repo.text(C)), (C, None))
    early = repo.diff(today="2030-01-31", code=1).output
    assert "contracts/orders.yml:8:5: blocker [notice-not-given]" in early
    assert "The gate passes." in repo.diff(today="2030-02-02", code=0).output


def test_each_of_many_renamed_columns_finds_its_successor(workspace):
    for side, name in (("old", "amount_{}"), ("new", "net_amount_{}")):
        numbers = range(300) if side == "old" else reversed(range(300))
        columns = [{"name": name.format(number), "type": "int"} for number in numbers]
        workspace.write({f"{side}.yml": yaml.safe_dump({"version": 2 if side == "new" else 1, "schema": columns})})  # fmt: skip
    (change,) = workspace.json("diff", "old.yml", "new.yml")["contracts"]
    assert [finding["id"] for finding in change["findings"]] == ["column-renamed"] * 300


def test_later_work_on_the_base_branch_is_not_blamed_on_this_one(repo):
    git(repo.commit().root, "branch", "work")
    git(repo.edit((C, AMOUNT, AMOUNT + TOTAL)).commit().root, "checkout", "work")
    assert repo.diff(code=0).output == "No contract has changed.\n"


def test_the_base_is_read_through_a_link_to_a_folder(repo):
    (repo.top / "team").mkdir()
    (repo.root / C).rename(repo.top / "team/orders.yml")
    (repo.root / "contracts/team").symlink_to("../../team")
    repo.commit().edit(("contracts/team/orders.yml", AMOUNT, ""))
    assert "[column-removed]" in repo.diff(code=1).output


def test_a_broken_base_does_not_block_its_repair(repo):
    output = repo.edit((C, "schema: [")).commit().edit((C, ORDERS)).diff(code=0).output
    assert "contracts/orders.yml:2:1: warning: The old version has an error" in output


def test_git_trouble_comes_with_the_command_that_mends_it(repo, tmp_path):
    assert (
        "git fetch origin trunk:" in repo.commit().accord("diff", "--base", "trunk", code=2).output
    )
    git(repo.root, "checkout", "-b", "work")
    repo.commit()
    git(tmp_path, "clone", "--depth", "1", "--no-single-branch", f"file://{repo.top}", "clone")
    clone = Workspace(tmp_path / "clone/dbt")
    assert "git fetch --unshallow" in clone.accord("diff", "--base", "origin/main", code=2).output


def test_the_comment_is_the_one_in_the_manual(repo):
    repo.compiled(MODELS, {"board_pack": "revenue"}).commit()
    repo.edit(
        (C, AMOUNT, TOTAL),
        (C, "fax, type: string}", "fax, type: string}\n  - {name: note, type: date}"),
    )
    comment = repo.diff("--format", "markdown", code=1).stdout
    assert f"```markdown\n{comment}```" in (REPOSITORY / "docs/guides/ci.md").read_text(), comment


def test_contract_text_is_escaped_in_each_format(repo):
    hostile = '"<img> | [a](b) @all 100%\\n::error::\\e"'
    repo.commit().edit((C, AMOUNT, ""), (C, "type: string", f"type: string, default: {hostile}"))
    outputs = {
        name: repo.diff("--format", name, code=1).stdout
        for name in ("text", "markdown", "github", "junit")
    }
    assert not any("\x1b" in output or "\n::error::" in output for output in outputs.values())
    assert "`<img>` `|` `[a](b`) `@all` 100%" in outputs["markdown"]
    assert (
        "::error file=contracts/orders.yml,line=7,col=5,title=column-removed::" in outputs["github"]
    )
    assert "100%25" in outputs["github"]
    suite = ElementTree.fromstring(outputs["junit"])[0]
    assert (suite.get("tests"), suite.get("failures")) == ("3", "3")


PIECES = [
    *"`\\*_[]()<>!&#@$~|:;.-/ \n",
    "``",
    "a",
    "www.a.io",
    "http://a.io",
    "&amp;",
    "GH-1",
    "<!--",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_only_text_and_code_in_markdown(text):
    (paragraph,) = MarkdownIt().enable("strikethrough").parseInline(f"A {markdown(text)} z")
    assert {token.type for token in paragraph.children} <= {"text", "code_inline"}
    plain = "".join(token.content for token in paragraph.children if token.type == "text")
    assert not re.search(r"[@#$<&`\\]|www\.|://|GH-\d|:\w", plain)
    shown = "".join(token.content for token in paragraph.children)
    assert re.sub("[` ]", "", shown) == re.sub("[` ]", "", f"A{one_line(text)}z")


def test_codeowners_cover_all_that_decides_a_contract(repo):
    repo.write(
        {
            "contracts/a b.yml": "owner: a@example.com\nschema_ref: ../schemas/a.avsc\nchanges: {approval_required_from: [Data Team, b@example.com]}",
            "schemas/a.avsc": '{"type": "record", "name": "a", "fields": [{"name": "a", "type": "int"}]}',
            "contracts/bi/e.yml": "expects: orders\nowner: bi\nschema: [{name: id}]",
            "accord.yml": "changes: {approval_required_from: [governance]}\nteams: {bi: [ada, bo], governance: [eve, '@corp/gov']}",
        }
    )
    assert repo.accord("codeowners", "--org", "acme").stdout.splitlines() == [
        "/dbt/contracts/a\\ b.yml a@example.com @acme/Data-Team b@example.com",
        "/dbt/schemas/a.avsc a@example.com @acme/Data-Team b@example.com",
        "/dbt/contracts/orders.yml @acme/sales @corp/gov",
        "/dbt/contracts/bi/e.yml @ada @bo",
        "/dbt/accord.yml @corp/gov",
    ]


def test_the_pre_commit_hook_fails_until_git_has_what_was_generated(repo):
    hooks = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    _, *arguments = hooks[1]["entry"].split()
    repo.commit().accord(*arguments, code=1)
    assert "models/orders.yml:1:1: warning: git lacks" in repo.accord(*arguments, code=1).output
    git(repo.root, "add", ".")
    repo.accord(*arguments)


def test_lint_watches_sunsets_and_pins(workspace):
    rest = "name: c\nschema: [{name: a}]\nconsumers: [{team: bi, version: 1}]\n"
    workspace.write(
        {
            "c/1.yml": rest + "version: 1\nstatus: deprecated\nsunset: 2030-03-01",
            "c/2.yml": rest + "version: 2",
        }
    )
    assert workspace.json("lint", "c", "--today", "2030-01-01")["warnings"] == []
    (warning,) = workspace.json("lint", "c", "--today", "2030-02-15")["warnings"]
    assert (
        warning["message"]
        == "The sunset of c 1.0.0 is on 2030-03-01. Still pinned to it: bi. Once nobody reads it, remove it on or after that day. Or set a later `sunset`."
    )
    (error,) = workspace.write({"c/1.yml": None}).errors("lint", "c")
    assert error.startswith("c/2.yml:3:13: bi is pinned to version 1")
