"""Reads contract text, and gives it back in the main spelling."""

import textwrap
from pathlib import Path

from accord.diagnostics import Report
from accord.formats.files import read_contracts, read_document
from accord.formats.native.writer import contract_data
from accord.formats.shared.links import Links
from accord.yamltree.parse import load_bytes


def read_all(folder, text, name="orders.yml", **beside):
    (folder / name).write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
    for file, content in beside.items():
        (folder / file.replace("_", ".")).write_text(textwrap.dedent(content))
    report = Report()
    contracts = read_contracts([folder], report, folder)
    report.stop_on_errors()
    return contracts


def read(folder, text, name="orders.yml", **beside):
    (contract,) = read_all(folder, text, name, **beside)
    return contract_data(contract)


def contracts_in(text):
    report = Report()
    documents = load_bytes(text.encode(), "c.yml")
    found = [
        c for document in documents for c in read_document(document, "c", Links(Path()), report)
    ]
    report.stop_on_errors()
    return found
