"""The documents that the models learn from, each with its source."""

import io
import os
import sys
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from random import Random

import pikepdf

from preflight.engines.pdf.layout.analysis.document import Material
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.reading.tracing import Trace
from training.keys import key_of
from training.labels import Key, load_key, save_key
from training.scans import material_of

CORPORA = Path(os.environ.get("PREFLIGHT_CORPORA", Path(__file__).parents[2] / "shared/corpora"))
CACHE = Path(__file__).parents[1] / ".cache/training"
MADE_UP = "made-up"


@dataclass
class Sample:
    source: str
    path: Path  # without tags; its key lies beside it
    tagged: Path | None = None

    @property
    def key(self) -> Key:
        return load_key(self.path.with_suffix(".json"))

    def read(self) -> tuple[Document, dict]:
        if self.path.parent == CACHE / "scans":
            return material_of(self.path)
        data = self.path.read_bytes()
        document = Trace(pikepdf.open(io.BytesIO(data)), data).document
        if self.source == MADE_UP:
            _vary_painting(document, Random(self.path.name))
        return document, {page: Material(page.runs, page.graphics, page.annotations) for page in document.pages}


@cache
def scorer():
    sys.path.append(str(CORPORA.parent / "tools"))
    return import_module("tag_score")


def _vary_painting(document: Document, random: Random) -> None:
    """Printer drivers and OCR paint from the top down, report writers column by column, and many keep no last space."""
    roll, trims = random.random(), random.random() < 0.4
    for page in document.pages:
        if roll < 0.25:
            page.runs.sort(key=lambda run: (round(run.baseline), run.left))
        elif roll < 0.33:
            page.runs.sort(key=lambda run: run.text[-1:].isdigit() * (1 + round(run.right / 20)))
        elif roll < 0.45:  # Boxes of text are painted in the order in which they were made.
            tops = [
                0,
                *(at for at, (a, b) in enumerate(pairwise(page.runs), 1) if b.baseline < a.baseline - 3 * a.size),
            ]
            boxes = [page.runs[start:end] for start, end in pairwise([*tops, len(page.runs)])]
            page.runs[:] = [run for box in random.sample(boxes, len(boxes)) for run in box]
        if trims:
            page.replace_runs([run for run in page.runs if run.text.strip()])


def real_samples() -> list[Sample]:
    """A source is a publisher's folder."""
    listed = (CORPORA / "tagging.txt").read_text(encoding="utf-8").split()
    found = []
    for tagged in [*(CORPORA / name for name in listed), *sorted((CORPORA / "pdf-keys").rglob("*.pdf"))]:
        source = tagged.parent.relative_to(CORPORA).as_posix()
        bare = CACHE / "keys" / source / tagged.name
        if not bare.with_suffix(".json").exists():
            bare.parent.mkdir(parents=True, exist_ok=True)
            scorer().strip(tagged, bare)
            with pikepdf.open(tagged) as pdf:
                save_key(key_of(read_document(pdf, tagged.read_bytes())), bare.with_suffix(".json"))
        found.append(Sample(source, bare, tagged))
    return found


def made_up_samples() -> list[Sample]:
    """With the scans of some of them, once `training.scans` has made those."""
    scans = [key.with_suffix(".pdf") for key in sorted((CACHE / "scans").glob("*.json"))]
    return [Sample(MADE_UP, path) for path in [*sorted((CACHE / "pages").glob("*.pdf")), *scans]]
