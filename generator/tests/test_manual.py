"""What the manual shows is what the product takes."""

import re

import pytest
import yaml

from accord.cli import accord
from accord.rules import rule_kinds
from workspace import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/**/*.md"))]
BLOCKS = [
    pytest.param(block, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, block in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL))
    if block.startswith(
        ("# contracts/", "# accord.yml", "- {check", "sla:", "changes:", "customProperties:")
    )
]
SCHEMA = """model: orders
schema:
  {order_id: int, customer_id: int, amount: double, status: text, email: text, tags: array,
   ordered_at: timestamp, loaded_at: timestamp}
"""


@pytest.mark.parametrize("block", BLOCKS)
def test_each_contract_and_setting_generates(workspace, block):
    files = {
        f"models/{name}.sql": ""
        for name in ("orders", "customers", "carriers", "fct_shipments", "fct_orders")
    }
    if block.startswith("#"):
        files |= {"contracts/orders.yml": SCHEMA, block.split()[1]: block}
        if "new_rows" in block:
            files["models/orders.sql"] = "{{ config(materialized='incremental') }}"
    elif block.startswith("customProperties"):
        table = {"name": "orders", "properties": [{"name": "id"}], **yaml.safe_load(block)}
        files["contracts/orders.yml"] = yaml.safe_dump({"apiVersion": "v3.1.0", "schema": [table]})
    else:
        files["contracts/orders.yml"] = (
            SCHEMA
            + ("quality:\n" + block if block.startswith("-") else block)
            + "\n"
            + "sla: {field: ordered_at}" * block.startswith("-")
        )
    files.setdefault("accord.yml", "development_targets: [dev, ci]")
    generated = workspace.write(files).json("generate")
    assert generated["contracts"] > 0
    assert len(generated["not_enforced"]) == block.count("check: external")


def test_links_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], (
                    f"{page.name}: {anchor}"
                )


def test_every_command_flag_and_rule_is_described():
    commands, manual = (
        (REPOSITORY / "docs/reference/commands.md").read_text(),
        "".join(page.read_text() for page in PAGES),
    )
    for name in accord.list_commands(None):
        flags = [
            parameter.opts[0]
            for parameter in accord.get_command(None, name).params
            if parameter.opts[0].startswith("--")
        ]
        assert [word for word in (f"accord {name}", *flags) if word not in commands] == []
    assert [
        check
        for check in rule_kinds()
        if f"check: {check}" not in manual and f"  {check}:" not in manual
    ] == []


def test_troubleshooting_quotes_messages_that_accord_prints():
    rows = re.findall(r"^\| (`.*?) \|", (REPOSITORY / "docs/troubleshooting.md").read_text(), re.M)
    quoted = [text for row in rows for text in re.findall(r"`(.*?)`", row)]
    files = [*REPOSITORY.glob("generator/accord/**/*.py"), *REPOSITORY.glob("macros/**/*.sql")]
    source = "".join(file.read_text() for file in files)
    assert len(quoted) > 15 and [text for text in quoted if text not in source] == []
