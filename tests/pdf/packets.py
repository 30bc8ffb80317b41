"""Makes an agenda packet: typed reports with no tags, tagged ones, and scanned letters, one after another."""

import io
from random import Random
from textwrap import wrap

import numpy as np
from pikepdf import Dictionary, Name
from PIL import Image, ImageDraw, ImageFont

from tests.pdf.builder import ARTIFACT, LEFT, Draft, attributes
from training.pages.words import Words

# Each hundred pages: kinds and lengths.
PARTS = (("tagged", 8), ("typed", 25), ("scanned", 1), ("typed", 20), ("tagged", 22), ("typed", 24))
_FOOT = 100


class Packet(Draft):
    """With `photograph_bytes`, every fifth page has a photograph of its own of about that size."""

    def __init__(self, parts, photograph_bytes=0):
        super().__init__(title="Council packet")
        self.titles, self.starts = [], []
        self._photograph = _photograph(photograph_bytes) if photograph_bytes else None
        for index, (kind, length) in enumerate(parts):
            self._words, self._is_tagged = Words(Random(index)), kind == "tagged"
            # Each has its own author, and so its own fonts and size of type.
            self._size = (11, 10, 12)[index % 3]
            fonts = {name: self.pdf.make_indirect(Dictionary(font)) for name, font in self.resources.Font.items()}
            for number in range(length):
                if index or number:
                    self.new_page()
                if not number:
                    self.titles.append(f"Item {index + 1}: {self._words.sentence(3, 4).rstrip('.')}")
                    self.starts.append(len(self.pdf.pages))
                if not self._is_tagged:
                    del self.page["/StructParents"]
                self.page.Resources = {"/Font": {} if kind == "scanned" else fonts, "/XObject": {}}
                self._scanned_page() if kind == "scanned" else self._typed_page(number, length)

    def _tag(self, kind, parent=None, **entries):
        return self.tag(kind, parent, **entries) if self._is_tagged else None

    def _lines(self, tag, text, size, x=LEFT, **look):
        for line in wrap(text, int((540 - x) / size * 2.1)):
            self.text(tag, line + " ", x, size, **look)
            self.y -= size * 1.25
        self.y -= size * 0.7

    def _typed_page(self, number, length):
        words, size = self._words, self._size
        if not number:
            self._lines(self._tag("H1"), self.titles[-1], size + 8, style="Bold")
        self._lines(self._tag("H2"), words.sentence(2, 5).rstrip("."), size + 3, style="Bold")
        self._lines(self._tag("P"), " ".join(words.sentence(8, 16) for _ in range(3)), size)
        if self._photograph and len(self.pdf.pages) % 5 == 0:
            self.y -= 200
            data = self._photograph + b"%d" % len(self.pdf.pages)
            self._image(self._tag("Figure"), data, (1400, 1000), f"280 0 0 200 {LEFT} {self.y}", Name.DeviceRGB)
            self.y -= 24
        if number % 4 == 1:
            self._table()
        while self.y > _FOOT + 80:
            self._lines(self._tag("P"), " ".join(words.sentence(8, 16) for _ in range(4)), size)
        self.y = 40
        self.text(ARTIFACT if self._is_tagged else None, f"Page {number + 1} of {length}", 280, 9)

    def _table(self):
        table = self._tag("Table")
        for index in range(12):
            row, amounts = self._tag("TR", table), [self._words.value("money") for _ in range(3)]
            cells = [f"Account {4100 + index}", *amounts] if index else ["Account", "Budget", "Spent", "Left"]
            for column, text in enumerate(cells):
                cell = self._tag("TD", row) if index else self._tag("TH", row, A=attributes("Table", Scope=Name.Column))
                plain = text.encode("cp1252", "ignore").decode("cp1252")
                self.text(cell, plain, LEFT + 4 + 117 * column, self._size, "Regular" if index else "Bold")
                self.draw(ARTIFACT if table else None, f"0.5 w {LEFT + 117 * column} {self.y - 5} 117 17 re S")
            self.y -= 17
        self.y -= 14

    def _scanned_page(self):
        picture, pen = Image.new("L", (1700, 2200), 250), ImageFont.load_default
        ImageDraw.Draw(picture).text((200, 200), self.titles[-1], font=pen(52), fill=10)
        text = "\n".join(wrap(" ".join(self._words.sentence(8, 14) for _ in range(8)), 80))
        ImageDraw.Draw(picture).multiline_text((200, 340), text, font=pen(30), spacing=14, fill=10)
        picture.save(saved := io.BytesIO(), "JPEG", quality=70)
        self._image(None, saved.getvalue(), picture.size, "612 0 0 792 0 0", Name.DeviceGray)

    def _image(self, tag, jpeg, size, place, colours):
        entries = {"Width": size[0], "Height": size[1], "ColorSpace": colours, "BitsPerComponent": 8}
        image = self.pdf.make_stream(jpeg, Type=Name.XObject, Subtype=Name.Image, Filter=Name.DCTDecode, **entries)
        self.page.Resources.XObject.Picture = image
        self.draw(tag, f"q {place} cm /Picture Do Q")


def _photograph(size):
    """Soft patches of colour with grain, filled up to its size."""
    random = np.random.default_rng(0)
    patches = Image.fromarray(random.integers(20, 235, (5, 7, 3), np.uint8)).resize((1400, 1000), Image.BICUBIC)
    grainy = (np.asarray(patches) + random.normal(0, 9, (1000, 1400, 3))).clip(0, 255).astype(np.uint8)
    Image.fromarray(grainy).save(saved := io.BytesIO(), "JPEG", quality=85)
    return saved.getvalue() + random.bytes(max(size - saved.tell(), 0))


def packet(pages, size=0):
    """Of so many hundreds of pages, and about that many bytes."""
    return Packet(PARTS * (pages // 100), size // (pages // 5))
