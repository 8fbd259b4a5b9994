"""The manual's Python and its console examples do what it says."""

import re
import shlex
import sys
from types import SimpleNamespace

import pytest

from workspace import REPOSITORY, inside

PAGE = (REPOSITORY / "docs/guides/validation.md").read_text()
FIRST, PUBLISHER, CONSUMER, TEST = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
ORDERS = "order_id,status,amount,email\n1,placed,1,\n2,lost,1,\n3,placed,1.239,\n"


@pytest.fixture
def run(workspace):
    contract = re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1]
    workspace.write({"contracts/orders.yml": contract, "orders.csv": ORDERS})

    def run(code):
        names = {}
        exec(code, names)
        return SimpleNamespace(**names)

    with inside(workspace.root):
        yield run


def test_the_commands_print_what_is_shown(workspace, run):
    shown = re.findall(r"^\$ accord (.*)\n((?:[^$`].*\n)*)", PAGE, re.MULTILINE)
    assert len(shown) == 3
    for command, output in shown:
        assert workspace.accord(*shlex.split(command), code=None).output == output


def test_the_first_example_prints_its_comments(run, capsys):
    run(FIRST)
    assert capsys.readouterr().out.splitlines() == re.findall("^# (.*)", FIRST, re.MULTILINE)


def test_the_publisher(run):
    publish, sent = run(PUBLISHER).publish, []
    publish({"order_id": 1}, sent.append)
    with pytest.raises(ValueError, match=r"status\.enum"):
        publish({"order_id": 2, "status": "lost"}, sent.append)
    assert sent == ['{"order_id": 1}']


def test_the_consumer(run):
    handled, dead = [], {}
    run(CONSUMER).consume(['{"order_id": 1}', "{}", "{", "5"], handled.append, dead.__setitem__)
    assert handled == [{"order_id": 1}]
    assert list(dead) == ["{}", "{", "5"]


def test_the_pytest_test(run, monkeypatch):
    exported = [{"order_id": 1, "status": "placed", "amount": 1, "email": None}]
    monkeypatch.setitem(sys.modules, "shop", SimpleNamespace(export_orders=exported.copy))
    test = run(TEST).test_the_export_keeps_its_contract
    test()
    exported *= 2
    with pytest.raises(AssertionError, match=r"fail order_id\.unique"):
        test()
