"""The workbook's title, and each sheet as a whole."""

import re
from collections.abc import Iterator

from preflight.engines.common.wording import collapse
from preflight.engines.ooxml.rules import document, links
from preflight.engines.ooxml.rules.base import Settings
from preflight.engines.xlsx.markup import Area, joined
from preflight.engines.xlsx.model import Place, Workbook
from preflight.engines.xlsx.rules.base import Fault, adopt, columns, opening_words, repair, rule, sheet_fault, words_in
from preflight.engines.xlsx.sight import seen_at
from preflight.standards.rules import Parameter

_SET_TITLE = repair(
    "Give the workbook a title that says what it is.",
    "Choose File > Info and fill in Title. On a Mac, choose File > Properties > Summary.",
    "Choose File > Properties > Description and fill in Title.",
    "The download may have no title: set it afterwards in Excel or LibreOffice.",
)
_RENAME_LINK = repair(
    "Give the link words that say where it leads.",
    "Right-click the cell, choose Edit Hyperlink, and fill in Text to display. Give HYPERLINK() a label.",
    "Right-click the cell, choose Edit Hyperlink, and fill in Text.",
    "Point at the link, choose Edit link, and fill in Text.",
)
_DEFAULT_NAMES = """sheet worksheet chart tabelle tabellenblatt diagramm feuil feuille graph graphique hoja gráfico
    foglio grafico planilha plan folha página blad ark taul arkusz list hárok munka sayfa foaie лист аркуш
    диаграмма φύλλο גיליון ورقة 工作表 シート 시트 แผ่น"""
_DEFAULT_NAME = re.compile(rf"(?:{'|'.join(_DEFAULT_NAMES.split())}) ?\d+(?: ?\(\d+\)|_\d+)?|sheet|worksheet", re.I)
_FAR_ROW, _FAR_COLUMN = 5, 3


def is_default_name(name: str) -> bool:
    return bool(_DEFAULT_NAME.fullmatch(name.strip()))


@rule(
    "sheet-name",
    "Sheet has a default name",
    "minor",
    "assisted",
    "2.4.6",
    repair("Name the sheet for what it holds.", "Double-click the sheet's tab, and type a name."),
)
def sheet_name(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """A name such as "Sheet1" does not say what a sheet with content holds."""
    for sheet in book.sheets:
        if (sheet.rows or sheet.has_drawings) and is_default_name(sheet.name):
            yield sheet_fault(sheet, "The sheet has its default name, which does not say what it holds.")


@rule(
    "empty-sheet",
    "Sheet is empty",
    "info",
    "automated",
    None,
    repair("Delete the sheet.", "Right-click the sheet's tab, and choose Delete."),
)
def empty_sheet(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """A screen reader's user cannot see at a glance that there is nothing to find."""
    for sheet in book.sheets:
        if not (sheet.rows or sheet.has_drawings):
            fault = sheet_fault(sheet, "The sheet is empty.")
            fault.certain = True
            yield fault


@rule(
    "distant-start",
    "Content starts far from cell A1",
    "minor",
    "automated",
    None,
    repair(
        "Put the sheet's title in cell A1.", "Type it there, or delete the blank rows and columns before the content."
    ),
)
def distant_start(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """Reading starts at A1, and a sheet seems empty where nothing is near it."""
    for sheet in book.sheets:
        if sheet.rows and ((row := sheet.rows[0]) > _FAR_ROW) | ((column := sheet.cells[0][0].column) > _FAR_COLUMN):
            first = Area(row, column, row, column)
            fault = sheet_fault(sheet, f"The first filled cell is {first}.", [first])
            fault.certain, fault.excerpt = True, seen_at(book, sheet, row, column)
            yield fault


@rule(
    "header-footer-only",
    "Information may be only in a header or footer",
    "minor",
    "assisted",
    "1.3.1",
    repair(
        "Repeat what readers need in a cell near the top.",
        "Find it with Insert > Header & Footer, and copy dates, contacts and status notes into a cell.",
        "Find it with Insert > Headers and Footers, and copy dates, contacts and status notes into a cell.",
    ),
    applies=lambda book: any(sheet.margins for sheet in book.sheets),
)
def header_footer_only(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """Headers and footers show only in print, and screen readers do not read them. Each text is reported once."""
    found: dict[str, Fault] = {}
    for sheet in book.sheets:
        said = opening_words(sheet) | words_in(book.title) | document.PAGE_WORDS if sheet.margins else set()
        text = collapse(" ".join(margin for margin in dict.fromkeys(sheet.margins) if words_in(margin) - said))
        if text in found:
            found[text].occurrences += 1
            found[text].others = [*found[text].others, Place(sheet)]
        elif text:
            found[text] = sheet_fault(
                sheet, "A header or footer says something that the cells do not. Check whether readers need it."
            )
            found[text].identity = found[text].excerpt = text
    yield from found.values()


@rule(
    "small-text",
    "Text is very small",
    "minor",
    "automated",
    None,
    repair(
        "Enlarge the text.",
        "Select the cells and raise Home > Font Size.",
        "Select the cells and choose Format > Cells > Font.",
        "Select the cells and choose Format > Font size.",
    ),
    parameters=(Parameter("min_points", "number", 9, "The smallest size that passes.", 1, 72),),
)
def small_text(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """Reported once for each sheet, with its cells."""
    least = settings["min_points"]
    for sheet, cells in columns(book).items():
        small = [
            spans for cell, spans in cells.items() if (cell.style.look.size or least) < least and cell.kind != "rich"
        ]
        if small:
            where = joined(area for spans in small for area in spans.areas())
            fault = sheet_fault(sheet, f"Text is smaller than {least:g} pt.", where)
            fault.certain, fault.excerpt = True, seen_at(book, sheet, where[0].top, where[0].left)
            yield fault


RULES = (
    adopt(document.title, _SET_TITLE),
    adopt(document.title_placeholder, _SET_TITLE),
    adopt(document.inferred_changes, repair(*document.CONFIRM)),
    sheet_name,
    empty_sheet,
    distant_start,
    header_footer_only,
    adopt(links.link_name, _RENAME_LINK),
    adopt(links.link_text, _RENAME_LINK),
    small_text,
)
