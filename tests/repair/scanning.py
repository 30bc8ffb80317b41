"""Makes small scans."""

import io

import pikepdf
import pypdfium2
from PIL import Image, ImageDraw

from tests.repair.untagged import STORY, Untagged

DPI = 200


def printed(*paragraphs, title="Harbour report"):
    page = Untagged()
    page.page.MediaBox = [50, 580, 500, 770]
    page.title(title)
    for lines in paragraphs or (STORY, STORY):
        page.write(*lines)
    with pypdfium2.PdfDocument(page.save()) as document:
        return document[0].render(scale=DPI / 72).to_pil().convert("L")


def tilted(picture, degrees):
    return picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def as_pdf(picture, language=None):
    picture.save(data := io.BytesIO(), "PDF", resolution=DPI, quality=90)
    with pikepdf.open(data) as pdf:
        if language:
            pdf.Root.Lang = language
        pdf.save(saved := io.BytesIO())
    return saved.getvalue()


def under_seal(points, degrees=0.0):
    """A letter whose head has a seal: two rings around a star with so many points."""
    letter = Image.new("L", (1250, 1300), 255)
    letter.paste(printed(STORY), (0, 380))
    pen = ImageDraw.Draw(letter)
    for radius in (110, 88):
        pen.circle((620, 190), radius, outline=0, width=4)
    for turn in (0, 180 / points):
        pen.regular_polygon((620, 190, 74), points, turn, outline=0, width=5)
    return as_pdf(tilted(letter, degrees))
