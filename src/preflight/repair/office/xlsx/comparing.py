"""Compares a fixed workbook with its source."""

from collections.abc import Iterator

from preflight.engines.ooxml.markup import child, shown
from preflight.engines.ooxml.package import Package
from preflight.engines.xlsx.markup import X
from preflight.engines.xlsx.model import Sheet
from preflight.engines.xlsx.reader import read_workbook, workbook_root
from preflight.repair.contract import Comparison, Harm
from preflight.repair.office.comparing import compare_packages
from preflight.repair.office.xlsx.formulas import formula_parts, formula_text, formulas, renamed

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
    for part in formula_parts(source):
        if source.checksum(part) != fixed.checksum(part):
            old_formulas, new_formulas = _formulas(source, part), _formulas(fixed, part)
            if old_formulas != new_formulas[: len(old_formulas)]:
                yield Harm("a formula refers to something else", ("xlsx.sheet-name",))


def _looks(sheet: Sheet, *, coloured: bool) -> list[object]:
    layouts = {id(cells): cells for cells in sheet.cells}
    known = {
        key: [(c.column, c.style.look.fill, c.style.look.size, coloured and c.style.look.ink) for c in cells]
        for key, cells in layouts.items()
    }
    return [known[id(cells)] for cells in sheet.cells]


def _formulas(package: Package, part: str) -> list[str]:
    """With each sheet's number in place of its name."""
    listed = shown(child(workbook_root(package), X + "sheets"))
    numbers = {sheet.get("name", "").casefold(): f"\0{number}" for number, sheet in enumerate(listed)}
    root = package.xml(part)
    found = () if root is None else formulas(root)
    return [renamed(formula_text(*each), lambda name: numbers.get(name.casefold(), name)) for each in found]
