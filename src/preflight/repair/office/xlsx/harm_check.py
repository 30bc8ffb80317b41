"""Compares a fixed workbook with its source."""

from collections.abc import Iterator

from preflight.engines.ooxml.colours import UNKNOWN, WHITE
from preflight.engines.ooxml.package import Package
from preflight.engines.xlsx.model import AUTOMATIC, Sheet, Workbook
from preflight.engines.xlsx.reader import read_workbook
from preflight.repair.contract import Comparison, Harm
from preflight.repair.office.harm_check import compare_packages, is_harmful_recolouring
from preflight.repair.office.xlsx.references import broken_references

_KEPT = "sheet definedName row c f v mergeCell hyperlink tableColumn pic graphicFrame sp shape xf font"


def compare(source: bytes, comparison: Comparison) -> list[Harm]:
    return compare_packages(source, comparison, _KEPT, _compare_workbooks)


def _compare_workbooks(source: Package, fixed: Package, comparison: Comparison) -> Iterator[Harm]:
    before, after = read_workbook(source), read_workbook(fixed)
    for old, new in zip(before.sheets, after.sheets, strict=True):
        coloured = not comparison.options.fix_contrast
        if (old.rows, old.values, _looks(old, coloured=coloured)) != (
            new.rows,
            new.values,
            _looks(new, coloured=coloured),
        ):
            yield Harm(f"the cells of sheet {old.number} differ", ("xlsx.contrast",))
        elif not coloured and _is_badly_recoloured(before, old, new):
            yield Harm(f"a new colour on sheet {old.number} may not suit what is behind it", ("xlsx.contrast",))
    if broken := broken_references(source, fixed):
        yield Harm(broken, ("xlsx.sheet-name",))


def _is_badly_recoloured(book: Workbook, old: Sheet, new: Sheet) -> bool:
    layouts = {(id(one), id(other)): (one, other) for one, other in zip(old.cells, new.cells, strict=True)}
    looks = {(was.style.look, now.style.look) for pair in layouts.values() for was, now in zip(*pair, strict=True)}
    bare, usual = UNKNOWN if old.background_picture else WHITE, book.usual_ink or AUTOMATIC
    return any(
        is_harmful_recolouring(was.ink or usual, now.ink or usual, (was.fill or bare,), was.size or 11.0)
        for was, now in looks
        # A table's style may paint a cell that has no fill.
        if was.fill or not old.tables
    )


def _looks(sheet: Sheet, *, coloured: bool) -> list[object]:
    layouts = {id(cells): cells for cells in sheet.cells}
    known = {
        key: [(c.column, c.style.look.fill, c.style.look.size, coloured and c.style.look.ink) for c in cells]
        for key, cells in layouts.items()
    }
    return [known[id(cells)] for cells in sheet.cells]
