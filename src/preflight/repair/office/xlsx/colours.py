"""Gives cells a stronger colour, through a copy of their style."""

import copy

from lxml import etree

from preflight.engines.ooxml.editing import Draft, detach, put
from preflight.engines.ooxml.markup import Element, child, integer
from preflight.engines.ooxml.rules.contrast import Weak
from preflight.engines.xlsx.markup import X
from preflight.engines.xlsx.model import Place, Sheet, Workbook
from preflight.engines.xlsx.painting import Painted
from preflight.engines.xlsx.rows import numbered_cells
from preflight.repair.office import text
from preflight.repair.office.job import OfficeRepair

_FONT_ORDER = ("b", "i", "strike", "condense", "extend", "outline", "shadow", "u", "vertAlign", "sz", "color")


def contrast(job: OfficeRepair[Workbook]) -> None:
    """Colours that come from a number format, or from runs within a cell, stay."""
    styles: dict[tuple[int, str], str | None] = {}
    changes: dict[Sheet, dict[tuple[int, int], str]] = {}

    def recolour(weak: Weak[Place], rgb: str) -> bool:
        painted: list[Painted] = [each for each in weak.subject if each.own_ink]
        changed = False
        for each in painted:
            key = (each.cell.style.index, rgb)
            if key not in styles:
                styles[key] = _copy_style(job.draft, *key)
            if style := styles[key]:
                changes.setdefault(weak.place.sheet, {}).update(
                    {(row, each.cell.column): style for row in each.spans.rows()}
                )
                changed = True
        return changed

    text.raise_contrast(job, recolour)
    for sheet, cells in changes.items():
        for row, column, cell in numbered_cells(job.draft.xml(sheet.part)):
            if style := cells.get((row, column)):
                cell.set("s", style)


def _copy_style(draft: Draft, index: int, rgb: str) -> str | None:
    root = draft.xml(draft.related(draft.main, "styles"))
    fonts, formats = child(root, X + "fonts"), child(root, X + "cellXfs")
    # Alternatives among them would throw the count off.
    if fonts is None or formats is None or any(not item.tag.startswith(X) for item in (*fonts, *formats)):
        return None
    if index >= len(formats) or not 0 <= (font_index := integer(formats[index].get("fontId"))) < len(fonts):
        return None
    font, format_ = _append_copy(fonts, font_index), _append_copy(formats, index)
    detach(child(font, X + "color"))
    put(font, etree.SubElement(font, X + "color", rgb=f"FF{rgb}"), _FONT_ORDER)
    format_.set("fontId", str(len(fonts) - 1))
    format_.set("applyFont", "1")
    return str(len(formats) - 1)


def _append_copy(parent: Element, index: int) -> Element:
    parent.append(added := copy.deepcopy(parent[index]))
    parent.set("count", str(len(parent)))
    return added
