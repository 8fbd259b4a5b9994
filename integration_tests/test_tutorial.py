"""Follows docs/tutorial.md: writes its files, makes its edits and runs its commands."""

import re
import shlex
import subprocess

import pytest

from workspace import REPOSITORY

pytestmark = pytest.mark.engines("duckdb")
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (REPOSITORY / "docs/tutorial.md").read_text(), re.DOTALL)


def edit(project, block):
    header, *lines = block.splitlines()
    name = header.removeprefix("--- ")
    old, new = ("\n".join(line[1:] for line in lines if line[0] == sign) for sign in "-+")
    assert project.text(name).count(old) == 1, block
    project.write({name: project.text(name).replace(old, new)})


def run(project, line):
    program, *arguments = shlex.split(line, comments=True)
    code = int(line.endswith("# exits 1"))
    if program == "git":
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=project.root, text=True)
    if arguments == [
        "deps"
    ]:  # The harness has linked the package, and the README's test installs it.
        return ""
    return getattr(project, program)(*arguments, code=code).output


def take_steps(project, blocks):
    """Writes, edits or runs each block, and gives the number of commands that it ran."""
    commands = 0
    for language, block in blocks:
        if language == "diff":
            edit(project, block)
        elif language == "console":
            for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                line, *shown = step.splitlines()
                output = run(project, line)
                assert [text for text in shown if text not in output] == [], output
                commands += 1
        else:
            project.write({block.split()[1]: block})
    return commands


@pytest.mark.long
def test_each_step_does_what_the_page_says(project):
    assert take_steps(project, BLOCKS) > 20
    assert "# Refunds are kept elsewhere." in project.text("contracts/orders.yml")
