"""Draws pages with no tags, and reads back what a screen reader gets from the tagged result."""

import io

import pikepdf

from preflight.engines.pdf.model import Run
from tests.pdf.builder import LEFT, Draft

STORY = (
    "The harbour board met on Monday to agree on a plan for the old sea wall and",
    "the paths that run along it, which were damaged in the storms of last winter.",
)


class Untagged(Draft):
    def write(self, *lines, x=LEFT, size=11, gap=10, **look):
        for line in lines:
            self.text(None, line, x, size, **look)
            self.y -= size * 1.25
        self.y -= gap

    def title(self, words, size=18):
        self.y -= size - 11
        self.write(words, size=size, style="Bold", gap=4)

    def item(self, label, *lines, indent=0):
        self.text(None, label, LEFT + 10 + indent)
        self.write(*lines, x=LEFT + 28 + indent, gap=3)

    def row(self, cells, edges, ruled=True, **look):
        """A cell of None is covered by the one before it."""
        starts = [x for x, cell in zip(edges, cells, strict=False) if cell is not None]
        for x, cell in zip(starts, [cell for cell in cells if cell is not None], strict=True):
            self.text(None, cell, x + 4, **look)
        for left, right in zip(starts, [*starts[1:], edges[-1]], strict=True) if ruled else ():
            self.draw(None, f"0.5 w {left} {self.y - 6} {right - left} 20 re S")
        self.y -= 20

    def save(self):
        with pikepdf.open(io.BytesIO(super().save())) as pdf:
            for key in ("/StructTreeRoot", "/MarkInfo", "/Metadata"):
                del pdf.Root[key]
            pdf.save(saved := io.BytesIO())
        return saved.getvalue()


def texts(result, *roles):
    return [
        result.document.structure.text_of(each, 10_000)
        for each in result.document.structure.elements
        if each.role in roles
    ]


def artifacts(result) -> list[str]:
    runs: list[Run] = [run for page in result.document.pages for run in page.runs]
    return [run.text.strip() for run in runs if run.mark.artifact and run.text.strip()]
