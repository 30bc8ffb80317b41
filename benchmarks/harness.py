"""What the benchmarks of the service share."""

import itertools
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.harness.processes import Deployment

EXAMPLES = Path(__file__).parent.parent / "examples"


@contextmanager
def deployed(**settings: object) -> Iterator[Deployment]:
    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder), **settings) as deployment:
        yield deployment


def _tree(pid: int) -> list[psutil.Process]:
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


def tree_cpu(pid: int) -> float:
    """Seconds, with those of the children that have ended."""
    total = 0.0
    for process in _tree(pid):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def tree_megabytes(pid: int) -> float:
    """Shared pages count once."""
    total = 0
    for process in _tree(pid):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def peak_megabytes(pid: int) -> float:
    """Of this one process, since it started."""
    line = next(each for each in Path(f"/proc/{pid}/status").read_text().splitlines() if each.startswith("VmHWM"))
    return int(line.split()[1]) / 1e3


@contextmanager
def repeating(task, seconds: float) -> Iterator[None]:
    stop = threading.Event()

    def loop() -> None:
        while not stop.wait(seconds):
            task()

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


class Verdicts:
    """Prints each figure beside its target. `status` is the exit status."""

    def __init__(self) -> None:
        self.status = 0

    def __call__(self, holds: object, line: str) -> None:
        self.status |= not holds
        print(f"{'ok   ' if holds else 'SHORT'} {line}", flush=True)


@dataclass(frozen=True)
class Measured:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float
    status: int
    stdout: bytes


def measure(command: Sequence[object], **options) -> Measured:
    """Runs a command, and counts all its processes.

    The sandbox's children are never waited for, so `getrusage` misses them. They are sampled instead, which loses at
    most one interval of each child's CPU.
    """
    unwaited: dict[psutil.Process, float] = {}
    peak, samples = 0.0, itertools.count()

    def sample() -> None:
        nonlocal peak
        with suppress(psutil.Error):
            if next(samples) % 10 == 0:
                peak = max(peak, tree_megabytes(child.pid))
            for process in _tree(child.pid):
                with suppress(psutil.Error):
                    if process in unwaited or (
                        "preflight.platform.sandbox.server" in process.cmdline() and process.ppid() != child.pid
                    ):
                        unwaited[process] = sum(process.cpu_times()[:2])

    with tempfile.TemporaryFile() as stdout:
        started = time.monotonic()
        child = subprocess.Popen(list(map(str, command)), stdout=stdout, **options)
        with repeating(sample, 0.02):
            _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        cpu = usage.ru_utime + usage.ru_stime + sum(unwaited.values())
        return Measured(cpu, time.monotonic() - started, peak, child.returncode, stdout.read())
