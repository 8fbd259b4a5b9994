"""What a release generated, stored and answered still holds with today's code."""

import functools
import re
from unittest import mock

import pytest
import yaml

from harness import release
from harness.dbt_process import stream_from_fork
from harness.project import Project
from harness.release import FORMAT_1

pytestmark = pytest.mark.engines("duckdb")
RECORDED = release.answers(FORMAT_1)


def as_released(answer, recorded):
    """The answer without the fields that were added since."""
    if isinstance(answer, dict) and isinstance(recorded, dict):
        return {key: as_released(answer[key], recorded[key]) for key in answer.keys() & recorded}
    if isinstance(answer, str) and isinstance(recorded, str):
        return answer.partition("\nScores: ")[0]
    if isinstance(answer, list) and isinstance(recorded, list) and len(answer) == len(recorded):
        return list(map(as_released, answer, recorded))
    return answer


@pytest.fixture(scope="module")
def built(tmp_path_factory, engine):
    """Nothing here runs `accord generate` before dbt has built what the release generated."""
    project = release.opened(FORMAT_1, Project(tmp_path_factory.mktemp("release"), engine))
    with mock.patch(
        "accord.dbt.project.process.stream", functools.partial(stream_from_fork, engine)
    ):
        answers = release.without_warehouse(project, FORMAT_1) | release.from_history(project)
        answers["good build"] = release.built(project, "2030-01-05 10:00:00", rows=21)
        answers["bad build"] = release.built(project, "2030-01-05 11:00:00", rows=12, bad=True)
        answers |= release.after_builds(project)
    return project, answers


@pytest.mark.long
@pytest.mark.parametrize("name", [name for name in RECORDED if name not in ("generate", "macros")])
def test_the_answer_is_the_releases(built, name):
    assert as_released(built[1][name], RECORDED[name]) == RECORDED[name]


def test_a_macro_keeps_its_arguments_and_gains_only_optional_ones():
    signatures = release.public_macros()
    for name, recorded in RECORDED["macros"].items():
        assert re.fullmatch(re.escape(recorded) + r"((, |^)\w+=\w+)*", signatures[name]), name


def test_generate_keeps_every_test_and_its_arguments(project):
    release.opened(FORMAT_1, project)
    generated, recorded = project.json("generate"), RECORDED["generate"]
    assert as_released(generated | {"files": recorded["files"]}, recorded) == recorded
    assert generated["files"][0].keys() >= recorded["files"][0].keys()
    for old in FORMAT_1.glob("project/models/*"):
        if old.stem == "checked_first":  # It was generated for two adapters.
            continue
        new = project.text(f"models/{old.name}")
        if old.suffix == ".sql":
            assert new == old.read_text()
        else:
            released = _without_hooks(yaml.safe_load(old.read_text()))
            assert as_released(yaml.safe_load(new), released) == released


@pytest.mark.engines("duckdb", "postgres", "dbt_v2")
def test_the_releases_history_gains_a_column(project):
    project.query((FORMAT_1 / "tables.sql").read_text())
    project.write({"models/customers.sql": "select 1 as id"})
    before = project.query("select * from accord_history")
    last = "'all_checked_at': 'moment',"
    project.alter_package("macros/history/tables.sql", last, f"{last} 'later': 'whole',")
    body = """
        {% set table = accord.own_table('accord_history') %}
        {% set read = 'select count(*), count(later) from ' ~ accord.stored_rows(table) ~ ' stored' %}
        {% set counts = run_query(read).rows[0] | map('string') | list %}
        {% do accord.append_rows(table, [{'rule_id': 'new', 'later': 7}]) %}
        {% do accord.answer(counts) %}
    """
    assert project.answer(body) == [str(len(before)), "0"]
    after = project.query("select * from accord_history")
    assert sorted((row[: len(before[0])] for row in after if row[-1] is None), key=str) == sorted(
        before, key=str
    )
    assert project.query("select rule_id, format_version from accord_history where later = 7") == [
        ("new", 1)
    ]


def _without_hooks(data):
    for model in data["models"]:
        for key in ("pre_hook", "post_hook"):
            model.get("config", {}).pop(key, None)
    return data
