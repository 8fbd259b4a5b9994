"""`import --update` edits a contract's own lines, and never a definition's."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from accord.dbt.drafting.rewriting import Edit, UneditableError
from accord.dbt.drafting.updater import Updater
from reading import read_all

SHARED = "definitions:\n  money: {type: integer, min: 0}\n  audited: {schema: {at: timestamp}}\n"


def updated(folder, text, edit, **beside):
    (contract,) = read_all(folder, text, **beside)
    updater = Updater(SimpleNamespace(dbt=SimpleNamespace(project=SimpleNamespace(root=folder))))
    updater._rewrite(Path(contract.position.file), [(contract, edit)])
    return updater.changes[0].new.decode()


def test_a_new_type_goes_beside_the_use(tmp_path):
    edit = Edit(retyped={"v": {"name": "v", "type": "bigint"}})
    text = updated(tmp_path, "schema:\n  - {name: v, use: money}\n", edit, shared_yml=SHARED)
    assert text == "schema:\n  - {name: v, type: bigint, use: money}\n"


def test_a_definitions_columns_are_left_to_the_user(tmp_path):
    with pytest.raises(UneditableError, match="the definition `audited`"):
        updated(tmp_path, SHARED + "use: audited", Edit(dropped={"at"}))
