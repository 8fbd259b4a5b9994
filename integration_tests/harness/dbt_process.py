"""Runs dbt's command line in a child of a process that has dbt imported, which saves seconds."""

import multiprocessing
import os
import sys

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["dbt.cli.main", "dbt.task.build", "dbt.task.run_operation"])


def _run(folder, arguments, log, environment):
    os.chdir(folder)
    os.environ.update(environment)
    descriptor = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    from dbt.cli.main import cli

    sys.argv = ["dbt", *arguments]
    cli(arguments)


def start_dbt(folder, arguments, log):
    process = _CONTEXT.Process(target=_run, args=(folder, arguments, log, dict(os.environ)))
    process.start()
    return process
