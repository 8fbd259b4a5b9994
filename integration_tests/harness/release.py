"""One story, told to a release to record it and to today's code to compare.

`releases/format_N/` holds a project with what that release generated, the tables that it wrote, and
what it answered. To record a new release, put its contracts and models in `project/`, and the SQL
that fills its sources in `load.sql`. Then, at its commit, run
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

from accord.dbt.project import process
from harness.dbt_process import stream_from_fork
from harness.engines.duckdb import DuckDB
from harness.project import Project
from servers import web_server
from workspace import REPOSITORY

RELEASES = {path.name: path for path in sorted(REPOSITORY.glob("integration_tests/releases/*_*"))}
FORMAT_1 = RELEASES["format_1"]
TODAY = "2030-01-05 09:00:00"
BUILDS = {
    "good build": {"accord_now": "2030-01-05 10:00:00", "rows": 21},
    "bad build": {"accord_now": "2030-01-05 11:00:00", "rows": 12, "bad": True},
}
PUBLIC_MACROS = ("macro offenders", "macro accept", "macro prune")
_ON_TODAY = ("--vars", json.dumps({"accord_now": TODAY}))
_TABLES = ("accord_history", "accord_alerts", "accord_mutes")
_RESULT = """node_id, relation_name, contract, contract_version, rule_id, group_key, check_name,
    severity, status, breached, failures, measured, baseline, limits,
    if(series like 'groups:%', null, series), message"""
# Format 1 did not record the builds upstream of a contract, and no release a run's start.
_UPSTREAM_BUILD = "contract is null and rule_id in ('build', 'run')"
# Nor did a release record which groups are fresh, in the series `groups`.
_KNOWN_GROUP = "coalesce(series, '') like 'groups:%' and group_key is not null and not breached"
_USING_INTERNAL_MACROS = ("tests/dispatched.sql", "macros/overrides.sql")
# The releases had this hook only on dbt v2.
_START = "accord-on-run-start-0"
# Since the releases, quarantine's counts are tests of the valid rows, and a breach among a model's
# new rows has all its rows checked. Their own tests cover both.
_COUNTS = (
    "scan|by_region|id_count|last_run|median|row_count|region_null_ratio|sla_(completeness|volume)"
)
_CHANGED = {
    "good build": f"^accord_combined_quarantine__({_COUNTS})$",
    "bad build": f"_quarantine__({_COUNTS})\\b|(combined|separate)_new_rows",
}
_REWORDED = (
    (r"(\d) (offending row|repeated key|difference)s?", r"\1 offending"),
    (r"\b1 rows\b", "1 row"),
    (r" \(limit: no offending row\)|, no offending row(?=\))", ""),
    ("a private value", "a sensitive value"),
    (": multiple_of: null -> ", " gains "),
    ("note: string -> none", "column note is removed"),
)


def opened(release, project):
    """The project as the release left it, with its tables."""
    shutil.copytree(release / "project", project.root, dirs_exist_ok=True)
    project.query((release / "tables.sql").read_text())
    return project


def without_internal_macros(project):
    """A step of the upgrade: format 1's project uses dispatched macros, which were public then."""
    for name in _USING_INTERNAL_MACROS:
        (project.root / name).unlink(missing_ok=True)
    return project


def unchanged(part, build):
    """A part of what a build left, less what is meant to differ from the releases."""
    if isinstance(part, list):
        rows = (row.removesuffix(", or that were written") for row in part)
        return [row for row in rows if not re.search(_CHANGED[build], row)]
    return {name: value for name, value in part.items() if not re.search(_CHANGED[build], name)}


def without_new_words(answer):
    """Since the releases, a count has its noun, and a message leaves out an obvious limit."""
    text = json.dumps(answer)
    for old, new in _REWORDED:
        text = re.sub(old, new, text)
    return json.loads(text)


def answers(release):
    paths = sorted(release.glob("answers/*.json"))
    found = {path.stem.replace("_", " "): json.loads(path.read_text()) for path in paths}
    return without_new_words(found)


