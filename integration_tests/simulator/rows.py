"""The one shape that every relation has, and the values of a good row."""

import zlib
from collections import namedtuple
from datetime import timedelta

from simulator.scenario import FIRST_DAY

COLUMNS = {
    "id": "integer",
    "parent_id": "integer",
    "amount": "integer",
    "status": "text",
    "email": "text",
    "region": "text",
    "secret": "text",
    "pin": "integer",
    "seen": "timestamp",
    "written": "integer",
}
"""`written` grows with each load. By it, an incremental model finds its batch."""
SENSITIVE_COLUMNS = ("secret", "pin")
STATUSES = ("placed", "shipped", "returned")
REGIONS = ("north", "south")
PARENT_IDS = (1, 2, 3)
"""The first rows of every feed, to which good rows refer."""

Row = namedtuple("Row", COLUMNS)


def midnight(time):
    return time.replace(hour=0, minute=0, second=0, microsecond=0)


def secrets(feed, day):
    """The `secret` and `pin` of one day's rows. No other feed or day has them."""
    checksum = zlib.crc32(f"{feed}/{day}".encode())
    return f"zq{checksum:08x}", 700_000_000 + zlib.crc32(feed.encode()) % 999_999 * 100 + day + 20


def good_row(random, feed, number, day, written):
    secret, pin = secrets(feed, day)
    return Row(
        id=number,
        parent_id=random.choice(PARENT_IDS),
        amount=random.randint(1, 100),
        status=random.choice(STATUSES),
        email=f"user{number}@example.com",
        region=REGIONS[number % 2],
        secret=secret,
        pin=pin,
        seen=FIRST_DAY + timedelta(days=day, hours=14, minutes=random.randrange(540)),
        written=written,
    )
