"""The manual's Python and its console examples do what it says."""

import re
import shlex
import sys
from datetime import date
from types import SimpleNamespace

import openpyxl
import pytest

from workspace import REPOSITORY, inside

PAGE = (REPOSITORY / "docs/guides/validation.md").read_text()
FIRST, PUBLISHER, CONSUMER, TEST = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
FILES_PAGE = (REPOSITORY / "docs/guides/files.md").read_text()


def contract_on(page):
    return {"contracts/orders.yml": re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]}


def commands_on(page):
    return re.findall(r"^\$ accord (.*)\n((?:[^$`].*\n)*)", page, re.MULTILINE)


@pytest.fixture
def run(workspace):
    workspace.write(contract_on(PAGE))

    def run(code):
        names = {}
        exec(code, names)
        return SimpleNamespace(**names)

    with inside(workspace.root):
        yield run


def test_the_commands_print_what_is_shown(workspace, run):
    shown = commands_on(PAGE)
    assert len(shown) == 2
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


def as_excel_stores(text):
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return date.fromisoformat(text)
    return float(text) if text[:1].isdigit() else text or None


@pytest.fixture
def spreadsheet(workspace):
    """The contract, the workbook and the CSV file of the guide to files."""
    book = openpyxl.Workbook()
    book.active.title = "May"
    for row in re.findall(r"^\| \*\*\d\*\* \|(.*)\|$", FILES_PAGE, re.MULTILINE):
        book.active.append([as_excel_stores(cell.strip()) for cell in row.split("|")])
    csv = "Order ID,Status,Amount,Order date\n1,placed,20.50,04/05/2026\n"
    workspace.write(contract_on(FILES_PAGE) | {"orders.csv": csv})
    book.save(workspace.root / "orders.xlsx")
    return workspace


def test_the_guide_to_files_prints_what_is_shown(spreadsheet):
    for (command, shown), code in zip(commands_on(FILES_PAGE), (1, 1, 2, 0), strict=True):
        output = spreadsheet.accord(*shlex.split(command), code=code).output
        assert output.endswith(shown[4:]) if shown.startswith("...\n") else output == shown

    book = openpyxl.load_workbook(spreadsheet.root / "rejected.xlsx")
    broken = [row[-1] for row in book.active.values]
    assert broken == ["accord_violations", "Status.enum", "Amount.type"]
    book.active["B2"], book.active["C3"] = "placed", 10
    book.save(spreadsheet.root / "rejected.xlsx")
    spreadsheet.accord("validate", "contracts/orders.yml", "rejected.xlsx", "valid.csv")


def test_the_guides_step_for_ci_marks_the_contracts_lines(spreadsheet):
    (step,) = re.findall(r"^- run: accord (.*)", FILES_PAGE, re.MULTILINE)
    output = spreadsheet.accord(*shlex.split(step), code=1).output
    assert re.findall(r"::error file=contracts/orders.yml,line=(\d)", output) == ["5", "4"]
