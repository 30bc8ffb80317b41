"""The words that come back from documents turned into pictures: `python -m benchmarks.accuracy.pdf_scans`."""

import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path

import pypdfium2

from benchmarks.accuracy.pdf_tagging import PREFLIGHT, answer_keys
from benchmarks.harness import Verdicts
from preflight.engines.pdf.opening import open_pdf
from preflight.engines.pdf.reading.document import read_document

DOCUMENTS, PAGES, DPI = 10, 3, 200
TARGET = 0.97


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold()))


def _scan(source: Path, target: Path) -> Counter[str]:
    """Writes pictures of its first pages, and returns their words as Poppler reads them."""
    with pypdfium2.PdfDocument(source) as document:
        pages = [document[index] for index in range(min(PAGES, len(document)))]
        first, *rest = [page.render(scale=DPI / 72).to_pil().convert("RGB") for page in pages]
    first.save(target, save_all=True, append_images=rest, resolution=DPI, quality=85)
    text = subprocess.run(["pdftotext", "-raw", "-l", str(PAGES), source, "-"], capture_output=True, check=True)
    return _words(text.stdout.decode(errors="replace"))


def _recognized(fixed: Path) -> Counter[str]:
    """Those of running heads too, which are artifacts."""
    with open_pdf(data := fixed.read_bytes()) as pdf:
        runs = [run for page in read_document(pdf, data).pages for run in page.runs if not run.mark.is_loose]
        return _words(" ".join(run.text for run in runs))


def main() -> int:
    keys = answer_keys()
    sources = [keys[index * len(keys) // DOCUMENTS] for index in range(DOCUMENTS)]
    with tempfile.TemporaryDirectory() as name:
        files = [Path(name, f"{number}.pdf") for number in range(DOCUMENTS)]
        truths = [_scan(source, file) for source, file in zip(sources, files, strict=True)]
        subprocess.run(
            [PREFLIGHT, "fix", *files, "--output-dir", Path(name, "fixed")], capture_output=True, check=False
        )
        fixed = {path.name: path for path in Path(name, "fixed").rglob("*.pdf")}
        back = [
            (truth & _recognized(fixed.get(file.name, file))).total() for truth, file in zip(truths, files, strict=True)
        ]
    for source, truth, count in zip(sources, truths, back, strict=True):
        print(f"      {count / truth.total():.1%} of {truth.total():5,} words: {source.name}")
    verdict, total = Verdicts(), sum(truth.total() for truth in truths)
    verdict(
        sum(back) >= TARGET * total, f"{sum(back) / total:.1%} of {total:,} words came back (at least {TARGET:.0%})"
    )
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
