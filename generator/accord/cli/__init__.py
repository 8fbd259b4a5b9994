"""The `accord` command. Each subcommand's module is imported only when it runs."""

from __future__ import annotations

import gc
import importlib
import io
import keyword
import sys

import click

from accord.cli.examples import WithExamples

_JOBS = {
    "Write contracts": "import scaffold lint explain coverage",
    "Enforce them in dbt": "generate rows accept selfcheck",
    "Review a change": "diff codeowners",
    "Monitor production": "status notify mute unmute report prune",
    "Use them outside dbt": "check validate sample export registry",
}
_COMMANDS = " ".join(_JOBS.values()).split()


class _Commands(WithExamples, click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for job, names in _JOBS.items():
            commands = {name: self.get_command(ctx, name) for name in names.split()}
            with formatter.section(job):
                formatter.write_dl(
                    [(name.ljust(width), c.get_short_help_str(100)) for name, c in commands.items()]
                )

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        # Only the GitHub Action in action.yml calls `action`, so the help does not list it.
        if cmd_name not in (*_COMMANDS, "action"):
            from accord.diagnostics import suggest

            ctx.fail(f"`{cmd_name}` is not a command. {suggest(cmd_name, _COMMANDS)}")
        module = f"{__name__}.{cmd_name}{'_' if keyword.iskeyword(cmd_name) else ''}"
        command: click.Command = importlib.import_module(module).command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dbt-accord", prog_name="accord")
def accord() -> None:
    """Data contracts that dbt enforces.

    A command exits 0 if all is well, 1 if it finds a problem in the data or the contracts, and 2
    if its input or its usage is wrong.
    """


def main() -> None:
    # A run builds millions of small objects and frees none, so garbage collection only costs time.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        accord(prog_name="accord")
    finally:
        # This keeps Python from collecting garbage once more as it exits.
        gc.freeze()
