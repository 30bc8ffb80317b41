"""Fixes one workbook."""

from preflight.engines.ooxml.markup import V, attributes, child
from preflight.engines.xlsx.catalog import SHEET_RULES
from preflight.engines.xlsx.markup import LAST_COLUMN, X
from preflight.engines.xlsx.model import Control, Workbook
from preflight.engines.xlsx.places import address_of, heading_of, locate, words_near
from preflight.engines.xlsx.reader import read_workbook, workbook_root
from preflight.engines.xlsx.rules.base import Fault
from preflight.engines.xlsx.sight import seen_texts
from preflight.repair.contract import FixRequest, FixResult
from preflight.repair.journal import changes_forbidden
from preflight.repair.office import alternatives, properties
from preflight.repair.office.job import Engine, OfficeRepair
from preflight.repair.office.xlsx import colours, headers, sheets


def fix(data: bytes, request: FixRequest) -> FixResult:
    job = OfficeRepair(data, request, Engine(SHEET_RULES, read_workbook, locate, address_of, _nearby, _is_locked))
    unsigned = properties.unsign(job)
    if {"reservationPassword", "hashValue"} & attributes(child(workbook_root(job.draft), X + "fileSharing")).keys():
        raise changes_forbidden("In Excel, remove the password to modify under Save As > Tools > General Options.")
    job.run(
        {
            "title": _title,
            "image-alt": alternatives.describe,
            "control-name": _control_name,
            "table-header": headers.table_header,
            "unmarked-data": headers.unmarked_data,
            "contrast": colours.contrast,
            "sheet-name": sheets.sheet_name,
        }
    )
    return properties.finish(job, unsigned=unsigned)


def _is_locked(fault: Fault) -> bool:
    return fault.place is not None and fault.place.sheet.protected


def _nearby(book: Workbook, fault: Fault) -> str:
    if fault.place and fault.place.areas:
        return words_near(book, fault.place)
    shown = [fault.place.sheet] if fault.place else book.sheets[:1]
    return " | ".join(
        text for sheet in shown for row in sheet.rows[:4] for text in seen_texts(book, sheet, row, 1, LAST_COLUMN)[:8]
    )


def _title(job: OfficeRepair[Workbook]) -> None:
    """A workbook marks no title, so its first words are only suggested."""
    first = next((sheet for sheet in job.file.sheets if sheet.rows), None)
    properties.set_title(job, heading_of(job.file, first) if first else "", None)


def _control_name(job: OfficeRepair[Workbook]) -> None:
    for fault in job.faults("control-name"):
        control: Control = fault.subject
        prompt = f"What should a screen reader call this {control.kind}?"
        if name := job.answer("control-name", "label", fault, prompt, words_near(job.file, control.place)):
            for element in control.elements:
                element.set("alt" if element.tag.startswith(V) else "altText", name)
            job.changed("control-name", "answered", "Named a form control from the answers.", fault)
