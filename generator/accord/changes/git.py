"""Files as they were in a commit."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from accord.diagnostics import display_path, problem
from accord.formats.folders import SUFFIXES

_LINK, _SUBMODULE = "120000", "160000"
_READ = (*SUFFIXES, ".proto", ".sql", ".py", ".dbtignore")
_PLAIN_INDEX = ("core.sparseCheckout", "core.splitIndex", "core.fsmonitor", "submodule.recurse")


def git(folder: Path, *arguments: str, given: str = "", index: Path | None = None) -> str | None:
    """What git prints, or None if it fails."""
    environment = os.environ | ({"GIT_INDEX_FILE": str(index)} if index else {})
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=environment,
            input=os.fsencode(given),
            capture_output=True,
        )
    except FileNotFoundError as error:
        raise problem(None, "There is no `git` on the PATH. Install it.") from error
    return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def repository_root(folder: Path) -> Path | None:
    found = git(folder, "rev-parse", "--show-cdup")
    return None if found is None else Path(os.path.normpath(folder / found))


def commit_of(folder: Path, reference: str) -> str | None:
    verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
    return git(folder, *verify, f"{reference}^{{commit}}")


def is_shallow(folder: Path) -> bool:
    return git(folder, "rev-parse", "--is-shallow-repository") == "true"


def tip_and_merge_base(folder: Path, reference: str) -> tuple[str, str]:
    tip, shallow = commit_of(folder, reference), is_shallow(folder)
    if tip is None:
        branch, deepen = reference.removeprefix("origin/"), " --unshallow" if shallow else ""
        fetch = f"git fetch{deepen} origin " + shlex.quote(f"{branch}:refs/remotes/origin/{branch}")
        raise problem(
            None, f"git does not know `{reference}`. Run `{fetch}`, and use --base origin/{branch}."
        )
    base = git(folder, "merge-base", tip, "HEAD")
    if base is None and shallow:
        fix = "Run `git fetch --unshallow`."
        raise problem(None, f"The clone is too shallow to reach the merge base. {fix}")
    if base is None:
        raise problem(
            None, f"`{reference}` shares no history with HEAD. Name the branch that this one left."
        )
    return tip, base


def untracked(repository: Path, files: Iterable[Path | str], ignored: bool = False) -> list[Path]:
    """The files that git does not track. With `ignored`, only those that it ignores."""
    flags = ["--others", "--exclude-standard", "--directory", *(["--ignored"] if ignored else [])]
    top = repository.resolve()
    names = (git(repository, "ls-files", "-z", *flags) or "").split("\0")
    listed = {top / name for name in names if name}
    real = {Path(file): Path(file).resolve() for file in files}
    return [file for file, path in real.items() if not listed.isdisjoint([path, *path.parents])]


class TrackedFile(NamedTuple):
    mode: str
    object: str
    path: PurePosixPath


class Snapshot:
    """Writes the parts of a commit that are asked for into a folder, submodules included."""

    def __init__(self, repository: Path, commit: str, folder: Path, may_fetch: bool) -> None:
        self.repository, self.commit, self.folder = repository, commit, folder
        self.gaps: dict[Path, str] = {}
        """The paths that git could not supply, each with a message that says why and what to do."""
        self._may_fetch = may_fetch
        self._done: set[TrackedFile] = set()
        self._index = folder / ".git-index"
        folder.mkdir(parents=True, exist_ok=True)
        self._git_folder = git(repository, "rev-parse", "--absolute-git-dir")
        self._run("read-tree", commit)
        listed = re.findall(r"(\d+) (\w+) \d\t([^\0]+)", self._run("ls-files", "--stage", "-z"))
        self.entries = [TrackedFile(mode, name, PurePosixPath(path)) for mode, name, path in listed]

    def _run(self, *arguments: str, given: str = "") -> str:
        places = (f"--git-dir={self._git_folder}", f"--work-tree={self.folder}")
        settings = [part for name in _PLAIN_INDEX for part in ("-c", f"{name}=false")]
        said = git(self.folder, *places, *settings, *arguments, given=given, index=self._index)
        if said is None:
            fix = "Run `git fetch --refetch`."
            raise problem(None, f"git can't read the files of {self.commit[:12]}. {fix}")
        return said

    def add(self, place: Path) -> None:
        """Writes what is at or under a place in the folder."""
        parts = place.relative_to(self.folder).parts
        common = len(parts)
        entries = [
            entry
            for entry in self.entries
            if entry.path.parts[:common] == parts[: len(entry.path.parts)]
            if entry not in self._done
        ]
        self._done.update(entries)
        read = (e for e in entries if e.mode == _LINK or e.path.name.lower().endswith(_READ))
        self._run("checkout-index", "-z", "--stdin", given="".join(f"{e.path}\0" for e in read))
        for entry in entries:
            path = self.folder / entry.path
            if entry.mode == _LINK:
                self._follow(path)
            elif entry.mode == _SUBMODULE:
                self._add_submodule(entry, path)
            elif path.suffix == ".csv":
                # Only a seed's name is needed, so an empty file stands in for it.
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()

    def _follow(self, link: Path) -> None:
        target = Path(os.path.realpath(link))
        if target.is_relative_to(self.folder):
            self.add(target)
        else:
            name = display_path(self.repository / link.relative_to(self.folder))
            self.gaps[link] = f"`{name}` is a link out of the repository. Commit the files instead."
        # The link's target may be a folder without any file that Accord reads.
        if link.is_symlink() and (link in self.gaps or not link.exists()):
            link.unlink()

    def _add_submodule(self, entry: TrackedFile, path: Path) -> None:
        own = self.repository / entry.path
        # git keeps a submodule under .git/modules even after it has left the working tree.
        kept = Path(f"{self._git_folder}/modules/{entry.path}")
        home = own if (own / ".git").exists() else kept if kept.is_dir() else None
        if home and self._may_fetch and commit_of(home, entry.object) is None:
            git(home, "fetch", "--no-tags", "origin", entry.object)
        if home and commit_of(home, entry.object):
            inner = Snapshot(home, entry.object, path, self._may_fetch)
            inner.add(path)
            self.gaps |= inner.gaps
            return
        name = shlex.quote(display_path(own))
        fix = (
            f"git -C {name} fetch origin {entry.object}" if home else "git submodule update --init"
        )
        self.gaps[path] = f"The submodule {name} lacks the commit {entry.object[:12]}. Run `{fix}`."
