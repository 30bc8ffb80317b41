"""What the benchmarks share."""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.counting import adopt_orphans
from tests.harness.processes import Deployment

EXAMPLES = Path(__file__).parent.parent / "examples"
CORPORA = Path(os.environ.get("PREFLIGHT_CORPORA", Path(__file__).parents[2] / "shared/corpora"))
PREFLIGHT = Path(sys.executable).with_name("preflight")
# A shared machine's speed swings by a third within a minute, so Preflight and its peer take turns.
ROUNDS = 3


@contextmanager
def deployed(**settings: object) -> Iterator[Deployment]:
    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder), **settings) as deployment:
        yield deployment


def installed(requirement: str) -> Path:
    """The `bin` folder of an environment that has this peer from PyPI."""
    home = Path(__file__).parents[1] / ".cache/peers" / requirement
    if not (home / "installed").exists():
        uv = PREFLIGHT.with_name("uv")
        subprocess.run([uv, "venv", "--quiet", "--clear", "--python", sys.executable, home], check=True)
        subprocess.run([uv, "pip", "install", "-q", "--compile-bytecode", "--python", home, requirement], check=True)
        (home / "installed").touch()
    return home / "bin"


def started_cpu() -> float:
    """The seconds so far of the servers that this process runs, with all that they started.

    A browser that is replaced leaves orphans. Nobody here waits for them, so their time can still be read.
    """
    adopt_orphans()
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def tree_megabytes(pid: int) -> float:
    """Shared pages count once."""
    root, total = psutil.Process(pid), 0
    for process in (root, *root.children(recursive=True)):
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
    """Runs a command, and counts all its processes."""
    peak = 0.0

    def sample() -> None:
        nonlocal peak
        with suppress(psutil.Error):
            peak = max(peak, sum(tree_megabytes(each.pid) for each in psutil.Process(counter.pid).children()))

    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as report:
        counting = [sys.executable, "-IS", Path(__file__).with_name("counting.py"), report.fileno()]
        arguments = list(map(str, [*counting, *command]))
        counter = subprocess.Popen(arguments, stdout=stdout, pass_fds=[report.fileno()], **options)
        with repeating(sample, 0.2):
            if counter.wait():
                sys.exit(f"{command[0]} could not be run.")
        report.seek(0)
        stdout.seek(0)
        cpu, wall, status = report.read().split()
        return Measured(float(cpu), float(wall), peak, int(status), stdout.read())


def in_turns(*contenders: Callable[[], Measured]) -> list[Measured]:
    """The middle run of each, by its CPU."""
    rounds = [[run() for run in contenders] for _ in range(ROUNDS)]
    return [sorted(runs, key=lambda each: each.cpu_seconds)[ROUNDS // 2] for runs in zip(*rounds, strict=True)]
