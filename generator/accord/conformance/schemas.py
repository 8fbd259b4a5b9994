"""Finds the schema that a user names, and checks it against a contract."""

from __future__ import annotations

import inspect
import re
from pathlib import Path
from typing import Any

from accord.conformance.classes import shapes_of_class
from accord.conformance.classes.hints import Hints
from accord.conformance.classes.importing import imported, running_users_code
from accord.conformance.classes.places import place_of
from accord.conformance.files import producer_of
from accord.conformance.judging import Verdict, judge
from accord.conformance.shapes import Producer
from accord.contract.model import Contract
from accord.diagnostics import Diagnostic, InputError, Position, Report, display_path, problem
from accord.formats.files import read_schema
from accord.formats.registry import formats
from accord.formats.shared.exporting import Request
from accord.formats.shared.notes import is_export
from accord.warehouses import warehouse

_KINDS = "a pydantic model, a dataclass, a TypedDict, or a SQLAlchemy class or table"


def check(contract: Contract, schema: str, report: Report) -> Verdict:
    named = re.fullmatch(r"(.+?)(?:::?(?![/\\])|#)([^:#]+)", schema)
    place, name = (schema, "") if Path(schema).is_file() or not named else named.groups()
    is_python = place.lower().endswith(".py")
    if Path(place).is_file() and not (is_python and name):
        return _judged(contract, _of_file(Path(place), name, contract, report))
    if not name or not (is_python or all(map(str.isidentifier, place.split(".")))):
        fix = "Give a schema's file, or a class as module:Class or file.py:Class."
        raise problem(None, f"`{place}` is not a file. {fix}")
    with running_users_code(schema):
        return _judged(contract, _of_class(imported(place, name), place, name))


def _of_file(path: Path, part: str, contract: Contract, report: Report) -> Producer:
    try:
        return producer_of(read_schema(path, part, contract.name, report), display_path(path))
    except InputError as error:
        if path.suffix.lower() != ".py":
            raise
        message = f"Name the class, as in {path}:Order, so that Accord can import it."
        raise InputError(Diagnostic(Position(display_path(path)), message)) from error


def _of_class(given: Any, module: str, name: str) -> Producer:
    shapes = Hints(shapes_of_class).shapes(given)
    position = place_of(given) or Position(module)
    if any(shape.kind == "unknown" for shape in shapes):
        is_old = hasattr(given, "__fields__") and hasattr(given, "__config__")
        fix = "Accord reads pydantic 2, and not pydantic 1." if is_old else "Name one of these."
        raise problem(position, f"`{name}` is not {_KINDS}. {fix}")
    is_exported = is_export(inspect.getcomments(inspect.getmodule(given)) or "")
    return Producer(name, position, shapes, "pydantic" if is_exported else None)


def _judged(contract: Contract, producer: Producer) -> Verdict:
    """Judges the producer. If it is an export, excuses the clauses that its format can't hold."""
    export = formats()[producer.export_format].export if producer.export_format else None
    request = Request(warehouse=warehouse(producer.adapter) if producer.adapter else None)
    omissions = export(contract, request).omissions if export else []
    return judge(contract, producer, {omission.clause: omission.reason for omission in omissions})
