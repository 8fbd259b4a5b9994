# The clock stands at 2030-03-12 22:00 UTC.
- ["2030-03-11", "2030-03-12 20:00", "2030-03-12 20:00", "2030-03-12 20:00+00", 1899576000, "08:00", ~]
- ["2030-03-11", "2030-03-11 10:00", "2030-03-11 23:30", "2030-03-11 10:00+00", 1899453600, "18:30", ~]
- ["2030-03-10", "2030-03-10 23:59", "2030-03-10 12:00", "2030-03-10 12:00+00", 1899374400, "12:00", ~]
- ["2030-03-01", "2030-03-10 00:00", "2030-03-10 00:30", "2030-03-10 00:00+00", 1899331200, ~, ~]
- [~, ~, ~, ~, ~, ~, ~]
---
schema:
  - {name: day, type: date, min: 2030-03-10, max: 2030-03-11}  # fail 1
  - {name: utc_at, type: timestamp, max: now - 3 hours}  # fail 1
  - {name: berlin_at, type: timestamp, timezone: Europe/Berlin, max: now - 3 hours}  # pass
  - {name: zoned_at, type: timestamptz, min: "2030-03-10T13:00:00+01:00"}  # fail 1
  - {name: epoch_at, type: timestamp, physical_type: bigint, unit: s, min: 2030-03-11}  # fail 2
  - {name: opens, type: time, min: "08:00", max: "18:00"}  # fail 1
  - {name: never_at, type: timestamp}
quality:
  - {check: freshness, field: day, max_age: 1 day}  # pass; empty: fail 1
  - {check: freshness, field: day, max_age: 21 hours}  # fail 1; empty: fail 1
  - {check: freshness, field: utc_at, max_age: PT2H}  # pass; empty: fail 1
  - {check: freshness, field: utc_at, max_age: 119 minutes}  # fail 1; empty: fail 1
  - {check: freshness, field: berlin_at, max_age: 3h}  # pass; empty: fail 1
  - {check: freshness, field: berlin_at, max_age: 179m}  # fail 1; empty: fail 1
  - {check: freshness, field: zoned_at, max_age: 2h}  # pass; empty: fail 1
  - {check: freshness, field: zoned_at, max_age: 119m}  # fail 1; empty: fail 1
  - {check: freshness, field: epoch_at, max_age: 2h}  # pass; empty: fail 1
  - {check: freshness, field: epoch_at, max_age: 119m}  # fail 1; empty: fail 1
  - {check: freshness, field: never_at, max_age: 1 year}  # fail 1; empty: fail 1
  - {check: enum, field: day, values: [2030-03-11, 2030-03-10]}  # fail 1
  - {check: row_count_delta, max_decrease: 50%, baseline: {field: utc_at, per: day}}  # pass
  - {check: row_count_delta, max_decrease: 49%, baseline: {field: berlin_at, per: day}}  # fail 1
sla:
  field: utc_at
  freshness: 1 hour  # warn 1; empty: warn 1
