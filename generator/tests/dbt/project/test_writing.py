import os
from pathlib import Path

import pytest

ID = "schema: [{name: id, type: integer}]"


@pytest.fixture
def five(workspace):
    for name in "abcde":
        schema = f"models:\n  - name: {name}\n"
        workspace.write(
            {f"models/{name}.sql": "", f"models/{name}.yml": schema, f"contracts/{name}.yml": ID}
        )
    return workspace


def failing_third_time(function):
    calls = []

    def wrapped(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            raise OSError(28, "No space left on device")
        return function(*arguments)

    return wrapped


def test_a_full_disk_changes_nothing(five, monkeypatch):
    before = five.snapshot()
    monkeypatch.setattr(Path, "write_bytes", failing_third_time(Path.write_bytes))
    (error,) = five.errors("generate")
    assert error.startswith("models/c.yml:1:1: Can't write the file: No space left")
    assert five.snapshot() == before


def test_an_interrupted_run_leaves_whole_files_and_the_next_finishes(five, monkeypatch):
    before = five.snapshot()
    monkeypatch.setattr(os, "replace", failing_third_time(os.replace))
    five.accord("generate", code=2)
    between = five.write({"models/.d.yml.accord-tmp": "left by a killed run"}).snapshot()
    five.accord("generate")
    after = five.snapshot()
    assert all(between[name] in (before[name], after[name]) for name in before)
    assert after.keys() == before.keys() | {"accord.yml", "tests/accord_package.sql"}
    five.accord("generate", "--check")


def test_links_and_modes_are_kept(five):
    real = five.root / "elsewhere.yml"
    (five.root / "models/a.yml").rename(real)
    (five.root / "models/a.yml").symlink_to(real)
    real.chmod(0o640)
    five.accord("generate")
    assert "by accord" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640
