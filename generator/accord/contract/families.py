"""How contracts belong together: the major versions of one name, and consumers' files."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from accord.contract.model import Contract, Status
from accord.diagnostics import Report


def families(contracts: Iterable[Contract]) -> dict[str, list[Contract]]:
    """The producers' contracts by name."""
    found = defaultdict(list)
    for contract in contracts:
        if contract.expects is None:
            found[contract.name].append(contract)
    return found


def with_expectations(contracts: Sequence[Contract]) -> list[Contract]:
    by_producer = defaultdict(list)
    for contract in contracts:
        if contract.expects and contract.status.is_binding:
            by_producer[contract.expects.contract].append(contract)

    def completed(contract: Contract) -> Contract:
        theirs = (
            e for e in by_producer[contract.name] if e.expects and e.expects.applies_to(contract)
        )
        return replace(contract, expectations=tuple(theirs))

    return [completed(c) if c.name in by_producer else c for c in contracts]


def with_family_names(contracts: Sequence[Contract], report: Report) -> list[Contract]:
    """Gives a new major's file, such as orders_v2.yml, the name of the older contract.

    A file that states no `name` would otherwise be a separate contract, named after the file.
    """
    by_name = families(contracts)
    return [_named(contract, by_name, report) for contract in contracts]


def _named(contract: Contract, by_name: dict[str, list[Contract]], report: Report) -> Contract:
    if "name" in contract.positions or contract.major is None or not contract.is_in_force:
        return contract
    copy = re.fullmatch(rf"(.+?)(\.v|[._-]?v?){contract.major}", contract.name, re.IGNORECASE)
    for older in by_name.get(copy[1], ()) if copy else ():
        assert copy
        if older.major is None or older.major >= contract.major or not older.is_in_force:
            continue
        bindings = {(side.resource, side.model_version) for side in (older, contract)}
        # Otherwise orders_v2.yml may be the contract of a separate model, orders_v2.
        is_certain = len(bindings) == 1 and (contract.resource is not None or copy[2] == ".v")
        fix = f"Add `name: {older.name}`"
        if is_certain:
            taken = f"Accord takes it for version {contract.major} of the contract `{older.name}`"
            report.warn(contract.position, f"This file has no `name`, so {taken}. {fix}.")
            return replace(contract, name=older.name)
        if older.status is Status.DEPRECATED:
            message = f"This file has no `name`, so it is a separate contract, `{contract.name}`."
            fix += f" if it is the next major version of `{older.name}`."
            report.warn(contract.position, f"{message} {fix}")
    return contract
