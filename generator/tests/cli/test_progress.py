"""A terminal shows what a command is waiting for. Other output gets nothing extra."""

import fcntl
import os
import re
import struct
import subprocess
import sys
import termios
from contextlib import suppress

import pytest

from accord.waiting import tell_watchers, waiting, watched_by

ERASE = "\r\x1b[K"
# The real command, with a dbt that fails once the file `go` exists.
ACCORD = """
import os, subprocess, time
from accord.cli import main
from accord.dbt.project import process

def stream(command, folder):
    while not os.path.exists("go"):
        time.sleep(0.02)
    yield "no warehouse"
    raise subprocess.CalledProcessError(2, command)

process.stream = stream
main()
"""


@pytest.fixture
def start(workspace):
    workspace.write({"models/orders.sql": "", "contracts/orders.yml": "schema: [{name: id}]"})

    def started(words, stderr):
        command = [sys.executable, "-c", ACCORD, *words.split()]
        environment = os.environ | {"TERM": "xterm"}
        return subprocess.Popen(
            command, cwd=workspace.root, env=environment, stdout=subprocess.PIPE, stderr=stderr
        )

    return started


@pytest.mark.parametrize(
    ("words", "columns", "expected"),
    [
        ("status", 80, r"Waiting for dbt run-operation accord\.read_history \(\d+ s\)"),
        ("import", 80, r"Asking dbt what is selected \(\d+ s\)"),
        ("coverage", 12, "Waiting for"),
    ],
)
def test_a_terminal_shows_the_wait_and_erases_it(workspace, start, words, columns, expected):
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    process, shown = start(words, terminal), ""
    os.close(terminal)
    # Linux raises an error at the end of a terminal's output.
    with suppress(OSError):
        while chunk := os.read(screen, 1000):
            shown += chunk.decode()
            if re.search("Waiting for|Asking dbt", shown):
                workspace.write({"go": ""})
    os.close(screen)
    assert (process.communicate()[0], process.returncode) == (b"", 2)
    *drawn, last = shown.split(ERASE)
    assert any(re.fullmatch(expected, line) for line in drawn), drawn
    assert re.match(r"\S*error:\S* dbt failed:\s+no warehouse", last), last


def test_a_pipe_gets_no_progress(workspace, start):
    process = start("status", subprocess.PIPE)
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(1.5)
    workspace.write({"go": ""})
    assert process.communicate() == (b"", b"error: dbt failed:\nno warehouse\n")


def test_a_commands_own_step_is_shown_before_a_detail():
    seen = []
    watched = watched_by(lambda wait: seen.append(wait and wait.text))
    with watched, waiting("dbt", is_detail=True), waiting() as show:
        tell_watchers()
        show("Building")
        tell_watchers()
    assert seen == ["dbt", "Building", "dbt", None, None]
