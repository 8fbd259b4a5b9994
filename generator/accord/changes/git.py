"""The contracts as they were at the merge base."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from accord.dbt.project.settings import read_settings
from accord.diagnostics import InputError, problem
from accord.formats.files import SUFFIXES

_LINK = b"120000"


def _git(folder: Path, *arguments: str, given: bytes | None = None) -> bytes | None:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, input=given, capture_output=True)
    except FileNotFoundError as error:
        raise problem(None, "There is no `git` on the PATH. Install it.") from error
    return None if done.returncode else done.stdout


def repository_root(folder: Path) -> Path | None:
    found = _git(folder, "rev-parse", "--show-cdup")
    return None if found is None else Path(os.path.normpath(folder / os.fsdecode(found.strip())))


def _merge_base(folder: Path, reference: str) -> str:
    commit = _git(
        folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{reference}^{{commit}}"
    )
    shallow = _git(folder, "rev-parse", "--is-shallow-repository") == b"true\n"
    deepen = " --unshallow" * shallow
    if commit is None:
        branch = reference.removeprefix("origin/")
        fetch = f"git fetch{deepen} origin {branch}:refs/remotes/origin/{branch}"
        raise problem(
            None, f"git does not know `{reference}`. Run `{fetch}`, and use --base origin/{branch}."
        )
    base = _git(folder, "merge-base", commit.decode().strip(), "HEAD")
    if base is None and shallow:
        fix = "Run `git fetch --unshallow`. In GitHub Actions, check out with `fetch-depth: 0`."
        raise problem(None, f"The clone is too shallow to reach the merge base. {fix}")
    if base is None:
        raise problem(
            None, f"`{reference}` shares no history with HEAD. Name the branch that this one left."
        )
    return base.decode().strip()


def _extract(repository: Path, commit: str, folder: str, into: Path) -> None:
    listing = _git(repository, "ls-tree", "-r", "-z", commit, "--", folder) or b""
    wanted = [
        (mode, blob, os.fsdecode(name))
        for mode, blob, name in re.findall(rb"(\d+) blob (\w+)\t([^\0]+)", listing)
        if mode == _LINK or os.fsdecode(name).lower().endswith((*SUFFIXES, ".proto"))
    ]
    names = b"".join(blob + b"\n" for _, blob, _ in wanted)
    blobs = _git(repository, "cat-file", "--batch", given=names)
    if blobs is None:
        raise problem(
            None, f"git can't read the files of {commit[:12]}. Run `git fetch --refetch`."
        )
    offset, links = 0, []
    for mode, _, name in wanted:
        start = blobs.index(b"\n", offset) + 1
        offset = start + int(blobs[offset:start].split()[2]) + 1
        path, content = into / name, blobs[start : offset - 1]
        if (
            ".." in Path(name).parts
            or os.path.lexists(path)
            or not path.resolve().is_relative_to(into.resolve())
        ):
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if mode != _LINK:
            path.write_bytes(content)
            continue
        path.symlink_to(os.fsdecode(content))
        links.append(path)
    for link in links:
        target = Path(os.path.realpath(link))
        if target.is_relative_to(top := into.resolve()) and not target.exists():
            _extract(repository, commit, str(target.relative_to(top)), into)
        # What it leads to may hold no file that a contract could be in.
        if not link.exists() and target.is_relative_to(top):
            link.unlink()


@contextmanager
def checkout(root: Path, reference: str) -> Iterator[tuple[Path, Path, list[Path]]]:
    """The repository's stand-in, the project's folder in it, and its contract paths."""
    repository = repository_root(root)
    if repository is None:
        raise problem(None, f"{root} is not in a git repository. Use `accord diff OLD NEW`.")
    commit = _merge_base(repository, reference)
    with tempfile.TemporaryDirectory(prefix="accord-base-") as folder:
        project = Path(folder, root.relative_to(repository))
        _extract(repository, commit, os.path.relpath(root, repository), Path(folder))
        try:
            stated = read_settings(project).contract_paths
        except InputError:
            stated = read_settings(root).contract_paths
        paths = [Path(os.path.normpath(project / path)) for path in stated]
        for path in paths:
            if path.is_relative_to(folder) and not path.is_relative_to(project):
                _extract(repository, commit, os.path.relpath(path, folder), Path(folder))
        yield Path(folder), project, [path for path in paths if path.exists()]
