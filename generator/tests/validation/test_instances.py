"""A pydantic or dataclass instance is judged as the record that it would be sent as."""

import dataclasses
import subprocess
import sys
from decimal import Decimal
from pathlib import PurePosixPath

import pydantic
import pytest

import accord
from data_forms import broken

CONTRACT = """
    model: orders
    schema:
      - {name: orderId, type: integer, nullable: false, min: 1}
      - {name: total, type: "decimal(6,2)", nullable: false, max: 10}
      - name: lines
        type: array
        items: {type: struct, fields: [{name: unitCount, type: integer, nullable: false, min: 1}]}
"""


class Line(pydantic.BaseModel):
    units: int = pydantic.Field(serialization_alias="unitCount")


class Order(pydantic.BaseModel):
    number: int = pydantic.Field(serialization_alias="orderId")
    lines: list[Line]
    token: str = pydantic.Field("t", exclude=True)

    @pydantic.computed_field
    def total(self) -> Decimal:
        return Decimal("2.50") * sum(line.units for line in self.lines)


@pydantic.dataclasses.dataclass
class CheckedLine:
    units: int = pydantic.Field(serialization_alias="unitCount")


PlainLine = dataclasses.make_dataclass("PlainLine", ["unitCount"], slots=True)
PlainOrder = dataclasses.make_dataclass("PlainOrder", ["orderId", "total", "lines"])
ORDERS = {
    "pydantic": lambda n, units: Order(number=n, lines=[Line(units=u) for u in units]),
    "dataclass": lambda n, units: PlainOrder(n, 2.5 * sum(units), list(map(PlainLine, units))),
    "mixed": lambda n, units: PlainOrder(n, 2.5 * sum(units), [Line(units=u) for u in units]),
    "dict": lambda n, units: {
        "orderId": n,
        "total": 2.5 * sum(units),
        "lines": list(map(CheckedLine, units)),
    },
}


@pytest.mark.parametrize("make", ORDERS.values(), ids=ORDERS)
def test_an_instance_is_its_record(load, make):
    contract, good, bad = load(CONTRACT), make(1, [1, 2]), make(0, [0, 5])
    rules = {"orderId.range", "total.range", "lines[].unitCount.range"}
    assert contract.violations(good) == []
    assert {violation.rule for violation in contract.violations(bad)} == rules
    assert broken(contract.validate(iter([good, bad]))) == dict.fromkeys(rules, 1)
    with pytest.raises(accord.DataError, match="call `violations`"):
        contract.validate(good)


def test_pydantics_own_types_count_as_they_are_written(load):
    class Page(pydantic.BaseModel):
        url: pydantic.HttpUrl
        path: PurePosixPath
        tags: set[str]

    contract = load("""
        schema:
          - {name: url, type: string, pattern: '^https:'}
          - {name: path, type: string, enum: [a/b]}
          - {name: tags, type: array, items: {type: string, max_length: 1}}
    """)
    page = Page(url="http://example.com", path="a/b", tags={"a", "bc"})
    wanted = {"url.pattern": 1, "tags[].length": 1}
    assert {violation.rule: 1 for violation in contract.violations(page)} == wanted
    assert broken(contract.validate([page])) == wanted


def test_a_value_of_another_type_is_not_quoted_in_a_warning(load, recwarn):
    contract = load("schema: [{name: unitCount, type: integer, classification: pii}]")
    found = contract.violations(Line.model_construct(units="secret"))
    assert [violation.rule for violation in found] == ["unitCount.type"]
    assert not recwarn


def test_a_class_is_not_a_record(orders):
    for kind in (Order, PlainOrder):
        assert [violation.rule for violation in orders.violations(kind)] == ["readable"]


def test_a_dataclass_needs_no_pydantic(workspace, orders):
    code = """
import accord, dataclasses, sys
order = dataclasses.make_dataclass("Order", ["id"])(1)
print(accord.load("orders.yml").violations(order), "pydantic" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=workspace.root, text=True)
    assert printed == "[] False\n"
