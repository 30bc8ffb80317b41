"""A fix's pages with its corrections, whether or not those have been written to the file yet."""

from functools import reduce

from msgspec.structs import replace
from sqlalchemy import func, select

from preflight.engines.pdf.semantic.model import Model
from preflight.engines.pdf.semantic.paging import together
from preflight.fixes.tables import Fix, PageRow
from preflight.platform.errors import not_found
from preflight.platform.runtime import Db
from preflight.repair.contract import TagEdit
from preflight.repair.corrections import Corrected, corrected


def page_count(db: Db, fix: Fix) -> int:
    return db.scalar(select(func.max(PageRow.number)).where(PageRow.fix_id == fix.id)) or 0


def corrected_page(db: Db, fix: Fix, number: int, edits: list[TagEdit]) -> Corrected:
    """With the page before it, from which a table or a paragraph may go on."""
    numbers = range(max(number - 1, 1), number + 1)
    rows = [row for each in numbers if (row := db.get(PageRow, (fix.id, each)))]
    if len(rows) != len(numbers) or not rows:
        raise not_found("page")
    wanted, written = ([each for each in own if each.page_number in numbers] for own in (edits, fix.result.edits))
    models = [row.model for row in rows]
    if wanted[: len(written)] == written:
        wanted = wanted[len(written) :]
    elif all(row.uncorrected for row in rows):
        models = [replace(row.uncorrected or row.model, doubts=row.model.doubts) for row in rows]
    else:
        wanted = [each for each in wanted if each not in written]
    return corrected(reduce(together, models), wanted)


def model_of(db: Db, fix: Fix, number: int) -> Model:
    return corrected_page(db, fix, number, fix.edits).model
