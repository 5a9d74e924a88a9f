"""Runs the command given, and prints its seconds and peak megabytes.

A process starts with its parent's peak memory as its own, so the parent has to be as small as this.
"""

import resource
import subprocess
import sys
import time

began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - began, peak / (1e6 if sys.platform == "darwin" else 1e3))
