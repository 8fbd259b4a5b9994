"""After one `accord generate`, what a release stored and answered still holds with today's code."""

import copy
import functools
import json
import re

import pytest

from harness import release
from harness.project import Project
from harness.release import BUILDS, FORMAT_1, RELEASES

pytestmark = pytest.mark.engines("duckdb")
RECORDED = {name: release.answers(folder) for name, folder in RELEASES.items()}
ANSWERS = [
    (name, answer)
    for name in RELEASES
    for answer in RECORDED[name]
    if answer not in ("generate", "macros", *BUILDS)
]
PARTS_OF_BUILDS = [
    (name, build, part) for name in RELEASES for build in BUILDS for part in RECORDED[name][build]
]


def as_released(answer, recorded):
    """The answer without the fields that were added since."""
    if isinstance(answer, dict) and isinstance(recorded, dict):
        return {key: as_released(answer[key], recorded[key]) for key in answer.keys() & recorded}
    if isinstance(answer, str) and isinstance(recorded, str) and "\nScores: " not in recorded:
        return answer.partition("\nScores: ")[0]
    if isinstance(answer, list) and isinstance(recorded, list) and len(answer) == len(recorded):
        return list(map(as_released, answer, recorded))
    return answer


def opened(name, project):
    return release.without_internal_macros(release.opened(RELEASES[name], project))


@pytest.fixture(scope="module")
def upgrade(tmp_path_factory, engine):
    """Tells each release's story once, for all the tests that ask."""

    @functools.cache
    def answers(name):
        project = opened(name, Project(tmp_path_factory.mktemp(name), engine))
        project.accord("generate")
        with release.forked_dbt(engine):
            return release.without_new_words(release.story(RELEASES[name], project))

    return answers


@pytest.fixture
def built(request, upgrade):
    """The upgraded project's answers, and the recorded ones."""
    return upgrade(request.param), RECORDED[request.param]


@pytest.mark.long
@pytest.mark.parametrize(("built", "answer"), ANSWERS, indirect=["built"])
def test_the_answer_is_the_releases(built, answer):
    given, recorded = (answers[answer] for answers in built)
    if answer == "explain":
        recorded = json.loads(_with_accords_tests(json.dumps(recorded)))
    elif answer == "prune":  # Rules that changed leave more rows to delete, and last results stay.
        assert 0.8 * recorded["deleted"] <= given["deleted"] < 1.25 * recorded["deleted"]
        return
    elif answer == "coverage":  # A model now waits for the one that it references.
        (customers,) = (r for r in recorded["relations"] if r["name"] == "customers")
        customers["downstream"] = 2
    elif answer == "status":  # A breach of `uptime` is now dated, like any other.
        recorded = copy.deepcopy(recorded)
        for rule in (rule for contract in recorded["contracts"] for rule in contract["rules"]):
            if rule["id"] == "sla.uptime" and rule["status"] != "pass":
                rule["since"] = "2030-01-04T08:00:00+00:00"
    assert as_released(given, recorded) == recorded


@pytest.mark.long
@pytest.mark.parametrize(("built", "build", "part"), PARTS_OF_BUILDS, indirect=["built"])
def test_a_build_gives_the_releases_tests_and_history(built, build, part):
    given, recorded = (answers[build][part] for answers in built)
    assert release.unchanged(given, build) == release.unchanged(_kept(recorded), build)


@pytest.mark.long
@pytest.mark.parametrize("built", ["format_2"], indirect=True)
def test_the_first_check_starts_from_the_releases_marks(built, project):
    """Each table holds a negative amount behind its mark, so a check of all rows would fail."""
    release.opened(RELEASES["format_2"], project)
    build = built[0]["good build"]
    for table, kind, lookback in (
        ("arrivals", "integer", "0"),
        ("separate_new_rows", "timestamp", "interval 0 hour"),
        ("combined_new_rows", "timestamp", "interval 1 hour"),
    ):
        assert project.query(f"select count(*) from {table} where amount < 0") == [(1,)]
        starts = project.query(
            f"select rule_id, max(cast(mark as {kind})) - {lookback} from accord_history "
            f"where contract = '{table}' and mark is not null group by 1"
        )
        assert len(starts) == 2
        for rule, start in starts:
            assert build["marks"][rule].startswith(f"{start} | ")
            (row,) = (row for row in build["rows"] if f" | {rule} | " in row)
            assert " | pass | " in row


@pytest.mark.long
@pytest.mark.parametrize("name", RELEASES)
def test_before_generate_a_build_is_as_recorded_or_is_stopped_with_nothing_changed(project, name):
    good = BUILDS["good build"]
    release.load(RELEASES[name], opened(name, project), **good)
    before = _warehouse(project)
    build = project.dbt("build", code=None, **good)
    if _warehouse(project) == before:
        assert "accord generate" in build.output
        assert not build.results or build.problems
    else:
        given = release.without_new_words(release.left_by(build, project, good["accord_now"]))
        for part, recorded in RECORDED[name]["good build"].items():
            assert given[part] == _kept(recorded), part


@pytest.mark.parametrize("name", RELEASES)
def test_one_generate_is_enough(project, name):
    generated, recorded = opened(name, project).json("generate"), RECORDED[name]["generate"]
    assert (
        as_released(generated | {k: recorded[k] for k in ("files", "tests")}, recorded) == recorded
    )
    # A combined scan under quarantine gives each rule about counts a test of its own.
    assert generated["tests"] - recorded["tests"] == {"format_1": 8, "format_2": 1}[name]
    assert generated["files"][0].keys() >= recorded["files"][0].keys()
    project.accord("generate", "--check")


@pytest.mark.parametrize("name", RELEASES)
def test_a_public_macro_keeps_its_arguments_and_gains_only_optional_ones(name):
    signatures, recorded = release.public_macros(), RECORDED[name]["macros"]
    assert recorded.keys() > set(release.PUBLIC_MACROS)
    for macro in filter(release.is_public, recorded):
        with_more = re.escape(recorded[macro]) + r"((, |^)\w+=\w+)*"
        assert re.fullmatch(with_more, signatures[macro]), macro


@pytest.mark.engines("duckdb", "postgres", "dbt_v2")
def test_the_releases_history_gains_a_column(project):
    project.query((FORMAT_1 / "tables.sql").read_text())
    project.write({"models/customers.sql": "select 1 as id"})
    before = project.query("select * from accord_history")
    last = "'period_end': 'moment',"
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


def _with_accords_tests(text):
    """The releases wrote dbt's own tests for two rules, and let a reference's children build."""
    text = text.replace('"not_null (', '"accord.required (')
    text = re.sub(r'"A breach fails the build, but dbt skips only [^"]*"', "null", text)
    return text.replace('"unique (', '"accord.unique_key (')


def _kept(part):
    """A part of a recorded build, without the test that the upgrade deletes."""
    if isinstance(part, list):
        return part
    return {name: value for name, value in part.items() if name != "dispatched"}


def _warehouse(project):
    """Every schema, and each table's and view's definition, comment and rows."""
    relations = project.query(
        "select schema_name, table_name, sql, comment from duckdb_tables() union all "
        "select schema_name, view_name, sql, comment from duckdb_views() where not internal"
    )
    rows = {r: project.query(f'from "{r[0]}"."{r[1]}" order by all') for r in relations}
    return project.query("select schema_name from duckdb_schemas() order by 1"), rows
