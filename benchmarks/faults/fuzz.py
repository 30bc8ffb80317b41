"""Coverage-guided fuzzing of the parsers that we wrote, with Atheris. Crashing inputs are kept in .cache/fuzz."""

import re
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import Verdicts

HOME = Path(__file__).parents[2] / ".cache/fuzz"
NAMES = ("content", "cmap", "intake", "word", "sitemap", "url", "digest", "cursor")


def fuzz(name: str, seconds: str) -> None:
    sys.path.append(str(HOME / "tools"))
    import atheris

    with atheris.instrument_imports(include=["preflight"]):
        from benchmarks.faults.fuzz_targets import TARGETS
    target, seeds = TARGETS[name]
    corpus = HOME / name
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    options = [
        f"-max_total_time={seconds}",
        "-timeout=20",
        "-seed=1",
        "-print_final_stats=1",
        f"-artifact_prefix={corpus}-",
    ]
    atheris.Setup([name, str(corpus), *options], target)
    atheris.Fuzz()


def main(seconds: str = "30", only: str = "") -> int:
    if only:
        return fuzz(only, seconds)
    if not (HOME / "tools/atheris").exists():
        uv = [Path(sys.executable).with_name("uv"), "pip", "install", "--quiet", "--python", sys.executable]
        subprocess.run([*uv, "--target", HOME / "tools", "atheris"], check=True)
    verdict = Verdicts()
    for name in NAMES:
        done = subprocess.run(
            [sys.executable, "-m", "benchmarks.faults.fuzz", seconds, name],
            capture_output=True,
            text=True,
            errors="replace",
        )
        runs, edges = (
            re.findall(pattern, done.stderr) or [0] for pattern in (r"executed_units: (\d+)", r" cov: (\d+)")
        )
        verdict(done.returncode == 0, f"{name}: {runs[-1]} inputs, {edges[-1]} edges")
        if done.returncode:
            print(done.stdout[-2500:], done.stderr[-500:])
    return verdict.status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
