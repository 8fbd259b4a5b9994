import pytest

import accord

ORDERS = """
    name: orders
    schema:
      - {name: id, type: integer, primary_key: true}
      - {name: code, type: string, pattern: '^[0-9]{3}$'}
      - {name: note, type: string}
      - {name: amount, type: "decimal(6,2)", min: 0}
      - {name: day, type: date}
      - {name: paid, type: boolean}
"""


@pytest.fixture
def load(workspace):
    def load(text=ORDERS):
        workspace.write({"orders.yml": text})
        return accord.load(workspace.root / "orders.yml")

    return load


@pytest.fixture
def orders(load):
    return load()
