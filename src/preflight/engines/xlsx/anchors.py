"""What a fault on a sheet is still known by once the sheet has been renamed."""

from collections import Counter
from dataclasses import replace

from preflight.engines.common.wording import collapse
from preflight.engines.contract import Observation
from preflight.engines.ooxml.rules.base import IDENTITY_LENGTH, once
from preflight.engines.xlsx.model import Sheet, Workbook
from preflight.engines.xlsx.places import surroundings
from preflight.engines.xlsx.rules.base import Fault
from preflight.engines.xlsx.rules.sheets import is_default_name

_ROWS, _COLUMNS = 30, 50
# What Excel calls a new sheet in its commonest languages.
_NEW_SHEET = ("Sheet", "Tabelle", "Feuil", "Hoja", "Foglio", "Planilha", "Blad")


def anchored(seen: Observation, book: Workbook, fault: Fault) -> Observation:
    if not (place := fault.place):
        return seen
    sheet, name = place.sheet, place.sheet.name.casefold().strip()
    if fault.nameless:
        spot = f"{fault.identity}|{place.areas[:1]}|{fault.component}"
        near = surroundings(place).removeprefix(sheet.name)
        former = tuple(collapse(each + near)[:IDENTITY_LENGTH] for each in _former_names(book, sheet))
        return replace(seen, anchors=tuple(f"{key}|{spot}" for key in _keys(book)[sheet]), former_surroundings=former)
    if seen.anchors or not f"{fault.identity.strip()} ".startswith(f"{name} "):
        return seen
    detail = fault.identity.strip().removeprefix(name)
    return replace(
        seen,
        anchors=tuple(f"{key}|{detail}" for key in _keys(book)[sheet]),
        former_identities=tuple(each.casefold() + detail for each in _former_names(book, sheet)),
    )


def _former_names(book: Workbook, sheet: Sheet) -> list[str]:
    """A sheet keeps the id that its first name was made of."""
    taken = {each.name.casefold() for each in book.sheets}
    names = [] if is_default_name(sheet.name) else [stem + sheet.id for stem in _NEW_SHEET]
    return [] if any(each.casefold() in taken for each in names) else names


@once
def _keys(book: Workbook) -> dict[Sheet, list[str]]:
    """A sheet is known by its opening cells. Its column headers outlast edits, but may be those of other sheets."""
    found = {}
    for sheet in book.sheets:
        rows = [sheet.texts(row, 1, _COLUMNS) for row in sheet.rows[:_ROWS]]
        headers = next((row for row in rows if len(row) > 1), [])
        found[sheet] = "\n".join(_joined(row) for row in rows), f"headers {_joined(headers)}" if headers else ""
    uses = Counter(key for keys in found.values() for key in keys)
    return {
        sheet: [key if key and uses[key] == 1 else f"{key}|{sheet.id}" for key in (cells, *filter(None, [headers]))]
        for sheet, (cells, headers) in found.items()
    }


def _joined(row: list[str]) -> str:
    return "|".join(row)[:IDENTITY_LENGTH]
