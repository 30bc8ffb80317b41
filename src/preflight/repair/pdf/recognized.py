"""Knows again what recognition has put on a page."""

from preflight.engines.pdf.model import Graphic, Page, Run

FONTS = ("PreflightRecognized", "PreflightRecognized-Bold")
# A page's picture can be in one tag only. So each figure in it gets an image that paints nothing, with this entry.
FIGURE = "/PreflightFigure"
UNREAD = "unread"  # in place of the id of a question, for a page that could not be read


def is_recognized(run: Run) -> bool:
    return run.font.name in FONTS


def figure_of(graphic: Graphic) -> str | None:
    """The id of the question about the part of the scan that it stands for."""
    return graphic.image.text(FIGURE) if graphic.image else None


def is_ours(page: Page) -> bool:
    return any(map(is_recognized, page.runs)) or any(map(figure_of, page.graphics))
