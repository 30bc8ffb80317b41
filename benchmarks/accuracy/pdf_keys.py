"""More answer keys for the tagger: real documents, decks and web pages, exported with their tags."""

import io
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pikepdf

from benchmarks.accuracy.pdf_samples import print_with_chromium, samples
from benchmarks.harness import CORPORA

HOME = Path(__file__).parents[2] / ".cache/tagging-keys"
MAX_PAGES = 16
MIN_CONTENT_BYTES = 4000  # Most of the Office files test one feature on a line or two.
# Debian's python3.11-doc, and whichever other manuals are installed.
MANUALS = Path("/usr/share/doc")
PAGES_PER_MANUAL = 10


def _export_office(kind: str, application: str) -> dict[str, bytes]:
    export = f"pdf:{application}_pdf_Export:{json.dumps({'UseTaggedPDF': {'type': 'boolean', 'value': 'true'}})}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sources = [path for path in sorted((CORPORA / kind).rglob(f"*.{kind}")) if path.read_bytes()[:2] == b"PK"]
        files = [shutil.copy(path, folder / f"{number}.{kind}") for number, path in enumerate(sources)]
        options = [f"-env:UserInstallation={folder.as_uri()}/profile", "--headless", "--outdir", name]
        subprocess.run(
            ["soffice", *options[:2], "--convert-to", export, *options[2:], *files], check=True, capture_output=True
        )
        return {f"{kind}-{path.stem}": path.read_bytes() for path in sorted(folder.glob("*.pdf"))}


def _print_manuals() -> dict[str, bytes]:
    pages = []
    for manual in ("python3.11", "nodejs", "valgrind", "libffi8"):
        found = [path for path in sorted((MANUALS / manual).rglob("*.html")) if 8000 < path.stat().st_size < 70_000]
        pages += found[:: max(len(found) // PAGES_PER_MANUAL, 1)][:PAGES_PER_MANUAL]
    return {f"web-{number}": data for number, data in enumerate(print_with_chromium(pages))}


def _is_useful(data: bytes) -> bool:
    with pikepdf.open(io.BytesIO(data)) as pdf:
        size = sum(
            len(page.Contents.read_bytes()) for page in pdf.pages if isinstance(page.get("/Contents"), pikepdf.Stream)
        )
        return len(pdf.pages) <= MAX_PAGES and size >= MIN_CONTENT_BYTES


def exported_keys() -> dict[str, list[Path]]:
    """By their kind of source. They are made once, and kept."""
    if not HOME.exists():
        keys = _export_office("docx", "writer") | _export_office("pptx", "impress") | _print_manuals()
        keys |= {f"report-{number}": data for number, data in enumerate(samples(1).values())}
        HOME.mkdir(parents=True)
        for name, data in keys.items():
            if _is_useful(data):
                (HOME / f"{name}.pdf").write_bytes(data)
    return {kind: sorted(HOME.glob(f"{kind}-*.pdf")) for kind in ("docx", "pptx", "web", "report")}
