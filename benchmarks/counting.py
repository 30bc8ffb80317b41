"""Runs a command, and writes the CPU seconds of all its processes, its seconds on the clock and its status.

The kernel adds a process's time to that of whoever waits for it. A browser's and the sandbox's children may outlive
their parents, so this process adopts them, and waits for each.
"""

import ctypes
import os
import resource
import sys
import time
from contextlib import suppress

PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        sys.exit("The benchmarks need Linux.")


def main(report: int, command: list[str]) -> None:
    adopt_orphans()
    os.set_inheritable(report, False)
    started = time.monotonic()
    _, status = os.waitpid(os.posix_spawnp(command[0], command, os.environ), 0)
    wall = time.monotonic() - started
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    os.write(report, f"{usage.ru_utime + usage.ru_stime} {wall} {os.waitstatus_to_exitcode(status)}".encode())


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