def forked_dbt(engine):
    return mock.patch.object(process, "stream", functools.partial(stream_from_fork, engine))


def load(release, project, accord_now, bad=False, **_):
    """Adds rows to the project's sources, if it has any."""
    if (release / "load.sql").exists():
        project.query((release / "load.sql").read_text().format(now=accord_now, bad=bad))


def story(release, project):
    """Each answer by its name, from a project whose YAML is up to date."""
    given = _without_warehouse(project, release) | _from_history(project, release)
    for name, build in BUILDS.items():
        load(release, project, **build)
        given[name] = built(project, **build)
    if release != FORMAT_1:
        given |= _about_rows(project)
    return given | _after_builds(project)


def _without_warehouse(project, release):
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
        "diff": _diff_under_backward(project, earlier.name, contract),
        "codeowners": project.json("codeowners"),
        "error": project.json("explain", "nothing", code=2),
    }


def _diff_under_backward(project, *files):
    """That was the default for a model too. The changelog says to state it, to keep it."""
    settings = project.text("accord.yml")
    project.write({"accord.yml": settings + "changes: {compatibility: backward}\n"})
    answer = project.json("diff", *files, "--today", "2030-01-05")
    project.write({"accord.yml": settings})
    return answer


def _from_history(project, release):
    """Commands that ask dbt the same share one run of it, so those that write come last."""
    stream = process.stream
    said = functools.cache(lambda command, folder: list(stream(list(command), folder)))
    with (
        mock.patch.dict(os.environ, ACCORD_WEBHOOK_URL="http://127.0.0.1:9/"),
        mock.patch.object(process, "stream", lambda command, folder: said(tuple(command), folder)),
    ):
        given = {
            "status": project.json("status", *_ON_TODAY, code=1),
            # Without the record of alerts and mutes, each broken contract would have a message.
            "notify": project.json("notify", "--dry-run", *_ON_TODAY),
            "digest": project.json("notify", "--digest", "--dry-run", *_ON_TODAY),
            "report": project.json("report", "--output", "site", *_ON_TODAY),
        }
        if release != FORMAT_1:
            why = ("--until", "2030-02-01", "--reason", "A refund is being mended.", *_ON_TODAY)
            given["unmute"] = project.json("unmute", "separate_block", *_ON_TODAY)
            given["mute"] = project.json("mute", "arrivals", "--rule", "amount.range", *why)
        return given


def built(project, accord_now, **variables):
    build = project.dbt("build", code=None, accord_now=accord_now, **variables)
    return left_by(build, project, accord_now)


def left_by(build, project, now):
    """Each test's outcome, what the run added to the history, and the tables' comments."""
    assert build.results, build.output
    added = f"from accord_history where checked_at = '{now}' and not ({_UPSTREAM_BUILD})"
    added += f" and not ({_KNOWN_GROUP})"
    of_rules = f"{added} and group_key is null"

    def by_name(sql):
        return {name: _line(values) for name, *values in project.query(sql)}

    return {
        "outcomes": {name: build.outcome(name) for name in build.results if name != _START},
        "rows": sorted(map(_line, project.query(f"select {_RESULT} {added}"))),
        "fingerprints": by_name(
            f"select if(rule_id = 'build', node_id, rule_id), fingerprint {of_rules}"
        ),
        "limits": by_name(
            f"select rule_id, lower_limit, upper_limit {of_rules} "
            "and coalesce(lower_limit, upper_limit) is not null"
        ),
        "marks": by_name(
            f"select rule_id, checked_from, mark, all_checked_at {of_rules} and mark is not null"
        ),
        "stamps": by_name("select table_name, comment from duckdb_tables() where comment <> ''"),
    }


def _line(values):
    return " | ".join(map(str, values))


def _about_rows(project):
    project.write({"amounts.csv": "id,amount\n1,5\n1,-2\n"})
    rows = project.json("rows", "combined_fail", "amount.range")
    for rule in rows["rules"]:
        del rule["sql"]  # Its text is no promise.
    return {
        "rows": rows,
        "validate": project.json("validate", "separate_block", "amounts.csv", code=1),
        "coverage": project.json("coverage", "--manifest", "target/manifest.json"),
    }


