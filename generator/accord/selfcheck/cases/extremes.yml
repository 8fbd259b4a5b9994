- ["1e300", "30000000000000000000000000000", placed, ""]
- ["-3e40", "30000000000000000000000000001", "placed ", abc]
- ["1.5e30", "3", "010", "abc\n"]
- ["0.75", ~, "010 ", ~]
---
schema:
  - {name: huge, type: double, multiple_of: 0.5}  # fail 1
  - {name: long_whole, type: "decimal(29,0)", multiple_of: 1.5}  # fail 1
  - {name: padded, type: string, enum: [placed, "010"]}  # fail 2
  - {name: maybe_empty, type: string, pattern: '^[a-z]*$'}  # fail 1
quality:
  - {check: range, field: huge, multiple_of: 0.75}  # fail 1
  - {check: range, field: huge, multiple_of: 1000}  # fail 1
  - {check: enum, field: padded, values: ["010"]}  # fail 3
  - {check: pattern, field: maybe_empty, pattern: '^$'}  # fail 2
