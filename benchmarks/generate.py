"""`accord generate` beside libyaml, at ten times the size, and with shared definitions."""

from __future__ import annotations

import sys
from pathlib import Path

from benchmarks.measure import BIN, Sample, by_cpu, in_turns, print_ratio, run, write

_COLUMNS = (
    "type: integer\n    nullable: false\n    min: 0\n    max: 100",
    "type: string\n    nullable: false\n    enum: [open, closed, held]",
    "type: timestamp\n    description: When it happened.",
)
_PARSE = """
import pathlib, time, yaml
texts = [path.read_bytes() for path in pathlib.Path('contracts').iterdir()]
started = time.perf_counter()
for text in texts:
    yaml.compose(text, yaml.CSafeLoader)
print(time.perf_counter() - started)
"""


class Project:
    def __init__(self, folder: Path, contracts: int, one_file: bool, shared: bool = False) -> None:
        self.folder = folder / f"generate-{contracts}-{one_file}-{shared}"
        names = [f"model_{number}" for number in range(contracts)]
        entries = "".join(f"  - name: {name}\n    description: A model.\n" for name in names)
        self.original = {"models/schema.yml": f"models:\n{entries}"} if one_file else {}
        files = {"dbt_project.yml": "name: bench", "accord.yml": "adapter: duckdb\n"}
        owner, kinds = "owner: sales", list(_COLUMNS)
        if shared:
            bodies = "".join(f"  d{n}:\n    {body}\n" for n, body in enumerate([*kinds, owner]))
            files["contracts/shared.yml"] = f"definitions:\n{bodies}"
            *kinds, owner = (f"use: d{n}" for n in range(len(kinds) + 1))
        columns = "".join(f"  - name: c{n}\n    {kinds[n % 3]}\n" for n in range(30))
        for name in names:
            files[f"models/{name}.sql"] = "{{ config(materialized='table') }} select 1"
            files[f"contracts/{name}.yml"] = f"version: 1.0.0\n{owner}\nschema:\n{columns}"
        write(self.folder, files)

    def generate(self) -> Sample:
        for path in self.folder.glob("models/*.yml"):
            path.unlink()
        write(self.folder, self.original)
        return run(self.folder, BIN / "accord", "generate")

    def check(self) -> Sample:
        return run(self.folder, BIN / "accord", "generate", "--check")

    def parse(self) -> Sample:
        """Without Python's start or reading the files, which Accord's time includes."""
        sample = run(self.folder, sys.executable, "-c", _PARSE)
        return Sample(float((self.folder / "command.log").read_text()), sample.megabytes)


def _with_definitions(folder: Path, rounds: int) -> None:
    """The same contracts, with every column's keys and the owner in definitions."""
    plain, shared = (Project(folder, 1000, False, shared) for shared in (False, True))
    samples = in_turns(rounds, plain=plain.generate, shared=shared.generate)
    written = (
        [p.read_text() for p in sorted(s.folder.glob("models/*.yml"))] for s in (plain, shared)
    )
    if next(written) != next(written):
        raise SystemExit("The two projects did not generate the same YAML.")
    print_ratio("1,000 contracts with definitions, CPU", by_cpu(samples), "shared", "plain")


def main(folder: Path, rounds: int) -> None:
    _with_definitions(folder, rounds)
    for one_file, layout in ((False, "a file each"), (True, "one schema.yml")):
        small, large = Project(folder, 200, one_file), Project(folder, 2000, one_file)
        samples = in_turns(
            rounds,
            libyaml=small.parse,
            generate_200=small.generate,
            check_200=small.check,
            generate_2000=large.generate,
            check_2000=large.check,
        )
        for command in ("generate", "check"):
            print_ratio(f"{layout}, against libyaml", samples, f"{command}_200", "libyaml")
            print_ratio(
                f"{layout}, ten times the work", samples, f"{command}_2000", f"{command}_200"
            )
