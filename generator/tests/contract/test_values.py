from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.contract import quantities as q
from accord.contract.patterns import parse_pattern
from accord.contract.types import parse_type

PARSERS = [getattr(q, name) for name in dir(q) if name.startswith("parse_")]


@pytest.mark.parametrize(
    ("parse", "text", "meaning"),
    [
        (q.parse_duration, "PT15M", "15 minutes"),
        (q.parse_duration, "1h 30m", "90 minutes"),
        (q.parse_duration, "1 year", "365 days"),
        (q.parse_amount, "10 %", "10%"),
        (q.parse_share, "0.02", "2%"),
        (q.parse_number, "1_000", "1000"),
        (q.parse_date, "31 Jan 2030", "2030-01-31"),
        (q.parse_moment, "now+1d", "now + 1 day"),
        (q.parse_version, "v2.1", "2.1.0"),
        (q.parse_zone, "europe/berlin", "Europe/Berlin"),
        (parse_type, "NUMERIC( 12 , 2 )", "decimal(12,2)"),
        (parse_type, "character varying(9)", "varchar(9)"),
        (parse_type, "int8[]", "array<bigint>"),
    ],
)
def test_spellings(parse, text, meaning):
    assert str(parse(text)) == meaning


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (q.parse_date, "01/02/2030", "ambiguous"),
        (q.parse_number, "1,000", "comma"),
        (q.parse_share, "5", "not a share"),
        (q.parse_duration, "2 huors", "Did you mean `hour`"),
        (parse_type, "intger", "Did you mean `integer`"),
        (parse_pattern, "(a", "not valid"),
        (parse_pattern, "a++", "disagree"),
    ],
)
def test_refusals(parse, text, message):
    with pytest.raises(ValueError, match=message):
        parse(text)


@given(st.text(max_size=20) | st.text("0123456789.,:-+%eTPHMdnow ()[]\\{}?", max_size=20))
def test_parsers_raise_nothing_but_value_errors(text):
    for parse in [*PARSERS, parse_type, parse_pattern]:
        with suppress(ValueError):
            assert parse(text) is not None


@given(st.integers(0, 10**12))
def test_a_duration_reads_back(milliseconds):
    duration = q.Duration(Decimal(milliseconds) / 1000)
    assert q.parse_duration(str(duration)) == duration
