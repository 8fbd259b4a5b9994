"""JSON has no exact decimals, so an exported schema accepts a decimal as a number or as text."""

from __future__ import annotations

import re

from accord.contract.types import DataType

_WRITTEN = re.compile(r"\^(-\?)?(0|\\d\+|\\d\{1,\d+\})\(\\\.(0\+|\\d\+|\\d\{1,\d+\}0\*)\)\?\$")


def decimal_pattern(data_type: DataType, is_unsigned: bool) -> str:
    whole, fraction = r"\d+", r"\d+"
    if data_type.size:
        scale = data_type.scale or 0
        whole = rf"\d{{1,{data_type.size - scale}}}" if data_type.size > scale else "0"
        fraction = rf"\d{{1,{scale}}}0*" if scale else "0+"
    return rf"^{'' if is_unsigned else '-?'}{whole}(\.{fraction})?$"


def is_decimal_pattern(pattern: str) -> bool:
    return bool(_WRITTEN.fullmatch(pattern))
