"""`--profile` reads no value of a sensitive column under another name."""

import pytest

from accord.dbt.drafting.derived import with_derived


@pytest.mark.parametrize(
    "item",
    [
        "illness as kind",
        "p.ILLNESS Kind",
        'lower("illness") as "kind"',
        "cast(illness as text) as kind",
        "case when id > 0 then coalesce(illness, 'a, b') end as kind -- it's, from",
        "substring(illness from 1 for 3) as kind",
        "{{ clean('trim(illness)', 2) }} as kind",
        "{% if var('all') %} illness as kind {% endif %}",
        "(select max(illness) from visits v where v.id = p.id) as kind",
        "first_value(illness) over (partition by id order by day) as kind",
    ],
)
def test_a_column_is_followed_and_its_neighbours_are_not(item):
    sql = f"with a as (select status, {item}\n, tier from {{{{ ref('p') }}}} p) select * from a"
    found = with_derived(["illness"], [sql])
    assert "kind" in found and found.isdisjoint({"status", "tier"})


def test_it_is_followed_through_models_in_any_order():
    models = ["select b as c, x as y from two", "select a as b, c as a from one"]
    assert with_derived(["a"], models) == {"a", "b", "c"}
    assert with_derived([], models) == set()
