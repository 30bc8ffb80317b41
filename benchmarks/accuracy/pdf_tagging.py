"""The tagger against authors' own tags: `python -m benchmarks.accuracy.pdf_tagging [--exported]`."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy.pdf_facts import is_crash
from benchmarks.harness import CORPORA, PREFLIGHT, Verdicts
from preflight.engines.pdf.layout.analysis.learned import deciding
from preflight.repair.contract import FixOptions, FixRequest
from preflight.repair.pdf.fixer import fix
from training.corpus import CACHE, Sample, real_samples, scorer

FOLDS = CACHE / "folds"
TARGETS = {"tagging.txt": 0.91, "tax forms": 0.72, "other keys": 0.88}
KEPT_TARGET = 0.98


def answer_keys() -> list[Path]:
    return [CORPORA / name for name in (CORPORA / "tagging.txt").read_text(encoding="utf-8").split()]


def stripped(keys: list[Path], folder: Path) -> list[Path]:
    """Under numbers, since a file's name may give the answer away."""
    folder.mkdir()
    files = [folder / f"{number:03}.pdf" for number in range(len(keys))]
    for key, bare in zip(keys, files, strict=True):
        scorer().strip(key, bare)
    return files


def scores(keys: list[Path]) -> list[dict[str, float | None]]:
    """A file that is refused or left untagged scores as its bare copy does."""
    with tempfile.TemporaryDirectory() as name:
        files, output = stripped(keys, Path(name, "bare")), Path(name, "fixed")
        subprocess.run([PREFLIGHT, "fix", Path(name, "bare"), "--output-dir", output], capture_output=True, check=False)
        fixed = {path.name: path for path in output.rglob("*.pdf")}
        return [scorer().score(key, fixed.get(bare.name, bare)) for key, bare in zip(keys, files, strict=True)]


def _are_folds_fresh() -> bool:
    """Whether they are newer than the code that trains them and works out their features."""
    folders = Path(__file__).parents[2] / "training", Path(deciding.__file__).parents[1]
    changed = max(file.stat().st_mtime for folder in folders for file in folder.rglob("*.py"))
    return (FOLDS / "sources.json").exists() and (FOLDS / "sources.json").stat().st_mtime > changed


def left_out_scores(samples: list[Sample]) -> Iterator[dict[str, float | None]]:
    """Each by models that never saw its source. They are trained here, unless `make train` has left them."""
    if not _are_folds_fresh():
        from training.train import train_all

        train_all(FOLDS / "all")
    folds = json.loads((FOLDS / "sources.json").read_text(encoding="utf-8"))
    request = FixRequest(frozenset(), FixOptions(pictures=False, break_signatures=True))
    with tempfile.TemporaryDirectory() as name:
        for sample in samples:
            deciding.MODELS = FOLDS / str(folds[sample.source])
            deciding.shipped.cache_clear()
            Path(name, "fixed.pdf").write_bytes(fix(sample.path.read_bytes(), request).data)
            yield scorer().score(sample.tagged, Path(name, "fixed.pdf"))


def kept_scores(keys: list[Path], verdict: Verdicts) -> list[dict[str, float | None]]:
    with tempfile.TemporaryDirectory() as name:
        copies = [shutil.copy(key, Path(name, f"{number:03}.pdf")) for number, key in enumerate(keys)]
        command = [PREFLIGHT, "fix", *copies, "--output-dir", Path(name, "fixed"), "--break-signatures"]
        lines = subprocess.run([*command, "--format", "json"], capture_output=True, check=False).stdout.splitlines()
        # A file with no copy is scored against itself, which would hide a crash.
        crashed = [key.name for key, line in zip(keys, lines, strict=True) if is_crash(json.loads(line))]
        verdict(not crashed, f"{len(crashed)} fixes of the tagged files crash {crashed or ''}")
        fixed = {path.name: path for path in Path(name, "fixed").rglob("*.pdf")}
        return [scorer().score(key, fixed.get(copy.name, key)) for key, copy in zip(keys, copies, strict=True)]


def _line(means: dict[str, float]) -> str:
    return ", ".join(f"{part} {value:.3f}" for part, value in means.items())


def main() -> int:
    summary = scorer().summary
    if "--exported" in sys.argv:
        from benchmarks.accuracy.pdf_keys import exported_keys

        for kind, keys in exported_keys().items():
            useful = [key for key in keys if len(scorer().read(key).order) >= 400]
            print(f"{len(useful)} {kind} exports: {_line(summary(scores(useful)))}")
        return 0
    verdict, samples = Verdicts(), real_samples()
    groups: dict[str, list[dict[str, float | None]]] = {name: [] for name in TARGETS}
    for sample, found in zip(samples, left_out_scores(samples), strict=True):
        is_key = sample.source.startswith("pdf-keys")
        groups["tax forms" if "/irs-" in sample.source else "other keys" if is_key else "tagging.txt"].append(found)
    for name, target in TARGETS.items():
        means = summary(groups[name])
        verdict(means["overall"] >= target, f"{name}, {len(groups[name])} files: {_line(means)} (at least {target})")
    kept = summary(kept_scores([sample.tagged for sample in samples], verdict))
    verdict(kept["overall"] >= KEPT_TARGET, f"with their own tags, after a fix: {_line(kept)} (at least {KEPT_TARGET})")
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
