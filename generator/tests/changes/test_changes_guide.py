"""Follows docs/guides/changes.md: each example starts from the page's files, committed on main."""

import re
import shlex
import subprocess

import pytest

from workspace import REPOSITORY

PAGE = (REPOSITORY / "docs/guides/changes.md").read_text()
START, *EXAMPLES = (part for part in PAGE.split("\n## ") if "```" in part)


def blocks(text):
    return re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL)


def edit(repo, block):
    header, *lines = block.splitlines(keepends=True)
    name = header.split()[1]
    old, new = ("".join(line[1:] for line in lines if line[0] in (" ", sign)) for sign in "-+")
    assert repo.text(name).count(old) == 1, block
    repo.edit((name, old, new))


def run(repo, line, shown):
    program, *arguments = shlex.split(line, comments=True)
    if program != "accord":
        subprocess.run([program, *arguments], cwd=repo.root, check=True)
        return
    is_blocked = line.endswith("# exits 1")
    output = repo.accord(*arguments, code=int(is_blocked)).output
    assert [text for text in shown if text not in output] == [], output
    if arguments[0] != "diff":
        return
    found = repo.json(*arguments, code=None)["contracts"]
    blockers = {f["id"] for c in found for f in c["findings"] if f["verdict"] == "blocker"}
    assert [blocker for blocker in blockers if f"[{blocker}]" not in shown] == [], output
    if not is_blocked:  # The pull request is merged, so CI's other steps must pass too.
        repo.accord("lint", "--today", arguments[arguments.index("--today") + 1])
        repo.accord("generate", "--check")
        repo.commit()


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.splitlines()[0])
def test_each_step_does_what_the_page_says(repo, example):
    repo.write({block.split()[1]: block for _, block in blocks(START)})
    repo.write({"models/stg_orders.sql": "select 1 as order_id, 'none' as fax, 20 as amount"})
    repo.accord("generate")
    repo.commit()
    assert "$ accord diff" in example
    for language, block in blocks(example):
        if language == "diff":
            edit(repo, block)
        else:
            for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                line, *shown = step.splitlines()
                run(repo, line, shown)
