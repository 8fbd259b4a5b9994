"""What Accord reads from Jinja without dbt."""

import pytest

from accord.dbt.project.templates import macros_in, names_called, refs_in


@pytest.mark.parametrize(
    ("code", "models"),
    [
        ("select 1", ""),
        ("select * from {{ ref('a') }}, {{ ref( 'shop', \"b\", v=2) }}, {{ ref (name) }}", "a b"),
        ("{# {{ ref('a') }} #} select href('b') from {{ source('c', 'd') }}", ""),
        ("-- depends_on: {{ ref('a') }}\n{% if x %}{{ builtins.ref('b') }}{% endif %}", "a b"),
        ("{{ config(post_hook=\"delete from {{ ref('a') }}\") }}", "a"),
        ("{% snapshot s %} select * from {{ ref('a') }} {% endsnapshot %}", "a"),
        ("ref('a')", "a"),
        ("def model(dbt, session):\n    return dbt.ref('a').join(dbt.ref(*))", "a"),
        ("{% if %} {{ ref('a') }}", "a"),
    ],
)
def test_the_models_that_ref_names(code, models):
    assert refs_in(code) == set(models.split())


def test_a_macros_settings_are_found_beside_dbts_own_blocks():
    macros = macros_in("""
        {% test positive(model) %} select 1 {% endtest %}
        {% materialization own, default %} {% endmaterialization %}
        {% macro off() %} {{ config({'alias': 'a'}, enabled=false) }} {% endmacro %}
        {% macro other() %} {{ f(schema='a') }} {# config(schema='b') #} {% endmacro %}
    """)
    assert {name: m.settings for name, m in macros.items()} == {"off": {"alias", "enabled"}, "other": set()}  # fmt: skip


def test_a_macros_logic_ignores_comments_and_spacing_in_its_jinja():
    bodies = ("{{ a~'b' }}", "{# Why. #}{{ a ~ 'b' }}", "{{ a ~ 'c' }}")
    first, same, other = (macros_in("{% macro m() %}" + b + "{% endmacro %}") for b in bodies)
    assert first == same != other


def test_jinja_that_cant_be_parsed_may_do_whatever_it_mentions():
    assert "enabled" in macros_in("{% macro off() %}{{ config(enabled= }}")["off"].settings
    assert "off" in names_called("{{ off( }}")
    assert names_called("{# off() #}{{ shop.on() }}") == {"on"}
