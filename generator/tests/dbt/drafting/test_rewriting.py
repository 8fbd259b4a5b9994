"""`import --update` changes columns, and nothing else in the file."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.dbt.drafting.rewriting import Edit, UneditableError, rewritten
from reading import contracts_in

STYLES = {
    "braces": "{pad}- {{name: {name},  type: decimal(8,2), min: 0, description: 'a # b'}}{remark}\n",
    "block": '{pad}- name: "{name}"{remark}\n{pad}  type: decimal(8,2)\n{pad}  min: 0\n{pad}  description: |\n{pad}    # no comment\n\n',
    "map": "  {name}: {{type: 'decimal(8,2)', min: 0}}{remark}\n",
    "odcs": "    {pad}- name: {name}{remark}\n    {pad}  logicalType: number\n    {pad}  physicalType: decimal(8,2)\n    {pad}  logicalTypeOptions: {{minimum: 0}}\n",
}
HEADS = {
    "odcs": "apiVersion: v3.1.0\nkind: DataContract\nschema:\n{pad}- name: c\n{pad}  properties:\n"
}


@given(
    style=st.sampled_from(list(STYLES)),
    pad=st.sampled_from(["", "  "]),
    newline=st.sampled_from(["\n", "\r\n"]),
    start=st.sampled_from(["", "---\n", "# Top.\n\n"]),
    fates=st.lists(st.tuples(st.sampled_from(["keep", "drop", "retype", "add"]), st.booleans(), st.booleans()), max_size=5),
)  # fmt: skip
def test_every_comment_and_rule_stays(style, pad, newline, start, fates):
    fates = [*fates, ("keep", False, True)]
    text, edit, expected, untouched = (
        start + HEADS.get(style, "schema:\n").format(pad=pad),
        Edit(),
        [],
        [],
    )
    for number, (fate, is_above, is_beside) in enumerate(fates):
        name, remark = f"c{number}", f"  # Beside {number}." * is_beside
        lines = STYLES[style].format(pad=pad, name=name, remark=remark)
        text += f"{pad}# Above {number}.\n" * is_above + lines
        untouched += [lines] if fate in ("keep", "add") else []
        expected += [(name, "bigint" if fate == "retype" else "decimal(8,2)")] * (fate != "drop")
        if fate == "drop":
            edit.dropped.add(name)
        elif fate == "retype":
            edit.retyped[name] = {"name": name, "type": "bigint"}
        elif fate == "add":
            edit.added.append((name, {"name": f"no: {number}", "type": "decimal(9,1)"}))
            expected.append((f"no: {number}", "decimal(9,1)"))
    text = (text + "# End.\n").replace("\n", newline)
    (old,) = contracts_in(text)
    result = rewritten(text, False, [(old, edit)])
    (new,) = contracts_in(result)
    assert [(column.name, str(column.type)) for column in new.columns] == expected
    assert [r.id for r in new.rules] == [
        r.id for r in old.rules if r.columns[0].name not in edit.dropped
    ]
    assert sorted(re.findall(r"# [A-Z].*\.", result)) == sorted(re.findall(r"# [A-Z].*\.", text))
    assert all(lines.rstrip().replace("\n", newline) in result for lines in untouched)
    assert edit or result == text


@pytest.mark.parametrize(
    ("text", "is_json"),
    [
        ("schema: {a: int, b: int}\n", False),
        ("schema:\n-   name: a\n    type: int\n-   name: b\n    type: int\n", False),
        (
            "name: x\nschema: [{name: a}, {name: b}]\n---\nname: c\nschema: [{name: a}, {name: b}]\n",
            False,
        ),
        (json.dumps({"schema": [{"name": "a"}, {"name": "b"}]}, indent="\t"), True),
    ],
)
def test_other_layouts(text, is_json):
    *others, old = contracts_in(text)
    edit = Edit(
        [("a", {"name": "c", "type": "date"})], {"b"}, {"a": {"name": "a", "type": "string"}}
    )
    result = rewritten(text, is_json, [(old, edit)])
    assert contracts_in(result)[:-1] == others and (not is_json or json.loads(result))
    assert [(c.name, str(c.type)) for c in contracts_in(result)[-1].columns] == [
        ("a", "string"),
        ("c", "date"),
    ]


def test_the_last_rule_goes_with_its_key_and_leaves_its_comment():
    text = "schema:\n  - name: a\n  - name: gone\nquality:\n  # Why.\n  - {check: expression, sql: gone > 0}\n"
    edit = Edit(dropped={"gone"}, rule_lines={(5, 4)})
    assert (
        rewritten(text, False, [(*contracts_in(text), edit)]) == "schema:\n  - name: a\n  # Why.\n"
    )


def test_a_json_contract_keeps_its_numbers_digits():
    text = '{"schema": [{"name": "a 1.0", "min": 1.10, "max": 12345678901234567890.55}, {"name": "b"}]}'
    result = rewritten(text, True, [(*contracts_in(text), Edit(dropped={"b"}))])
    assert result == text.replace(', {"name": "b"}', "") + "\n"


NEW = {"name": "n", "type": "date"}
RETYPE = Edit(retyped={"a": {"name": "a", "type": "decimal(9,1)"}})


@pytest.mark.parametrize(
    ("text", "edit", "expected"),
    [
        ("schema: [\n  {name: a},  # A.\n  {name: b}  # B.\n]\n", Edit([("b", NEW)]), "schema: [\n  {name: a},  # A.\n  {name: b},  # B.\n  {name: n, type: date}\n]\n"),
        ("schema: [\n  {name: a},  # A.\n  {name: b},\n]\n", Edit(dropped={"a"}), "schema: [\n  # A.\n  {name: b},\n]\n"),
        ("schema:\n- {name: a}\n- {name: b}  # B.\n", Edit([("a", NEW)], {"b"}), "schema:\n- {name: a}\n# B.\n- {name: n, type: date}\n"),
        ("schema:\n  a: &t int\n  b: *t\n", RETYPE, 'schema:\n  a: "decimal(9,1)"\n  b: int\n'),
        ("schema:\n  a: &t {type: decimal(8,2)}\n  b: *t\n", Edit(dropped={"a"}), "schema:\n  b: {type: decimal(8,2)}\n"),
        ("schema:\n  a:\n    type: 'int'  # Why.\n", RETYPE, "schema:\n  a:\n    type: 'decimal(9,1)'  # Why.\n"),
        ("schema:\n- name: a\n", Edit([(None, NEW), ("n", NEW | {"name": "no"})]), 'schema:\n- name: n\n  type: date\n- name: "no"\n  type: date\n- name: a\n'),
        ("schema:\n- name: a\n\n- name: b\n\n- name: c\n", Edit(dropped={"b"}), "schema:\n- name: a\n\n- name: c\n"),
        ("schema:\n- name: a\n  description: |\n    Text.\n- name: b\n  enum:\n    - x  # Why.\n", Edit(dropped={"b"}), "schema:\n- name: a\n  description: |\n    Text.\n# Why.\n"),
    ],
)  # fmt: skip
def test_the_layout_around_an_edit_stays(text, edit, expected):
    assert rewritten(text, False, [(*contracts_in(text), edit)]) == expected


def test_a_definition_that_an_alias_shares_is_not_retyped():
    text = "schema:\n  a: &t {type: int}\n  b: *t\n"
    with pytest.raises(UneditableError, match="a YAML alias shares the definition of a"):
        rewritten(text, False, [(*contracts_in(text), RETYPE)])


@given(
    indent=st.sampled_from([None, 2, "\t"]),
    fates=st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=4),
)
def test_json_comes_out_as_its_writer_would_lay_it_out(indent, fates):
    old, new, edit = [], [NEW], Edit([(None, NEW)])
    for number, (is_dropped, is_followed) in enumerate(fates):
        old.append({"name": f"c{number}", "description": "# // \N{PARTY POPPER}"})
        if is_dropped:
            edit.dropped.add(f"c{number}")
        else:
            new.append(old[-1])
        if is_followed:
            new.append(NEW | {"name": f"n{number}"})
            edit.added.append((f"c{number}", new[-1]))
    text = json.dumps({"schema": old}, indent=indent)
    expected = json.dumps({"schema": new}, indent=indent)
    assert rewritten(text, True, [(*contracts_in(text), edit)]) == expected + "\n"
