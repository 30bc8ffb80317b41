"""What floats over the cells: pictures, charts, text boxes and form controls."""

from collections.abc import Iterator
from functools import cache

from preflight.engines.ooxml.rules import graphics, shapes
from preflight.engines.ooxml.rules.base import Settings
from preflight.engines.ooxml.rules.graphics import graphic_fault
from preflight.engines.xlsx.model import Workbook
from preflight.engines.xlsx.rules.base import Fault, adopt, opening_words, repair, rule, words_in

_DESCRIBE = repair(
    "Describe what it shows, or mark it as decorative.",
    "Right-click it, choose View Alt Text, and write a description or tick Mark as decorative.",
    "Right-click it, choose Alt Text (in older versions, Description), and fill in the description.",
    "Click it, open its menu, choose Alt text, and fill in Description.",
)
# In square points: about half a screen.
_LARGE = 400 * 300
_FEW_CELLS = 5


@rule(
    "image-of-text",
    "Sheet may be a picture of data",
    "critical",
    "assisted",
    "1.1.1 1.4.5",
    repair(
        "Replace pictures of tables with their cells.",
        "Choose Data > From Picture, or type the data in.",
        "Type or paste the data into cells.",
        "Type or paste the data into cells.",
    ),
    applies=shapes.pictures,
)
def image_of_text(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """A large picture on a sheet with almost no cells is often a screenshot."""
    for picture in shapes.pictures(book):
        sheet = picture.place.sheet
        bare = sum(map(len, sheet.cells[:_FEW_CELLS])) < _FEW_CELLS
        if bare and picture.width * picture.height >= _LARGE and not picture.decorative:
            yield graphic_fault(picture, "A large picture is on an almost empty sheet. Check whether it shows words.")


@rule(
    "text-box",
    "Text may be only in a text box",
    "minor",
    "assisted",
    "1.3.1",
    repair("Put the text in a cell.", "Copy the words into a cell, where arrow keys reach them, and delete the box."),
    applies=lambda book: any(graphic.text for graphic in book.graphics),
)
def text_box(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """A screen reader moves from cell to cell, and passes floating text by. Words that the cells repeat are fine."""
    said = cache(opening_words)
    linked = {link.place for link in book.links if not link.within_text}
    for graphic in book.graphics:
        announced = graphic.decorative or graphic.covered or graphic.place in linked
        if graphic.text and not announced and words_in(graphic.text) - said(graphic.place.sheet):
            yield graphic_fault(graphic, "The text box says something that the cells do not, and may be missed.")


@rule(
    "control-name",
    "Form control has no name",
    "critical",
    "automated",
    "4.1.2",
    repair(
        "Name the control after its label.",
        "Right-click it and choose Edit Text, or choose Format Control > Alt Text.",
        "In Design Mode, right-click it, choose Control Properties, and fill in Label.",
    ),
    applies=lambda book: book.controls,
)
def control_name(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """A check box, button or list needs a caption or alt text. A label in the cell beside it is not its name."""
    for control in book.controls:
        if not control.name:
            message = f"The {control.kind} has no caption and no alt text, so it has no name."
            yield Fault(message, control.kind, control.place, True, control.label, subject=control, nameless=True)


RULES = (
    *(
        adopt(each, _DESCRIBE)
        for each in (shapes.image_alt, shapes.object_alt, graphics.alt_placeholder, graphics.alt_generated)
    ),
    image_of_text,
    adopt(
        shapes.chart_colour,
        repair(
            "Label the series, or give each its own marker, dash or pattern.",
            "Select the chart and choose Chart Design > Add Chart Element > Data Labels.",
            "Double-click the chart and choose Insert > Data Labels.",
            "Double-click the chart, and tick Customize > Series > Data labels.",
        ),
    ),
    adopt(
        shapes.moving_content,
        repair(
            "Use a still picture.", "Right-click it and choose Change Picture.", "Right-click it and choose Replace."
        ),
    ),
    adopt(
        shapes.unread_content,
        repair("Check the embedded file on its own.", "Double-click it, save a copy, and scan that."),
    ),
    text_box,
    control_name,
)
