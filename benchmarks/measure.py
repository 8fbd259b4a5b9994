from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

BIN = Path(sys.executable).parent


@dataclass(frozen=True)
class Sample:
    seconds: float
    megabytes: float
    cpu_seconds: float = 0


def run(
    folder: Path, *command: str | Path, environment: Mapping[str, str] = os.environ, code: int = 0
) -> Sample:
    log = folder / "command.log"
    timed = [sys.executable, "-I", Path(__file__).with_name("timed.py"), log, *command]
    exit_code, *measured = json.loads(subprocess.check_output(timed, cwd=folder, env=environment))
    if exit_code != code:
        raise SystemExit(f"{command} did not exit {code}:\n{log.read_text()[-3000:]}")
    return Sample(*measured)


def peer_programs(name: str, *requirements: str) -> Path:
    """The folder of a peer's programs, in an environment of its own."""
    environment = Path(__file__).parents[1] / f".venv-{name}"
    if not (environment / ".ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
        install = [BIN / "uv", "pip", "install", "--quiet", "--python", environment / "bin/python"]
        subprocess.run([*install, *requirements], check=True)
        (environment / ".ready").touch()
    return environment / "bin"


def in_turns(rounds: int, **work: Callable[[], Sample]) -> dict[str, list[Sample]]:
    """Alternates the contenders, so that a busy minute slows them all."""
    samples: dict[str, list[Sample]] = {name: [] for name in work}
    for _ in range(rounds):
        for name, once in work.items():
            samples[name].append(once())
    return samples


def by_cpu(samples: Mapping[str, Sequence[Sample]]) -> dict[str, list[Sample]]:
    """The same samples, with CPU time in place of the clock's."""
    return {
        name: [replace(sample, seconds=sample.cpu_seconds) for sample in theirs]
        for name, theirs in samples.items()
    }


def print_memory(
    title: str, samples: Mapping[str, Sequence[Sample]], *pairs: tuple[str, str]
) -> None:
    """For each pair of sides, the ratio of their median peaks."""
    peaks = {name: statistics.median(s.megabytes for s in samples[name]) for name in samples}
    ratios = (f"{top} {peaks[top] / peaks[bottom]:.2f}x {bottom}" for top, bottom in pairs)
    print(f"{title}, peak memory: {'; '.join(ratios)}", flush=True)


def print_ratio(title: str, samples: Mapping[str, Sequence[Sample]], top: str, bottom: str) -> None:
    pairs = zip(samples[top], samples[bottom], strict=True)
    ratios = sorted(a.seconds / b.seconds for a, b in pairs)
    sides = (
        f"{name} {statistics.median(s.seconds for s in samples[name]):.2f} s, "
        f"{max(s.megabytes for s in samples[name]):.0f} MB"
        for name in (top, bottom)
    )
    spread = f"{statistics.median(ratios):.2f}x, from {ratios[0]:.2f} to {ratios[-1]:.2f}"
    print(f"{title}: {spread} ({'; '.join(sides)})", flush=True)


def write(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
