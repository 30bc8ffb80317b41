"""Turns made-up pages into scans whose structure is known: `python -m training.scans [COUNT]`."""

import io
import sys
from pathlib import Path
from random import Random

import pikepdf

from preflight.engines.pdf.geometry import inverse, multiply, transform
from preflight.engines.pdf.layout.analysis.document import Material
from preflight.engines.pdf.model import Document, Page
from preflight.engines.pdf.reading.tracing import Trace
from preflight.platform import serial
from preflight.repair.contract import FixRequest
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.ocr.layer import add_text_layer
from preflight.repair.pdf.ocr.material import straighten_scans
from preflight.repair.pdf.ocr.pages import rasters, survey
from preflight.repair.pdf.ocr.reading import read_scan
from preflight.repair.pdf.ocr.records import Recognition
from training.labels import load_key, save_key
from training.pages.copier import copied

CACHE = Path(__file__).parents[1] / ".cache/training"
COUNT = 120


def make_scan(source: Path, target: Path) -> bool:
    """Writes its first page as a scan with a text layer, what was recognized, and the key. False if unreadable."""
    data, to_scan = copied(source.read_bytes(), Random(source.name))
    [patch] = survey(data, True, False).patches
    scan, _ = read_scan(patch, *rasters(data, [patch]), None, [])
    if scan.state != "read":
        return False
    prepared = serial.encode(Recognition([scan]))
    with pikepdf.open(io.BytesIO(data)) as pdf:
        add_text_layer(PdfRepair(pdf, data, FixRequest(frozenset(), prepared=prepared.decode())))
        pdf.save(target)
    target.with_suffix(".ocr").write_bytes(prepared)
    [(_, slant)] = material_of(target)[0].pages[0].slants
    moving = multiply(to_scan, inverse(slant))
    labels = [(transform(box, moving), label) for box, label in load_key(source.with_suffix(".json"))[1]]
    save_key({1: labels}, target.with_suffix(".json"))
    return True


def material_of(path: Path) -> tuple[Document, dict[Page, Material]]:
    """What the analysis is given of a scan that `make_scan` wrote."""
    data = path.read_bytes()
    document = Trace(pikepdf.open(io.BytesIO(data)), data).document
    material = {page: Material(page.runs, page.graphics) for page in document.pages}
    straighten_scans(serial.decode(path.with_suffix(".ocr").read_bytes(), Recognition), material)
    return document, material


def main(count: int = COUNT) -> None:
    sources = sorted((CACHE / "pages").glob("*.pdf"))
    Random(0).shuffle(sources)
    (CACHE / "scans").mkdir(exist_ok=True)
    for source in sources[:count]:
        target = CACHE / "scans" / source.name
        if not target.with_suffix(".json").exists() and not make_scan(source, target):
            print(f"{source.name} could not be read.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
