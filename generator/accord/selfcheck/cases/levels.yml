# The clock stands at 2030-03-12 22:00 UTC. New York moved its clocks forward on 10 March.
- [eu, "2030-03-12 21:30", "2030-03-12 21:31", "2030-03-11 00:00", "2030-03-11"]
- [eu, "2030-03-11 23:59", "2030-03-12 00:01", "2030-03-11 23:59", "2030-03-10"]
- [us, "2030-03-11 00:00", "2030-03-11 00:03", "2030-03-10 23:59", "2030-03-10"]
- [us, "2030-03-10 06:00", "2030-03-10 06:10", "2030-03-10 01:00", "2030-03-01"]
- [~, "2030-03-09 12:00", ~, "2030-03-10 03:00", ~]
- [~, "2030-03-08 12:00", ~, ~, ~]
- [~, "2030-03-07 12:00", ~, ~, ~]
- [~, ~, ~, ~, ~]
---
schema:
  - {name: region, type: string}
  - {name: sent_at, type: timestamp}
  - {name: loaded_at, type: timestamp}
  - {name: york_at, type: timestamp, timezone: America/New_York}
  - {name: day, type: date}
quality:
  - {check: freshness, field: sent_at, max_age: 46h, group_by: region, where: region is not null}  # pass; empty: fail 1
  - {check: freshness, field: sent_at, max_age: 45h, group_by: region}  # fail 2; empty: fail 1
  - {check: row_count_delta, max_decrease: 0, group_by: region, baseline: {field: sent_at, per: day}}  # pass
  - {check: row_count_delta, max_decrease: 0, group_by: region, baseline: {field: york_at, per: day}}  # fail 2
  - {check: row_count_delta, max_decrease: 50%, group_by: [region], baseline: {relation: levels}}  # pass; empty: fail 3
  - {check: row_count_delta, max_increase: 1, season: week, baseline: {field: sent_at, per: day}}  # fail 1
  - {check: drift, of: rows, per: day, max_change: 100%}  # pass
  - {check: drift, of: rows, per: day, max_change: 0.9}  # fail 1
  - {check: drift, of: rows, per: day, max_change: 0, season: week}  # pass
  - {check: drift, of: null_ratio, field: region, per: day, max_change: 0.99}  # fail 1
  - {check: drift, of: distribution, field: region, per: day, max_distance: 0.75}  # pass
  - {check: drift, of: distribution, field: region, per: day, max_distance: 0.74}  # fail 1
sla:
  field: sent_at
  severity: error
  available_by:
    - {time: "21:29 UTC", field: sent_at}  # pass; empty: fail 1
    - {time: "22:00 UTC", field: day}  # pass; empty: fail 1
    - {time: "22:01 UTC", field: day, where: region = 'us'}  # pass; empty: fail 1
    - {time: "22:00 UTC", field: day, where: region = 'us'}  # fail 1; empty: fail 1
    - {time: "19:59 America/New_York", field: sent_at, where: region = 'us'}  # pass; empty: fail 1
    - {time: "20:00 America/New_York", field: sent_at, where: region = 'us'}  # fail 1; empty: fail 1
    - {time: "22:00 UTC", field: day, where: region = 'us', days: [mon]}  # pass; empty: fail 1
  volume:
    - {min: 1, max: 1, days: [fri]}  # pass; empty: fail 1
    - {min: 1, per: hour, days: [sun]}  # fail 1; empty: fail 1
    - {min: 1, max: 1, per: hour}  # pass; empty: fail 1
    - {min: 2, per: hour}  # fail 1; empty: fail 1
    - {max: 2, per: day}  # pass
    - {max: 1, per: day}  # fail 1
    - {min: 2, max: 2, per: day, field: york_at, where: region = 'eu'}  # pass; empty: fail 1
    - {expected: [4, 9], where: day is not null}  # warn 1; empty: warn 1
  completeness:
    - {min: 100%}  # pass
    - {min: 1%, where: region is null or region = 'us' and day = date '2030-03-01'}  # fail 1
    - {min: 50%, where: day is not null}  # pass; empty: fail 1
    - {min: 51%, where: day is not null}  # fail 1; empty: fail 1
    - {min: 1%, where: region is null or day = date '2030-03-01', season: week}  # pass
    - {min: 1%, where: region is null or day = date '2030-03-01', days: [sat, sun, mon]}  # pass
  latency:
    - {from: sent_at, to: loaded_at, percentile: 75, max: 3 minutes}  # pass
    - {from: sent_at, to: loaded_at, percentile: 76, max: 9 minutes}  # fail 1
    - {from: york_at, to: sent_at, max: 0s, where: day = date '2030-03-01'}  # pass
  retention:
    - {max_age: 130 hours}  # pass
    - {max_age: 129 hours}  # fail 1
    - {max_age: 64 hours, field: york_at}  # pass
    - {max_age: 63 hours, field: york_at}  # fail 1
    - {max_age: 11 days, field: day, severity: warn}  # pass
    - {max_age: 10 days, field: day, severity: warn}  # warn 1