def _after_builds(project):
    rule = "accord_combined_fail__amount_range"
    query = f"select amount from ({{{{ accord.offenders('{rule}') }}}}) t"
    # With the vars of the last build, dbt need not parse the project again.
    same = BUILDS["bad build"]
    shown = project.dbt("show", "--inline", query, **same)
    project.dbt("run-operation", "accord.accept", "--args", "{contract: by_hand}", **same)
    project.query(f"delete from accord_history where {_UPSTREAM_BUILD}")
    return {
        "offenders": re.findall(r"[|│] +(-?\d+)", shown.output),
        "accept": project.json("accept", "separate_fail"),
        "import": project.json("import", "--select", "customers"),
        "prune": project.json("prune", "--keep", "1h", "--vars", "{accord_now: 2031-01-01}"),
    }


def is_public(name):
    """Only `generate` writes a scan."""
    return (name.startswith("test ") and name != "test scan") or name in PUBLIC_MACROS


def public_macros():
    """The arguments of each generic test, and of each macro that the manual has users call."""
    found = {}
    for path in REPOSITORY.glob("macros/**/*.sql"):
        for kind, name, listed in re.findall(
            r"\{%-? (macro|test) (\w+)\((.*?)\) -?%\}", path.read_text(), re.DOTALL
        ):
            found[f"{kind} {name}"] = " ".join(listed.split()).rstrip(",")
    return {name: listed for name, listed in found.items() if is_public(name)}


def _generate(project):
    """One model gets the form of `block` for warehouses that can't undo a build."""
    project.accord("generate", "--adapter", "duckdb", "--adapter", "trino")
    checked_first = project.text("models/checked_first.yml")
    generated = project.json("generate", "--adapter", "duckdb")
    project.write({"models/checked_first.yml": checked_first.encode()})
    return generated


def _write_history(release, project):
    """Three good days, and one with too few rows. One breach is accepted, and two are muted."""
    for day, rows in ((1, 20), (2, 24), (3, 22), (4, 18)):
        now = f"2030-01-0{day} 08:00:00"
        load(release, project, now)
        project.dbt("build", code=1 if day == 4 else 0, rows=rows, accord_now=now)
    project.accord("accept", "combined_fail")
    until = ("--until", "2030-01-31", "--reason", "Fewer orders are expected.", *_ON_TODAY)
    project.accord("mute", "separate_block", *until)
    project.accord("mute", "separate_fail", "--rule", "median", *until)
    with web_server() as web, mock.patch.dict(os.environ, ACCORD_WEBHOOK_URL=web.url):
        project.accord("notify", *_ON_TODAY)


def _spoil_old_rows(project):
    """Only a check that forgets its mark finds these. Gives the tables that have marks."""
    marked = "select distinct relation_name from accord_history where mark is not null order by 1"
    tables = [name.removeprefix("main.") for (name,) in project.query(marked)]
    for table in tables:
        project.query(f"update {table} set amount = -9 where id = (select min(id) from {table})")
    return tables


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
    given = {"generate": _generate(project), "macros": public_macros()}
    shutil.copytree(folder / "models", release / "project/models", dirs_exist_ok=True)
    shutil.copy(folder / "accord.yml", release / "project")
    _write_history(release, project)
    tables = [*_TABLES, *_spoil_old_rows(project)]
    (release / "tables.sql").write_text("".join(_dump(project, table) for table in tables))
    given |= story(release, project)
    (release / "answers").mkdir(exist_ok=True)
    for name, answer in given.items():
        text = json.dumps(answer, indent=1, sort_keys=True) + "\n"
        (release / f"answers/{name.replace(' ', '_')}.json").write_text(text)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, forked_dbt(DuckDB()):
        record(Path(sys.argv[1]).resolve(), Path(scratch))
