"""Labels from a document's own tags."""

from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.blocks import owners
from preflight.engines.pdf.layout.grid import grids
from preflight.engines.pdf.model import Document, Element
from training.labels import Key, Label

_ROLES = {"figure": "Figure", "heading": "H", "index": "TOCI", "note": "Note", "caption": "Caption"}
_MARGIN = 0.2  # of the page's height


def key_of(document: Document) -> Key:
    """Artifacts amid the page have no label, since a repeated header row is one, and so is a chart's label."""
    cells, owner_of = _cells(document), owners(document)
    numbers = {element: number for number, element in enumerate(document.structure.elements)}
    headers = "".join(document.structure.text_of(each) for each in document.with_role("TH")).replace(" ", "")
    key: Key = {page.number: [] for page in document.pages}
    for page in document.pages:
        for run in (run for run in page.runs if run.text.strip()):
            if run.mark.piece and not run.mark.artifact:
                owner, context = owner_of[run.mark.piece.element]
                role = next((role for name, role in _ROLES.items() if name in context), "P")
                line = _ancestors(owner)
                item = next((each for each in line if each.role in ("LI", "TD", "TH")), None)
                block = numbers[owner]
                if item and item.role == "LI" and _starts(item, owner, document):
                    role, block = "LI" if role == "P" else role, numbers[item]
                place = next((cells[each] for each in line if each in cells), {})
                key[page.number].append((run.box, Label(role, block, **place)))
            elif not _MARGIN < run.baseline / page.height < 1 - _MARGIN:
                words = join_runs([run]).replace(" ", "")
                if len(words) < 3 or words not in headers:
                    key[page.number].append((run.box, Label("Furniture", -1)))
    return key


def _ancestors(element: Element | None) -> list[Element]:
    return [element, *_ancestors(element.parent)] if element else []


def _starts(item: Element, owner: Element, document: Document) -> bool:
    """Whether it is the label of a list's item, or the first paragraph."""
    own = [owners(document)[piece.element][0] for piece in document.structure.pieces_of(item) if piece.runs]
    return owner.role == "Lbl" or owner is next((each for each in own if each.role != "Lbl"), None)


def _cells(document: Document) -> dict[Element, dict]:
    found = {}
    for number, grid in enumerate(grids(document), 1):
        if max(grid.widths, default=0) < 2:
            continue
        top = 0
        for row in grid.rows:
            filled = [cell for cell in row if document.structure.text_of(cell.element, 1)]
            if sum(cell.is_header for cell in filled) < len(filled) or (
                top and len(filled) == 1 < len(row) and not filled[0].column
            ):
                break
            top += 1
        for cell in grid.cells:
            header = ("Column" if cell.row < top else "Row") if cell.is_header else ""
            place = {"row": cell.row, "column": cell.column, "rows": cell.row_span, "columns": cell.column_span}
            found[cell.element] = {"table": number, "header": header} | place
    return found
