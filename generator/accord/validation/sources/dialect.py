"""The options that say how files are written."""

from __future__ import annotations

import re
from dataclasses import dataclass

from accord.validation.results import refusal


def _is_a_whole_date(form: str) -> bool:
    fields = "".join(sorted(re.findall("%-?(?![-aA])(.?)", form), key=str.lower))
    return bool(re.fullmatch("([bB]d|dm|j)[yY]", fields))


@dataclass(frozen=True)
class Dialect:
    """What the user says about how the files are written."""

    nulls: tuple[str, ...] = ()
    decimal: str | None = None
    date_format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    format: str | None = None
    backslash: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise refusal(None, "--decimal takes a point or a comma.")
        if self.backslash not in (None, "text", "escape"):
            raise refusal(None, "--backslash takes `text` or `escape`.")
        if self.date_format and not _is_a_whole_date(self.date_format):
            raise refusal(None, "--date-format gives the date without its time, like %d/%m/%Y.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            message = f"`{self.encoding}` is not an encoding. Give one such as cp1252 or utf-16."
            raise refusal(None, message) from None
