"""Prints the made-up documents. Each becomes a PDF as a user might bring it, and the labels of its words."""

import io
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pikepdf
from playwright.sync_api import sync_playwright

from preflight.engines.pdf.geometry import inverse, transform
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.web.browser import find_browser
from training.labels import Key, save_key
from training.pages.html import Html
from training.pages.inks import FIELD, Inks, number_of
from training.pages.odt import Odt
from training.pages.papers import Author
from training.pages.tex import Tex

COUNTS = {"chromium": 720, "libreoffice": 260, "latex": 100}
MAX_PAGES = 4
_RGB = re.compile(rb"((?:[\d.]+\s+){3})(rg|RG)\b")
_FIELD = FIELD[0] * 256 + FIELD[1]
Printed = Iterator[tuple[int, Inks, bytes]]


def _chromium(seeds: list[int]) -> Printed:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_browser(None)).new_page(offline=True)
        for seed in seeds:
            page.set_content((writer := Html(Author(seed).write())).source())
            yield seed, writer.inks, page.pdf(prefer_css_page_size=True, print_background=True)


def _libreoffice(seeds: list[int]) -> Printed:
    with tempfile.TemporaryDirectory() as folder:
        writers = {seed: Odt(Author(seed).write()) for seed in seeds}
        for seed, writer in writers.items():
            Path(folder, f"{seed}.fodt").write_text(writer.source(), encoding="utf-8")
        for start in range(0, len(seeds), 100):  # It stops after 248 files.
            command = ["soffice", f"-env:UserInstallation=file://{folder}/profile", "--headless", "--convert-to", "pdf"]
            files = [f"{seed}.fodt" for seed in seeds[start : start + 100]]
            subprocess.run([*command, *files], cwd=folder, capture_output=True, check=True)
        yield from ((seed, writer.inks, Path(folder, f"{seed}.pdf").read_bytes()) for seed, writer in writers.items())


def _latex(seeds: list[int]) -> Printed:
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            Path(folder, "paper.tex").write_text((writer := Tex(Author(seed).write())).source(), encoding="utf-8")
            subprocess.run(["pdflatex", "-interaction=batchmode", "paper"], cwd=folder, capture_output=True, check=True)
            yield seed, writer.inks, Path(folder, "paper.pdf").read_bytes()


def _key(document: Document, inks: Inks) -> Key:
    key: Key = {}
    for page in document.pages:
        numbered = ((run, number_of(run.ink.fill[1])) for run in page.runs if run.text.strip())
        key[page.number] = [(run.box, inks.labels[number]) for run, number in numbered if number is not None]
    return key


def _restore(pdf: pikepdf.Pdf, document: Document, inks: Inks) -> None:
    """Gives the text its true colours, and turns the marked boxes into form fields."""

    def true_colour(match: re.Match[bytes]) -> bytes:
        if (number := number_of(match[1])) is None:
            return match[0]
        colour = (255, 255, 255) if number == _FIELD else inks.colours[number]
        return b"%.3f %.3f %.3f %s" % (*(value / 255 for value in colour), match[2])

    for page, own in zip(pdf.pages, document.pages, strict=True):
        boxes = [each.box for each in own.graphics if each.kind == "fill" and number_of(each.ink.fill[1]) == _FIELD]
        entries = {"Subtype": pikepdf.Name.Widget, "FT": pikepdf.Name.Tx, "F": 4}
        page.Annots = [
            pdf.make_indirect(pikepdf.Dictionary(Rect=transform(box, inverse(own.matrix)), T=f"f{at}", **entries))
            for at, box in enumerate(boxes)
        ]
        page.contents_coalesce()
        page.Contents.write(_RGB.sub(true_colour, page.Contents.read_bytes()))
    pdf.Root.AcroForm = pikepdf.Dictionary(Fields=[widget for page in pdf.pages for widget in page.Annots])


def print_all(folder: Path) -> None:
    """Those that are not there yet."""
    folder.mkdir(parents=True, exist_ok=True)
    printers = {"chromium": _chromium, "libreoffice": _libreoffice, "latex": _latex}
    for index, (name, count) in enumerate(COUNTS.items()):
        first = 10_000 * index
        seeds = [seed for seed in range(first, first + count) if not (folder / f"{name}-{seed}.json").exists()]
        for seed, inks, data in printers[name](seeds) if seeds else ():
            with pikepdf.open(io.BytesIO(data)) as pdf:
                del pdf.pages[MAX_PAGES:]
                pdf.save(cut := io.BytesIO())
                document = read_document(pdf, cut.getvalue())
                _restore(pdf, document, inks)
                pdf.save(folder / f"{name}-{seed}.pdf")
                save_key(_key(document, inks), folder / f"{name}-{seed}.json")
