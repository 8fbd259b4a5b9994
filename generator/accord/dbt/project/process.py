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
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from accord.dbt.project.project import DbtProject
from accord.diagnostics import problem
from accord.waiting import waiting

FAILED = "dbt failed:"
"""The start of each error message that quotes dbt or the warehouse."""
_ANSWER = "accord answer: "
_STACK_FRAME = re.compile(r" +\d+: \S+$| +at \S+$")
_DECORATION = re.compile(r"^(?:\x1b\[[\d;]*m)*\d\d:\d\d:\d\d  |\x1b\[[\d;]*m")
_ONE_AT_A_TIME = Lock()
"""The platform refuses an operation while another runs, and `notify` starts them in two threads."""


def executable() -> str | None:
    beside_python = shutil.which("dbt", path=os.path.dirname(sys.executable))
    return beside_python or shutil.which("dbt")


def _is_compiled(program: str) -> bool:
    """dbt v2 and the platform's CLI are large binaries. dbt 1 starts from a small script."""
    return os.path.getsize(program) > 1_000_000


@cache
def _stated_version(program: str) -> bytes:
    offline = os.environ | {"DBT_DISABLE_VERSION_CHECK": "1"}
    return subprocess.run([program, "--version"], capture_output=True, env=offline).stdout


def core_version() -> tuple[int, ...] | None:
    """The version of dbt-core.

    It is read from the installation, because dbt 1's `--version` takes seconds and goes online.
    """
    found = executable()
    if found is None or _is_compiled(found):
        return None
    prefix = Path(os.path.realpath(found)).parent.parent
    for folder in ("lib*/python*/site-packages", "Lib/site-packages"):
        for info in prefix.glob(f"{folder}/dbt_core-*.dist-info"):
            return tuple(map(int, re.findall(r"\d+", info.name)[:3]))
    return None


def is_v2() -> bool:
    found = executable()
    return bool(found and _is_compiled(found) and re.match(rb"dbt\S* 2\.", _stated_version(found)))


def is_platform(project: DbtProject) -> bool:
    """Whether `dbt` is the platform's CLI.

    That is a binary, but a small script may launch it. So a script is asked for its version too,
    if the project has a `dbt-cloud` section and the script is not dbt Core's.
    """
    found = executable()
    if found is None:
        return False
    could_be = _is_compiled(found) or ("dbt-cloud" in project.data and core_version() is None)
    return could_be and bool(re.search(rb"(?m)^dbt (\w+ )?CLI\b", _stated_version(found)))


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
    """For a scratch project: the user's project folder. dbt runs there, for a profile's paths."""
    log_folder: Path | None = None
    """Where dbt's log files go, if not where the project says."""

    @property
    def is_remote(self) -> bool:
        """Whether dbt runs on the platform, with the connection and the logs that it has there."""
        return is_platform(self.project)

    @property
    def target_folder(self) -> Path:
        if self.folder or self.is_remote:
            return self.project.root / "target"
        return self.project.accords_target_folder

    @property
    def manifest_file(self) -> Path:
        """The manifest that the last command run through this object wrote."""
        return self.target_folder / "manifest.json"

    def lines(self, *arguments: str) -> Iterator[str]:
        """What a command prints, as it comes, without dbt's colours and times."""
        dbt = executable()
        if dbt is None:
            raise problem(None, "There is no `dbt` on the PATH. Install dbt with your adapter.")
        given = [*arguments, *(["--vars", self.variables] if self.variables else [])]
        run = self._on_platform if self.is_remote else self._here
        task = arguments[: 2 if arguments[0] == "run-operation" else 1]
        said: list[str] = []
        try:
            with waiting(f"Waiting for dbt {' '.join(task)}", is_detail=True):
                for line in (_DECORATION.sub("", line) for line in run(dbt, given)):
                    if line.strip() and _ANSWER not in line and not _STACK_FRAME.match(line):
                        said.append(line)
                    yield line
        except subprocess.CalledProcessError as error:
            raise problem(None, _reason(said)) from error

    def _here(self, dbt: str, arguments: list[str]) -> Iterator[str]:
        project = self.project
        options = {
            "--project-dir": project.root,
            "--profiles-dir": project.profiles_dir and os.path.abspath(project.profiles_dir),
            "--target": project.target,
            "--target-path": self.target_folder,
            "--log-path": self.log_folder,
        }
        # dbt v2 always prints, and warns of these flags.
        plainly = [] if is_v2() else ["--no-use-colors", "--print", "--write-json"]
        command = [dbt, "--quiet", "--log-format", "text", *plainly, *arguments]
        command += [str(part) for pair in options.items() if pair[1] for part in pair]
        return stream(command, self.folder or project.root)

    def _on_platform(self, dbt: str, arguments: list[str]) -> Iterator[str]:
        """Passes none of the options that `_here` adds.

        The platform's CLI accepts only `--quiet` of them, and that may hide a macro's answer.
        """
        if self.project.target or self.project.profiles_dir:
            raise problem(
                None,
                "The dbt platform's CLI always uses your credentials there, so it can't take "
                "--target or --profiles-dir. Leave them and their DBT_ variables out, or install "
                "dbt Core with your adapter beside Accord.",
            )
        printed, failure = [], None
        with _ONE_AT_A_TIME:  # Nothing is yielded here, or a reader that stops would keep the lock.
            try:
                for line in stream([dbt, *arguments], self.project.root):
                    printed.append(line)
            except subprocess.CalledProcessError as error:
                failure = error
        yield from printed
        if failure:
            raise failure

    def operation(self, macro: str, arguments: Mapping[str, Any]) -> Iterator[str]:
        return self.lines(
            "run-operation", macro, "--args", json.dumps(arguments, ensure_ascii=False)
        )

    def answers(self, macro: str, arguments: Mapping[str, Any]) -> Iterator[Any]:
        """What a macro gives to `accord.answer`. A macro with no data must still answer `none`."""
        is_heard = False
        for line in self.operation(macro, arguments):
            if line.startswith(_ANSWER):
                is_heard, answer = True, json.loads(line.removeprefix(_ANSWER))
                yield from [] if answer is None else [answer]
        if not is_heard:
            raise problem(
                None,
                f"dbt ran {macro}, but printed no answer. Give the package in packages.yml the "
                "version of `accord --version`, and don't set DBT_PRINT to false where dbt runs.",
            )


def _reason(lines: list[str]) -> str:
    output = "\n".join(lines)
    if refusal := re.search(r"(?:^ *|: )accord\.\w+: (.*)", output, re.MULTILINE):
        return refusal[1][0].upper() + refusal[1][1:]
    if "could not find a macro" in output or "Template not found: accord." in output:
        return "The dbt package is not installed. Add Accord to packages.yml and run `dbt deps`."
    return f"{FAILED}\n" + "\n".join(
        lines[-1:] if "Traceback (most recent" in output else lines[-20:]
    )
