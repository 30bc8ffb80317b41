"""Reads a package into the model: each visible sheet, with its tables, links and drawings."""

import re
from collections.abc import Iterator

from preflight.engines.ooxml.colours import Theme
from preflight.engines.ooxml.drawings import unread_kinds
from preflight.engines.ooxml.markup import Element, R, attribute, child, integer, shown, truthy
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.properties import read_inferred, read_title
from preflight.engines.xlsx.drawings import DrawingReader
from preflight.engines.xlsx.markup import X, areas
from preflight.engines.xlsx.model import CellLink, Condition, Place, Sheet, Table, Workbook
from preflight.engines.xlsx.rows import RowReader
from preflight.engines.xlsx.sight import look_at
from preflight.engines.xlsx.styles import Styles

# Screen readers take the cells of these names as headers.
_TITLE_NAME = re.compile(r"(?:column|row)?title", re.I)
_REFERENCE = re.compile(r"(?:'((?:[^']|'')+)'|([^'!,]+))!([$\w:]+)")
# Codes for the page number, the date, fonts and sections. White text goes with its code.
_MARGIN_CODE = re.compile(r'&(?:K[Ff]{6}.*?(?=&[KLCR]|$)|"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Za-z])')
_TEXT_TESTS = (
    "containsText",
    "notContainsText",
    "beginsWith",
    "endsWith",
    "containsBlanks",
    "notContainsBlanks",
    "containsErrors",
)


def workbook_root(package: Package) -> Element:
    root = package.xml(package.main)
    if root is None or root.tag != X + "workbook":
        raise package.malformed("its main part is not a workbook")
    return root


def _is_visible(listed: Element) -> bool:
    return listed.get("state") not in ("hidden", "veryHidden")


def count_sheets(package: Package) -> int:
    return sum(map(_is_visible, shown(child(workbook_root(package), X + "sheets"))))


def read_workbook(package: Package) -> Workbook:
    root = workbook_root(package)
    theme, style_sheet = (package.xml(package.related(package.main, kind)) for kind in ("theme", "styles"))
    colours = Theme(theme)
    styles = Styles(style_sheet, colours)
    book = Workbook("Excel", read_title(package), read_inferred(package), usual_ink=styles.usual_ink)
    rows, drawings = RowReader(package, book, styles), DrawingReader(package, book, colours)
    seen: set[str] = set()
    for number, listed in enumerate(shown(child(root, X + "sheets")), 1):
        part = package.target(package.main, listed.get(R + "id"))
        book.visible += _is_visible(listed)
        if not _is_visible(listed):
            book.hidden.append(number)
        elif part is None or part in seen:
            book.missing.append(number)
        else:
            seen.add(part)
            sheet = Sheet(number, listed.get("name", ""), part, rows.strings, listed.get("sheetId", ""))
            rest = rows.read(sheet)
            _read_settings(sheet, rest, package, styles)
            book.links += _links(sheet, rest, package)
            drawings.read(sheet, rest)
            book.sheets.append(sheet)
            textless = not rows.strings and any(cell.kind == "shared" for band in sheet.bands for cell in band.cells)
            if textless or package.lacks(part, "drawing", "table") or package.lacks(package.main, "styles"):
                book.missing.append(number)
    book.cell_pictures = package.related(package.main, "richvaluerel") is not None
    by_name = {sheet.name.casefold(): sheet for sheet in book.sheets}
    for name in shown(child(root, X + "definedNames")):
        if _TITLE_NAME.match(name.get("name", "")):
            for quoted, bare, cells in _REFERENCE.findall(name.text or ""):
                if marked := by_name.get((quoted.replace("''", "'") or bare).casefold()):
                    marked.labelled += areas(cells)
    book.has_fills = any(graphic.labels for graphic in book.graphics) and styles.has_fills
    book.unread_kinds = unread_kinds(package, [sheet.part for sheet in book.sheets])
    look_at(book)
    return book


def _read_settings(sheet: Sheet, root: Element, package: Package, styles: Styles) -> None:
    sheet.protected = truthy(attribute(child(root, X + "sheetProtection"), "sheet"))
    sheet.background_picture = child(root, X + "picture") is not None
    sheet.merges = [area for item in shown(child(root, X + "mergeCells")) for area in areas(item.get("ref", ""))]
    texts = (
        _MARGIN_CODE.sub(" ", (item.text or "").replace("&&", "＆")) for item in shown(child(root, X + "headerFooter"))
    )
    sheet.margins = [text for text in texts if text.strip()]
    for group in root.iter("{*}conditionalFormatting"):
        where = areas(group.get("sqref") or group.findtext("{*}sqref") or "")
        for test in group.iterchildren("{*}cfRule"):
            kind = test.get("type")
            repeats = kind in _TEXT_TESTS or (kind == "cellIs" and test.get("operator") == "equal")
            sheet.conditions.append(Condition(where, styles.difference(test), repeats, kind == "colorScale"))
    for related in package.relationships(sheet.part).values():
        content = (
            package.xml(related.target) if related.kind in ("table", "pivottable") and not related.external else None
        )
        if content is not None and related.kind == "pivottable":
            sheet.labelled += areas(attribute(child(content, X + "location"), "ref"))
        elif content is not None:
            sheet.tables += _table(related.target, content, styles)
    sheet.tables.sort(key=lambda table: table.area)


def _table(part: str, root: Element, styles: Styles) -> Iterator[Table]:
    for area in areas(root.get("ref", ""))[:1]:
        yield Table(
            part,
            root.get("displayName") or root.get("name", ""),
            area,
            root.get("headerRowCount") != "0",
            integer(root.get("totalsRowCount")) > 0,
            [column.get("name", "") for column in shown(child(root, X + "tableColumns"))],
            *styles.table_style(attribute(child(root, X + "tableStyleInfo"), "name")),
        )


def _links(sheet: Sheet, root: Element, package: Package) -> Iterator[CellLink]:
    for item in shown(child(root, X + "hyperlinks")):
        related, inside = package.relationships(sheet.part).get(item.get(R + "id", "")), item.get("location")
        target = (related.target if related else "") + (f"#{inside}" if inside else "")
        for area in areas(item.get("ref", ""))[:1] if target else ():
            text = " ".join(sheet.texts(area.top, area.left, area.right))
            link = CellLink(Place(sheet, [area]), target, text, item.get("tooltip", ""))
            # Merging leaves links on the cells that it covers, where no reader meets them.
            if text or not any(merge.meets(area) and sheet.text(merge.top, merge.left) for merge in sheet.merges):
                yield link
