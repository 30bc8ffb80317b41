"""Works out what a form asks at each field: from its own caption, its row, its column and the heading above it."""

from preflight.engines.pdf.layout.analysis.forms.captions import Captions
from preflight.engines.pdf.layout.analysis.forms.columns import Columns
from preflight.engines.pdf.layout.analysis.forms.rows import Rows
from preflight.engines.pdf.layout.analysis.forms.surroundings import Blank, Surroundings
from preflight.engines.pdf.model import Annotation, Page

MAX_BLANKS = 1000  # on a page
_PUSH_BUTTON = 1 << 16


def is_push_button(widget: Annotation) -> bool:
    return bool(widget.node.holder_of("/Ff").integer("/Ff") & _PUSH_BUTTON)


def blank_of(widget: Annotation) -> Blank:
    return Blank(widget.box, widget.node.holder_of("/FT").name("/FT") == "Btn" and not is_push_button(widget))


def find_questions(page: Page, blanks: list[Blank]) -> None:
    """Gives each blank the text that belongs to it."""
    if 0 < len(blanks) <= MAX_BLANKS:
        around = Surroundings(page, sorted(blanks, key=lambda blank: (round(blank.middle / 4), blank.box[0])))
        for step in (Captions, Rows, Columns):
            step(around).find()
