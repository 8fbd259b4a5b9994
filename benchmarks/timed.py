"""`timed.py LOG COMMAND...` runs the command, and prints its exit code, time and peak memory.

A process's peak starts at its parent's, so the command needs a parent as small as this one.
"""

import json
import resource
import subprocess
import sys
import time

log, *command = sys.argv[1:]
with open(log, "w") as output:
    started = time.perf_counter()
    code = subprocess.call(command, stdout=output, stderr=output)
    seconds = time.perf_counter() - started
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(json.dumps([code, seconds, megabytes, usage.ru_utime + usage.ru_stime]))
