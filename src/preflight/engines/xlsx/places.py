"""Says where a fault is: in an author's terms, and in those of a fix."""

from collections.abc import Callable
from functools import partial

from preflight.engines.common.wording import excerpt
from preflight.engines.contract import Location
from preflight.engines.ooxml.rules.base import NEAR_LENGTH, once
from preflight.engines.xlsx.markup import LAST_COLUMN, listed
from preflight.engines.xlsx.model import Place, Sheet, Workbook
from preflight.engines.xlsx.rules.base import Fault
from preflight.engines.xlsx.sight import seen_texts


def _near(place: Place, texts: Callable[[int, int, int], list[str]]) -> str:
    """The last words before it in its row, else those of the row above, else the sheet's first."""
    searches = [(row, 1, LAST_COLUMN) for row in place.sheet.rows[:1]]
    for area in place.areas[:1]:
        searches[:0] = [(area.top, 1, area.left), (area.top - 1, 1, area.right)]
    found = ([text for text in texts(*search) if any(map(str.isalpha, text))] for search in searches)
    return next((words[-1] for words in found if words), "")


def words_near(book: Workbook, place: Place) -> str:
    """Of those that are seen."""
    return _near(place, partial(seen_texts, book, place.sheet))


def heading_of(book: Workbook, sheet: Sheet) -> str:
    """The words of its first row, where they stand alone. Several are the labels of columns."""
    texts = [text for row in sheet.rows[:1] for text in seen_texts(book, sheet, row, 1, LAST_COLUMN)]
    words = [text for text in texts if any(map(str.isalpha, text))]
    return words[0] if len(words) == 1 else ""


def surroundings(place: Place) -> str:
    """For telling issues apart. It is never shown."""
    return f"{place.sheet.name} {_near(place, place.sheet.texts)}"


def locate(book: Workbook, fault: Fault) -> Location:
    place, quoted = fault.place, excerpt(fault.excerpt or "") or None
    if place is None:
        return Location(part="workbook", excerpt=quoted)
    return Location(
        part=f"sheet {place.sheet.number}",
        sheet=excerpt(place.sheet.name) or None,
        cells=listed(place.areas) or None,
        name=excerpt(fault.name or "") or None,
        excerpt=quoted,
        near=None if quoted or not place.areas else excerpt(words_near(book, place), NEAR_LENGTH) or None,
    )


@once
def _addresses(book: Workbook) -> dict[Place, str]:
    graphics = {graphic.place: f"graphic/{index}" for index, graphic in enumerate(book.graphics)}
    return graphics | {control.place: f"control/{index}" for index, control in enumerate(book.controls)}


def address_of(book: Workbook, fault: Fault) -> str:
    """The sheet's number and the first cells, as in "sheet/2/B4:D9", or a drawing's index, as in "graphic/3"."""
    place = fault.place
    if place is None:
        return "workbook"
    return _addresses(book).get(place) or "/".join(map(str, ("sheet", place.sheet.number, *place.areas[:1])))
