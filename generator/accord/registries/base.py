"""What each registry's module says about a subject."""

from __future__ import annotations

import importlib
import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from accord.contract.model import Contract
from accord.contract.registry_settings import FORMATS, RegistrySettings
from accord.diagnostics import Diagnostic, InputError, Position, Report, problem
from accord.formats.files import read_contracts
from accord.formats.registry import formats
from accord.yamltree import nodes
from accord.yamltree.parse import load

_BEFORE_A_REFERENCE = {"json-schema": r'"\$ref"\s*:\s*"', "protobuf": r'import\s+(?:public\s+)?"'}


class SchemaRefusedError(Exception):
    """Raised with the registry's reason."""


class SchemaVersion(NamedTuple):
    number: int
    format: str
    text: str
    references: Mapping[str, str] = {}
    """The texts of the schemas that this one references, by the names that it uses for them."""

    @contextmanager
    def saved(self, subject: str) -> Iterator[Path]:
        """Saves the schema and its references as temporary files, and gives the schema's path.

        No name from the registry becomes a path, and no error shows a temporary path.
        """
        suffix, before = formats()[self.format].suffix, _BEFORE_A_REFERENCE.get(self.format)
        files = {name: f"reference_{n}{suffix}" for n, name in enumerate(self.references)}
        texts = {files[name]: text for name, text in self.references.items()}
        with tempfile.TemporaryDirectory(prefix="accord-") as folder:
            for file, text in (texts | {f"subject{suffix}": self.text}).items():
                for name, saved in files.items() if before else ():
                    text = re.sub(f'({before}){re.escape(name)}(?=["#])', rf"\g<1>{saved}", text)
                Path(folder, file).write_text(text, encoding="utf-8", errors="replace")
            try:
                yield Path(folder, f"subject{suffix}")
            except InputError as error:
                title = f"{subject} version {self.number}"
                raise InputError(*(_moved(d, folder, title) for d in error.diagnostics)) from None


def _moved(diagnostic: Diagnostic, folder: str, title: str) -> Diagnostic:
    place = diagnostic.position
    if place is None or Path(folder).name not in place.file:
        return diagnostic
    title = title if Path(place.file).stem == "subject" else f"a reference of {title}"
    return Diagnostic(Position(title, place.line, place.column), diagnostic.message)


def contract_in(path: Path) -> Contract:
    """The contract in a saved schema. Of several messages, the first that no other uses counts."""
    report = Report()
    if path.suffix != ".proto":
        root = next(iter(load(path)), None)
        is_known = any(formats()[name].recognises(root) for name in FORMATS) if root else False
        if not is_known or not isinstance(root, nodes.Mapping):
            message = "The subject does not hold one record or object, so it has no columns."
            raise problem(Position(str(path)), f"{message} Choose another subject.")
    contracts = read_contracts([path], report, path.parent)
    report.stop_on_errors()
    return contracts[0]


def has_notes(contract: Contract) -> bool:
    """Whether the schema is an export of Accord's. Only its notes give a contract a `name`."""
    return "name" in contract.positions


class RegistrySubject(ABC):
    def __init__(self, name: str, settings: RegistrySettings, report: Report) -> None:
        self.name, self.settings, self.report = name, settings, report

    @abstractmethod
    def versions(self) -> list[SchemaVersion]:
        """The versions that are not deleted, oldest first."""

    @abstractmethod
    def mode(self) -> str | None:
        """The compatibility in lower case, such as `full_transitive`, or None if unknown."""

    @abstractmethod
    def refusals(self, new: SchemaVersion, versions: list[SchemaVersion]) -> list[str]:
        """Why the registry would refuse the new version. Nothing is changed."""

    @abstractmethod
    def push(self, new: SchemaVersion, first_mode: str | None) -> int:
        """Registers a version and gives its number, or raises SchemaRefusedError.

        `first_mode` is the compatibility to set with a subject's first version.
        """

    def preset_mode(self) -> str | None:
        """The compatibility that was set on the subject before it had a schema, or None."""
        return None

    def number_of(self, new: SchemaVersion) -> int | None:
        """The number of the version that equals `new`, for a registry that normalises schemas."""
        return None


def subject_in(settings: RegistrySettings, name: str, report: Report) -> RegistrySubject:
    try:
        address = urlsplit(settings.url)
        is_valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        is_valid = False
    if "@" in settings.url:
        fix = "Remove it, and set ACCORD_REGISTRY_USER and ACCORD_REGISTRY_PASSWORD."
        raise problem(None, f"The registry's URL holds a credential. {fix}")
    if not is_valid and (settings.url or settings.kind != "glue"):
        fix = "Give --url, or set `url` under `registry` in accord.yml."
        raise problem(None, f"The registry needs an http or https URL. {fix}")
    kind: type[RegistrySubject] = importlib.import_module(f"{__package__}.{settings.kind}").SUBJECT
    return kind(name, settings, report)
