"""Which old contract each new one succeeds. Files and their names play no part."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from accord.changes.compare import same_relation
from accord.contract.model import Contract

Succession = tuple[Contract | None, Contract | None]


def _major(contract: Contract) -> int:
    return -1 if contract.major is None else contract.major


def successions(
    old: Sequence[Contract],
    new: Sequence[Contract],
    share_a_table: Callable[[Contract, Contract], bool],
) -> Iterator[Succession]:
    """Pairs each new contract with its old one. None stands for an added or a removed contract.

    A new major version is compared with the highest old major, even if that stays beside it.
    """
    earlier: dict[str, dict[int, Contract]] = defaultdict(dict)
    for contract in old:
        earlier[contract.name][_major(contract)] = contract
    staying = {(contract.name, _major(contract)) for contract in new}
    left = {id(c): c for c in old if (c.name, _major(c)) not in staying}
    strangers = []
    for contract in sorted(new, key=lambda contract: (contract.name, _major(contract))):
        majors = earlier[contract.name]
        was = majors.get(_major(contract))
        in_force = [major for major, other in majors.items() if other.status.is_binding]
        highest = majors[max(in_force or majors)] if majors else None
        # A draft of a new major is judged when it comes into force.
        is_new = was is None or not was.status.is_binding
        follows = contract.status.is_binding and highest and _major(highest) < _major(contract)
        if (is_new and follows) or (was is None and id(highest) in left):
            was = highest
        if was:
            left.pop(id(was), None)
            yield was, contract
        else:
            strangers.append(contract)
    names = {name for name, _ in staying}
    for contract in strangers:
        unnamed = (c for c in left.values() if c.name not in names)
        was = next(
            (c for c in unnamed if _is_renamed(c, contract) or share_a_table(c, contract)), None
        )
        yield (left.pop(id(was)) if was else None), contract
    yield from ((contract, None) for contract in left.values())


def _is_renamed(old: Contract, new: Contract) -> bool:
    return same_relation(old, new) or (len(old.columns) > 1 and old.columns == new.columns)
