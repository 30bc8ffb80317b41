"""Works out what a form asks at each field: from its own caption, its row, its column and the heading above it."""

from preflight.engines.pdf.layout.analysis.forms.captions import Captions
from preflight.engines.pdf.layout.analysis.forms.columns import Columns
from preflight.engines.pdf.layout.analysis.forms.rows import Rows
from preflight.engines.pdf.layout.analysis.forms.surroundings import Blank, Surroundings
from preflight.engines.pdf.model import Annotation, Page

MAX_BLANKS = 1000  # on a page


def blank_of(widget: Annotation) -> Blank:
    return Blank(widget.box, widget.node.holder_of("/FT").name("/FT") == "Btn" and not widget.is_push_button)


def find_questions(page: Page, blanks: list[Blank]) -> None:
    """Gives each blank the text that belongs to it."""
    if 0 < len(blanks) <= MAX_BLANKS:
        around = Surroundings(page, sorted(blanks, key=lambda blank: (round(blank.middle / 4), blank.box[0])))
        for step in (Captions, Rows, Columns):
            step(around).find()
