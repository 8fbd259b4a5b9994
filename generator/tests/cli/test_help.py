"""Each command's help explains its options, and ends with examples that the command takes."""

import shlex

import click
import pytest

from accord.cli import accord
from accord.cli.examples import EXAMPLES
from workspace import inside

COMMANDS = accord.list_commands(None)


def examples_in(workspace, *command):
    ending = workspace.accord(*command, "--help").output.rpartition("\nExample")[2]
    lines = ending.splitlines()[1:]
    assert lines and all(line.startswith("  # ") for line in lines[::2]), ending
    return [shlex.split(line) for line in lines[1::2]]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_ends_with_examples_that_parse(workspace, name):
    for program, command, *arguments in examples_in(workspace, name):
        assert (program, command) == ("accord", name)
        with inside(workspace.root):
            accord.get_command(None, name).make_context(name, arguments)


def test_the_overview_and_each_step_of_registry_have_an_example(workspace):
    assert set(EXAMPLES) == {"accord", *COMMANDS}
    assert [words[1] for words in examples_in(workspace)] == ["import", "generate", "status"]
    for step in ("check", "push", "pull"):
        assert step in [words[2] for words in examples_in(workspace, "registry", step)]


def test_every_option_is_explained_in_a_sentence():
    unexplained = [
        f"{name} {option.opts[0]}"
        for name in COMMANDS
        for option in accord.get_command(None, name).params
        if isinstance(option, click.Option)
        and (len((option.help or "").split()) < 3 or option.help.startswith(("As in", "Default")))
    ]
    assert unexplained == []
