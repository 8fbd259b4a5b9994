import re
import subprocess
import sys

from click.testing import CliRunner

from accord.cli import accord
from workspace import REPOSITORY


def test_the_examples_yaml_is_up_to_date(workspace):
    workspace.accord("generate", "--check", "--project-dir", REPOSITORY)


def test_the_project_is_found_from_a_subfolder_or_the_environment(workspace, monkeypatch):
    command = [sys.executable, "-m", "accord", "lint"]
    done = subprocess.run(command, cwd=REPOSITORY / "models", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "Checked 4 contracts: no errors.\n")
    monkeypatch.setenv("DBT_PROJECT_DIR", str(REPOSITORY))
    assert len(workspace.json("lint")["contracts"]) == 4


def test_usage_errors_exit_2(workspace):
    assert "Did you mean `generate`" in workspace.accord("genrate", code=2).output
    assert "No contract is called `x`" in workspace.accord("explain", "x", code=2).output
    assert "does not exist" in workspace.accord("lint", "x.yml", code=2).output
    workspace.write({"dbt_project.yml": None})
    assert "no dbt_project.yml" in workspace.accord("generate", code=2).output


def test_contract_text_cannot_drive_the_terminal(workspace):
    workspace.write({"c.yml": 'schema: [{name: a, type: "\\e[2J"}]'})
    assert "\\x1b[2J" in workspace.accord("lint", "c.yml", code=2).output


def test_help_groups_the_commands_and_a_shell_completes_them(workspace):
    outside = (
        workspace.accord("--help")
        .output.partition("Use them outside dbt:")[2]
        .partition("Examples:")[0]
    )
    assert re.findall(r"(?m)^  (\w+)", outside) == [
        "check",
        "validate",
        "sample",
        "export",
        "registry",
    ]
    typed = {"_ACCORD_COMPLETE": "bash_complete", "COMP_WORDS": "accord export a --to p", "COMP_CWORD": "4"}  # fmt: skip
    completed = CliRunner().invoke(accord, prog_name="accord", env=typed).output
    assert completed.split() == ["plain,protobuf", "plain,pydantic"]
