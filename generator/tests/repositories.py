"""A git repository whose dbt project is a subfolder, and a manifest for it."""

import json
import subprocess

from workspace import Workspace

TODAY = "2030-01-01"
ORDERS = """name: orders
version: 1.0.0
owner: sales
consumers: [{team: finance, version: 1, columns: [amount]}]
schema:
  - {name: id, type: integer}
  - {name: amount, type: integer, min: 0}
  - {name: fax, type: string}
"""
AMOUNT = "  - {name: amount, type: integer, min: 0}\n"


def git(folder, *arguments):
    settings = ("user.name=test", "user.email=test@example.com", "protocol.file.allow=always")
    given = [part for setting in settings for part in ("-c", setting)]
    command = ["git", *given, *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, check=True, capture_output=True, text=True
    ).stdout.strip()


class Repository(Workspace):
    def __init__(self, top):
        super().__init__(top / "dbt")
        self.top = top
        git(top, "init", "-b", "main")
        self.write({"models/orders.sql": "select 1", "contracts/orders.yml": ORDERS})
        self.write({"accord.yml": "adapter: duckdb\n", ".gitignore": "target\n"})

    def edit(self, *edits):
        """Each is a file and its new text, or a file, a text in it and what replaces that."""
        for name, *texts in edits:
            if len(texts) == 2:
                assert texts[0] in self.text(name), texts[0]
                texts = [self.text(name).replace(*texts, 1)]
            self.write({name: texts[0]})
        return self

    def commit(self):
        git(self.top, "add", "-A")
        git(self.top, "commit", "--allow-empty", "-m", "Change")
        return self

    def diff(self, *flags, code=None, today=TODAY):
        return self.accord("diff", "--base", "main", "--today", today, *flags, code=code)

    def judged(self, *flags, code=None, today=TODAY):
        return json.loads(self.diff(*flags, "--format", "json", code=code, today=today).stdout)

    def findings(self, *flags, today=TODAY):
        return [
            f
            for change in self.judged(*flags, today=today)["contracts"]
            for f in change["findings"]
        ]

    def blockers(self, *flags, today=TODAY):
        found = self.findings(*flags, today=today)
        return {f["id"] for f in found if f["verdict"] == "blocker" and f["waived"] is None}

    def compiled(self, models, exposures=None):
        """Writes models, and the manifest that `dbt compile` would. `@name` is a parent."""
        nodes = {}
        for name, given in {"orders": "select 1", **models}.items():
            sql, more = given if isinstance(given, tuple) else (given, {})
            parents = [other for other in ("orders", *models) if f"@{other}" in sql]
            raw = sql
            for parent in parents:
                raw = raw.replace(f"@{parent}", f"{{{{ ref('{parent}') }}}}")
            self.write({f"models/{name}.sql": more.get("raw_code", raw)})
            nodes |= _node(
                "model", name, parents, raw_code=raw, compiled_code=sql.replace("@", '"db"."main".')
            )
            nodes[f"model.shop.{name}"] |= {"original_file_path": f"models/{name}.sql", **more}
        boards = {}
        for name, parent in (exposures or {}).items():
            boards |= _node("exposure", name, [parent], owner={"name": "cfo_office"})
        manifest = {"metadata": {"adapter_type": "duckdb"}, "nodes": nodes, "sources": {}}
        return self.write({"target/manifest.json": json.dumps(manifest | {"exposures": boards})})


def _node(kind, name, parents, **more):
    unique_id = f"{kind}.shop.{name}"
    about = {"unique_id": unique_id, "name": name, "resource_type": kind, "package_name": "shop"}
    waits_for = {"nodes": [f"model.shop.{parent}" for parent in parents]}
    return {unique_id: about | {"schema": "main", "depends_on": waits_for} | more}
