"""The dbt that the user has. Accord calls it, and never imports it."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from accord.dbt.project.project import DbtProject
from accord.diagnostics import problem

FAILED = "dbt failed:"
"""Starts a problem that quotes dbt or the warehouse."""
_ANSWER = "accord answer: "
_STACK_FRAME = re.compile(r" +\d+: \S+$| +at \S+$")


def executable() -> str | None:
    beside_python = shutil.which("dbt", path=os.path.dirname(sys.executable))
    return beside_python or shutil.which("dbt")


def core_version() -> tuple[int, ...] | None:
    """Read from the installation, because `dbt --version` takes seconds and goes online."""
    found = executable()
    if found is None:
        return None
    prefix = Path(os.path.realpath(found)).parent.parent
    for folder in ("lib*/python*/site-packages", "Lib/site-packages"):
        for info in prefix.glob(f"{folder}/dbt_core-*.dist-info"):
            return tuple(map(int, re.findall(r"\d+", info.name)[:3]))
    return None


def is_v2() -> bool:
    """dbt v2 is one large binary, which answers at once. dbt 1 starts from a small script."""
    found = executable()
    if found is None or os.path.getsize(found) < 10_000_000:
        return False
    offline = os.environ | {"DBT_DISABLE_VERSION_CHECK": "1"}
    said = subprocess.run([found, "--version"], capture_output=True, env=offline).stdout
    return re.match(rb"dbt\S* 2\.", said) is not None


def stream(command: list[str], folder: Path) -> Iterator[str]:
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        yield from (line.rstrip("\n") for line in process.stdout or ())
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)


@dataclass(frozen=True)
class Dbt:
    project: DbtProject
    variables: str | None = None
    folder: Path | None = None
    """For a scratch project: the user's own, where dbt runs. A profile's paths start there."""
    log_folder: Path | None = None
    """Where dbt's log files go, if not where the project says."""

    @property
    def target_folder(self) -> Path:
        return self.project.root / "target" if self.folder else self.project.accords_target_folder

    @property
    def manifest_file(self) -> Path:
        """It describes the project as the last of these commands saw it."""
        return self.target_folder / "manifest.json"

    def lines(self, *arguments: str) -> Iterator[str]:
        """What a command prints, as it comes."""
        dbt, project = executable(), self.project
        if dbt is None:
            raise problem(None, "There is no `dbt` on the PATH. Install dbt with your adapter.")
        options = {
            "--project-dir": project.root,
            "--profiles-dir": project.profiles_dir and os.path.abspath(project.profiles_dir),
            "--target": project.target,
            "--target-path": self.target_folder,
            "--log-path": self.log_folder,
            "--vars": self.variables,
        }
        # dbt v2 always prints, and warns of these flags.
        plainly = [] if is_v2() else ["--no-use-colors", "--print", "--write-json"]
        command = [dbt, "--quiet", "--log-format", "text", *plainly, *arguments]
        command += [str(part) for pair in options.items() if pair[1] for part in pair]
        said: list[str] = []
        try:
            for line in stream(command, self.folder or project.root):
                if line.strip() and _ANSWER not in line and not _STACK_FRAME.match(line):
                    said.append(line)
                yield line
        except subprocess.CalledProcessError as error:
            raise problem(None, _reason(said)) from error

    def operation(self, macro: str, arguments: Mapping[str, Any]) -> Iterator[str]:
        return self.lines(
            "run-operation", macro, "--args", json.dumps(arguments, ensure_ascii=False)
        )

    def answers(self, macro: str, arguments: Mapping[str, Any]) -> Iterator[Any]:
        """What a macro gives to `accord.answer`."""
        for line in self.operation(macro, arguments):
            if line.startswith(_ANSWER):
                yield json.loads(line.removeprefix(_ANSWER))


def _reason(lines: list[str]) -> str:
    output = "\n".join(lines)
    if refusal := re.search(r"(?:^ *|: )accord\.\w+: (.*)", output, re.MULTILINE):
        return refusal[1][0].upper() + refusal[1][1:]
    if "could not find a macro" in output or "Template not found: accord." in output:
        return "The dbt package is not installed. Add it to packages.yml and run `dbt deps`."
    return f"{FAILED}\n" + "\n".join(
        lines[-1:] if "Traceback (most recent" in output else lines[-20:]
    )
