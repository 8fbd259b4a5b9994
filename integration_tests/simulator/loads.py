"""The raw rows under a relation, and the kinds of load that change them."""

import itertools
from datetime import timedelta
from random import Random

from simulator.rows import good_row, midnight
from simulator.rules import KINDS

DAYS_OF_PAST = 7


class Feed:
    """Its rows depend on the seed and its own loads alone, so shrinking leaves them as they are."""

    def __init__(self, seed, relation):
        self.seed, self.relation = seed, relation
        self.next_day = -DAYS_OF_PAST
        self._numbers = itertools.count(1)
        self._rows = []
        self._mended = {}
        """By its place among the rows, each bad row as it should be."""
        self._is_lost = None
        """Tells the rows that the last fault took away."""

    @property
    def rows(self):
        return [row for row in self._rows if row and not (self._is_lost and self._is_lost(row))]

    def load(self, event):
        kind, broken = event.loads.get(self.relation.name, ("good", None))
        self._event, self._written = event, event.day * 1440 + event.minute
        self._random = Random(f"{self.seed}/{self.relation.name}/{self._written}")
        self._spoil = KINDS[broken].spoil if broken else list
        self._arrive(event.day - 1)
        LOADS[kind](self)

    def _new_rows(self, random, day, count):
        name = self.relation.name
        return [
            good_row(random, name, next(self._numbers), day, self._written) for _ in range(count)
        ]

    def _arrive(self, before_day):
        for day in range(self.next_day, before_day):
            random = Random(f"{self.seed}/{self.relation.name}/day {day}")
            self._rows += self._new_rows(random, day, random.randint(4, 6))
        self.next_day = max(self.next_day, before_day)

    def _rewritten(self, row):
        # A model that appends would store the row twice.
        return row if self.relation.strategy == "append" else row._replace(written=self._written)

    def _mend(self):
        for place, row in self._mended.items():
            self._rows[place] = row and self._rewritten(row)
        self._mended, self._is_lost = {}, None

    def _spoil_rows(self, places):
        spoilt = self._spoil([self._rows[place] for place in places])
        for place, row in zip(places, spoilt, strict=True):
            self._mended[place], self._rows[place] = self._rows[place], row

    def _add_spoilt(self, day):
        # Two rows, so one is in each region, and they can share a key.
        self._rows += self._new_rows(self._random, day, 2)
        self._spoil_rows(range(len(self._rows) - 2, len(self._rows)))

    def unmended(self):
        """Yesterday's rows arrive, and the last fault stays."""
        self._arrive(self._event.day)

    def good(self):
        self._mend()
        self.unmended()

    def bad(self):
        self.good()
        self._add_spoilt(self._event.day - 1)

    def late(self):
        """Rows that are dated behind any mark."""
        self.good()
        self._add_spoilt(self._event.day - 4)

    def update(self):
        """Old rows get new values, and keep their times."""
        self.good()
        places = self._random.sample(range(4, 4 * (DAYS_OF_PAST - 1)), 2)
        for place in places:
            amount = self._random.randint(1, 100)
            self._rows[place] = self._rows[place]._replace(amount=amount, written=self._written)
        self._spoil_rows(places)

    def outage(self):
        """Yesterday's rows never come."""
        self._mend()
        self.next_day = self._event.day

    def future(self):
        self.outage()
        for row in self._new_rows(self._random, self._event.day - 1, 2):
            self._mended[len(self._rows)] = None
            self._rows.append(row._replace(seen=row.seen.replace(year=2096)))

    def _lose(self, is_lost):
        self.good()
        self._is_lost = is_lost

    def emptied(self):
        today = midnight(self._event.now)
        self._lose(lambda row: row.seen < today)

    def cut(self):
        """Only two days are left."""
        start = midnight(self._event.now) - timedelta(days=2)
        self._lose(lambda row: row.seen < start)

    def vanished(self):
        self._lose(lambda row: row.region == "south")


LOADS = {
    name: getattr(Feed, name)
    for name in "good unmended bad late update outage future emptied cut vanished".split()
}
