"""One story, told to a release to record it and to today's code to compare.

`releases/format_N/` holds a project with what that release generated, the tables that it wrote, and
what it answered. To record a new release, put its contracts in `project/` and, at its commit, run
`PYTHONPATH=generator/tests:integration_tests python -m harness.release FOLDER`.
"""

import functools
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

from harness.dbt_process import stream_from_fork
from harness.engines.duckdb import DuckDB
from harness.project import Project
from servers import web_server
from workspace import REPOSITORY

FORMAT_1 = REPOSITORY / "integration_tests/releases/format_1"
TODAY = "2030-01-05 09:00:00"
_ON_TODAY = ("--vars", json.dumps({"accord_now": TODAY}))
_TABLES = ("accord_history", "accord_alerts")
_RESULT = """node_id, relation_name, contract, contract_version, rule_id, group_key, check_name,
    severity, status, breached, failures, measured, baseline, limits, series, message"""
# Format 1 did not record the builds of what is upstream of a contract.
_UPSTREAM_BUILD = "contract is null and rule_id = 'build'"


def opened(release, project):
    """The project as the release left it, with its tables."""
    shutil.copytree(release / "project", project.root, dirs_exist_ok=True)
    project.query((release / "tables.sql").read_text())
    return project


def answers(release):
    paths = sorted(release.glob("answers/*.json"))
    return {path.stem.replace("_", " "): json.loads(path.read_text()) for path in paths}


def without_warehouse(project, release):
    earlier = project.root / "earlier.yml"
    earlier.write_text(
        "name: separate_fail\n" + (release / "earlier/separate_fail.yml").read_text()
    )
    contract = "contracts/separate_fail.yml"
    return {
        "lint": project.json("lint"),
        "explain": project.json("explain", "separate_fail"),
        "export odcs": project.json("export", "separate_fail"),
        "export accord": project.json("export", "separate_fail", "--to", "accord"),
        "diff": project.json("diff", earlier.name, contract, "--today", "2030-01-05"),
        "codeowners": project.json("codeowners"),
        "error": project.json("explain", "nothing", code=2),
    }


def from_history(project):
    with mock.patch.dict(os.environ, ACCORD_WEBHOOK_URL="http://127.0.0.1:9/"):
        return {
            "status": project.json("status", *_ON_TODAY, code=1),
            # Without the record of sent alerts, each broken contract would have a message.
            "notify": project.json("notify", "--dry-run", *_ON_TODAY),
            "digest": project.json("notify", "--digest", "--dry-run", *_ON_TODAY),
            "report": project.json("report", "--output", "site", *_ON_TODAY),
        }


def built(project, now, **variables):
    """Each test's outcome, and the rows that the run added to the history."""
    build = project.dbt("build", code=1, accord_now=now, **variables)
    added = f"select {_RESULT} from accord_history where checked_at = '{now}'"
    added += f" and not ({_UPSTREAM_BUILD})"
    rows = (" | ".join(map(str, row)) for row in project.query(added))
    return {"outcomes": {name: build.outcome(name) for name in build.results}, "rows": sorted(rows)}


def after_builds(project):
    rule = "accord_combined_fail__amount_range"
    shown = project.dbt(
        "show", "--inline", f"select amount from ({{{{ accord.offenders('{rule}') }}}}) t"
    )
    project.dbt("run-operation", "accord.accept", "--args", "{contract: by_hand}")
    project.query(f"delete from accord_history where {_UPSTREAM_BUILD}")
    return {
        "offenders": re.findall(r"[|│] +(-?\d+)", shown.output),
        "accept": project.json("accept", "separate_fail"),
        "import": project.json("import", "--select", "customers"),
        "prune": project.json("prune", "--keep", "1h", "--vars", "{accord_now: 2031-01-01}"),
    }


def public_macros():
    """The arguments of each macro that the manual calls public."""
    found = {}
    for path in REPOSITORY.glob("macros/**/*.sql"):
        for kind, name, listed in re.findall(
            r"\{%-? (macro|test) (\w+)\((.*?)\) -?%\}", path.read_text(), re.DOTALL
        ):
            if kind == "test" or path.stem == "dispatch" or name in _CALLED_BY_NAME:
                found[f"{kind} {name}"] = " ".join(listed.split()).rstrip(",")
    return found


_CALLED_BY_NAME = """offenders accept prune block block_before check_sizes valid_rows
rejected_rows""".split()


def _generate(project):
    """One model gets the form of `block` for warehouses that can't undo a build."""
    project.accord("generate", "--adapter", "duckdb", "--adapter", "trino")
    checked_first = project.text("models/checked_first.yml")
    generated = project.json("generate", "--adapter", "duckdb")
    project.write({"models/checked_first.yml": checked_first.encode()})
    return generated


def _write_history(project):
    for day, rows in ((1, 20), (2, 24), (3, 22)):
        project.dbt("build", code=None, rows=rows, accord_now=f"2030-01-0{day} 08:00:00")
    project.dbt("build", code=1, rows=18, accord_now="2030-01-04 08:00:00")
    project.accord("accept", "combined_fail")
    with web_server() as web, mock.patch.dict(os.environ, ACCORD_WEBHOOK_URL=web.url):
        project.accord("notify", *_ON_TODAY)


def _dump(project, table):
    columns = project.query(f"select column_name, column_type from (describe {table})")
    declared = ", ".join(f"{name} {kind.lower()}" for name, kind in columns)
    rows = (
        ", ".join("null" if value is None else project.engine.literal(str(value)) for value in row)
        for row in project.query(f"from {table}")
    )
    declared = declared.replace("double", "double precision")
    return (
        f"create table {table} ({declared});\ninsert into {table} values\n("
        + "),\n(".join(rows)
        + ");\n"
    )


def record(release, folder):
    project = Project(folder, DuckDB())
    shutil.copytree(release / "project", folder, dirs_exist_ok=True)
    given = {"generate": _generate(project)}
    shutil.copytree(folder / "models", release / "project/models", dirs_exist_ok=True)
    shutil.copy(folder / "accord.yml", release / "project")
    given |= without_warehouse(project, release)
    _write_history(project)
    (release / "tables.sql").write_text("".join(_dump(project, table) for table in _TABLES))
    given |= from_history(project)
    given["good build"] = built(project, "2030-01-05 10:00:00", rows=21)
    given["bad build"] = built(project, "2030-01-05 11:00:00", rows=12, bad=True)
    given |= after_builds(project)
    given["macros"] = public_macros()
    (release / "answers").mkdir(exist_ok=True)
    for name, answer in given.items():
        text = json.dumps(answer, indent=1, sort_keys=True) + "\n"
        (release / f"answers/{name.replace(' ', '_')}.json").write_text(text)


if __name__ == "__main__":
    in_a_fork = functools.partial(stream_from_fork, DuckDB())
    with (
        tempfile.TemporaryDirectory() as scratch,
        mock.patch("accord.dbt.project.process.stream", in_a_fork),
    ):
        record(Path(sys.argv[1]).resolve(), Path(scratch))
