"""Fuzzing of our parsers and writers: `python -m benchmarks.faults.fuzz [SECONDS [NAME...]]`.

Whole files get random edits, and parsers get bytes from Atheris, which is guided by coverage. Crashing inputs are kept
in .cache/fuzz.
"""

import io
import multiprocessing
import os
import random
import re
import shutil
import subprocess
import sys
import traceback
from contextlib import redirect_stderr
from pathlib import Path

from benchmarks.harness import Verdicts

HOME = Path(__file__).parents[2] / ".cache/fuzz"


def fuzz(name: str, target, seeds: list[bytes], seconds: str) -> None:
    import atheris

    corpus = HOME / name
    # The inputs of earlier runs would take the whole time to read.
    shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir()
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    with (HOME / f"{name}.log").open("wb") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    options = [
        f"-max_total_time={seconds}",
        "-timeout=20",
        "-seed=1",
        "-print_final_stats=1",
        f"-artifact_prefix={corpus}-",
    ]
    atheris.Setup([name, str(corpus), *options], target)
    atheris.Fuzz()


def edit_at_random(seconds: str, names: tuple[str, ...]) -> None:
    """Without Atheris, under which a whole scan and fix is too slow to try many."""
    from benchmarks.faults.fuzz_targets import EDITING

    verdict = Verdicts()
    for name in (each for each in EDITING if each in (names or EDITING)):
        # By count, so that every machine tries the same inputs.
        count, crashes = 25 * int(seconds), {}
        for seed in range(count):
            data = random.Random(seed).randbytes(5 * (seed % 12))
            try:
                EDITING[name](data)
            except Exception:
                trace = traceback.format_exc()
                crashes.setdefault(re.findall(r'File ".*', trace)[-1], f"Input {seed}: {trace[-1500:]}")
                (HOME / f"{name}-crash-{seed}").write_bytes(data)
        verdict(not crashes, "\n".join([f"{name}: {count} inputs", *crashes.values()]))
    sys.exit(verdict.status)


def forked(function, *arguments) -> int:
    process = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    process.start()
    process.join()
    return process.exitcode


def main(seconds: str = "4", *names: str) -> int:
    if not (HOME / "tools/atheris").exists():
        uv = [Path(sys.executable).with_name("uv"), "pip", "install", "--quiet", "--python", sys.executable]
        subprocess.run([*uv, "--target", HOME / "tools", "atheris"], check=True)
    verdict = Verdicts()
    verdict.status = int(forked(edit_at_random, seconds, names) != 0)
    sys.path.append(str(HOME / "tools"))
    import atheris

    # Instrumenting is slow, so it is done once, and each target gets a fork.
    with redirect_stderr(io.StringIO()), atheris.instrument_imports(include=["preflight"]):
        from benchmarks.faults.fuzz_targets import TARGETS
    for name in (each for each in TARGETS if each in (names or TARGETS)):
        status = forked(fuzz, name, *TARGETS[name], seconds)
        log = (HOME / f"{name}.log").read_text(errors="replace")
        runs, edges = (re.findall(pattern, log) or [0] for pattern in (r"executed_units: (\d+)", r" cov: (\d+)"))
        verdict(status == 0, f"{name}: {runs[-1]} inputs, {edges[-1]} edges")
        if status:
            print(log[-3000:], flush=True)
    return verdict.status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
