"""A space that has no width and no ink, for words that the page parts only by their position."""

import pikepdf

from preflight.engines.pdf.model import Shown
from preflight.repair.pdf.cmaps import unicode_cmap

FONT_NAME = "/PreflightSpace"


def space_font(pdf: pikepdf.Pdf) -> pikepdf.Object:
    font = pikepdf.Object.parse(
        b"<</Type /Font /Subtype /Type3 /FontBBox [0 0 0 0] /FontMatrix [0.001 0 0 0.001 0 0] /Resources <<>>"
        b" /Encoding <</Type /Encoding /Differences [1 /space]>> /FirstChar 1 /LastChar 1 /Widths [0]>>"
    )
    font.Name = pikepdf.Name(FONT_NAME)
    font.CharProcs = pikepdf.Dictionary(space=pdf.make_stream(b"0 0 0 0 0 0 d1"))
    # Code 1, since word spacing would widen code 32.
    font.ToUnicode = pdf.make_stream(unicode_cmap({1: " "}, 1))
    return pdf.make_indirect(font)


def space_after(shown: Shown) -> bytes:
    """The operations that show it and leave the text state as it was."""
    spacing, _, size = shown.spacing
    space = b"\n%s %.6f Tf <01> Tj %s" % (FONT_NAME.encode(), size, shown.setters.font or b"")
    return b"\n0 Tc%s %s Tc" % (space, (b"%.12f" % spacing).rstrip(b"0")) if spacing else space
