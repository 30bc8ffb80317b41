"""The tagger against authors' own tags: `python -m benchmarks.accuracy.pdf_tagging [--exported]`."""

import subprocess
import sys
import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path

from benchmarks.accuracy.pdf import CORPORA
from benchmarks.harness import Verdicts

PREFLIGHT = Path(sys.executable).with_name("preflight")
# OpenDataLoader 2.5.16 on the same files.
PEER = {
    "content": 0.986, "order": 0.959, "blocks": 0.784, "headings": 0.648, "list_items": 0.84, "cells": 0.715,
    "header_cells": 0.366,
}  # fmt: skip
TARGETS = PEER | {"headings": 0.78, "header_cells": 0.78, "overall": 0.88}
SET_ASIDE_TARGET = 0.84


@cache
def scorer():
    """It reads with PDFium, and so owes nothing to our own reader."""
    sys.path.append(str(CORPORA.parent / "tools"))
    return import_module("tag_score")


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
    verdict, found = Verdicts(), scores(answer_keys())
    whole, set_aside = summary(found), summary(found[2::3])
    for part, target in TARGETS.items():
        verdict(whole[part] >= target, f"{len(found)} files, {part}: {whole[part]:.3f} (at least {target})")
    print(f"      used to develop: {_line(summary([each for at, each in enumerate(found) if at % 3 != 2]))}")
    verdict(set_aside["overall"] >= SET_ASIDE_TARGET, f"set aside: {_line(set_aside)} (at least {SET_ASIDE_TARGET})")
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
