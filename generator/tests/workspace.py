"""A dbt project on disk, and the accord command run against it."""

import contextlib
import json
import os
import textwrap
from pathlib import Path

import yaml
from click.testing import CliRunner

from accord.cli import accord

REPOSITORY = Path(__file__).parents[2]


@contextlib.contextmanager
def inside(folder):
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


class Workspace:
    def __init__(self, root, output=None):
        self.root = root
        profile = {"target": "dev", "outputs": {"dev": output or {"type": "duckdb"}}}
        self.write(
            {
                "dbt_project.yml": "name: shop\nprofile: shop\n",
                "profiles.yml": yaml.safe_dump({"shop": profile}),
                "packages.yml": "packages:\n  - local: dbt_packages/accord\n",
            }
        )

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, bytes):
                path.write_bytes(content)
            else:
                path.write_bytes(textwrap.dedent(content).lstrip("\n").encode())
        return self

    def text(self, name):
        return (self.root / name).read_bytes().decode()

    def yaml(self, name):
        return yaml.safe_load(self.text(name))

    def entry(self, name, section="models"):
        return self.yaml(name)[section][0]

    def snapshot(self):
        files = (path for path in self.root.rglob("*") if path.is_file())
        return {str(path.relative_to(self.root)): path.read_bytes() for path in files}

    def accord(self, *arguments, code=0):
        with inside(self.root):
            result = CliRunner().invoke(accord, list(map(str, arguments)), catch_exceptions=False)
        assert code in (None, result.exit_code), result.output
        return result

    def json(self, *arguments, code=0):
        return json.loads(self.accord(*arguments, "--format", "json", code=code).stdout)

    def errors(self, *arguments):
        found = self.json(*arguments, code=2)["errors"]
        return [f"{e['file']}:{e['line']}:{e['column']}: {e['message']}" for e in found]

    def clauses(self, contract):
        (explained,) = self.json("explain", contract)["contracts"]
        return {clause["clause"]: clause for clause in explained["clauses"]}
