"""Fixes one Word document."""

from preflight.engines.docx.catalog import WORD_RULES
from preflight.engines.docx.markup import W
from preflight.engines.docx.model import Control, Document, Table
from preflight.engines.docx.places import address_of, around, label_of, locate
from preflight.engines.docx.reader import read_document
from preflight.engines.docx.rules.base import Fault
from preflight.engines.docx.rules.tables import unmarked
from preflight.engines.ooxml.editing import Draft, detach, with_copies
from preflight.engines.ooxml.markup import attributes, child, truthy
from preflight.engines.ooxml.sight import OMITTED
from preflight.repair.contract import Basis, FixRequest, FixResult
from preflight.repair.journal import changes_forbidden
from preflight.repair.objections import length_of
from preflight.repair.office import alternatives, properties
from preflight.repair.office.docx import headings, lists, text
from preflight.repair.office.docx.markup import add, ensure, set_value
from preflight.repair.office.job import Engine, OfficeRepair, at_most

# The longest title of a content control, and the longest status text of a legacy field, that Word takes.
_LONGEST_TITLE, _LONGEST_STATUS = 64, 138
# One change of structure can lay bare another.
_ROUNDS = 5


def fix(data: bytes, request: FixRequest) -> FixResult:
    engine = Engine(WORD_RULES, read_document, locate, address_of, _nearby, why_unseen=_why_unseen)
    job = OfficeRepair(data, request, engine)
    unsigned = properties.unsign(job)
    _refuse_protected(job.draft)
    job.run({"link-text": text.link_text})
    structure = {
        "heading-empty": headings.heading_empty,
        "fake-heading": headings.fake_heading,
        "heading-skip": headings.levels,
        "typed-list": lists.typed_list,
    }
    for _ in range(_ROUNDS):
        if not job.run(structure):
            break
    job.run(
        {
            "table-header": _table_header,
            "title": _title,
            "language": text.language,
            "language-mismatch": text.language_mismatch,
            "language-of-parts": text.language_of_parts,
            "image-alt": alternatives.describe,
            "control-name": _control_name,
            "contrast": text.contrast,
        }
    )
    return properties.finish(job, unsigned=unsigned)


def _why_unseen(fault: Fault) -> str | None:
    return "its header or footer is switched off" if fault.place and not fault.place.story.shown else None


def _nearby(document: Document, fault: Fault) -> str:
    if fault.place is None:
        return " ".join(paragraph.seen for paragraph in document.written[:6])
    before, after = around(document, fault.place)
    return " ".join([before.seen[-150:] if before else "", fault.place.seen, after.seen if after else ""])


def _refuse_protected(draft: Draft) -> None:
    """A form's lock with no password only makes its fields work, and forbids nothing."""
    settings = draft.xml(draft.related(draft.main, "settings"))
    on_opening, on_editing = (
        attributes(child(settings, W + name)) for name in ("writeProtection", "documentProtection")
    )
    passwords = {W + "hash", W + "hashValue"}
    if passwords & on_opening.keys():
        raise changes_forbidden("In Word, remove the password to modify under Save As > Tools > General Options.")
    allowed = on_editing.get(W + "edit", "none")
    locked = allowed in ("readOnly", "comments") or (allowed != "none" and passwords & on_editing.keys())
    if locked and truthy(on_editing.get(W + "enforcement")):
        raise changes_forbidden("In Word, choose Review > Restrict Editing > Stop Protection.")


def _title(job: OfficeRepair[Document]) -> None:
    opening = [p for p in job.file.written[:40] if p.story.kind == "body"]
    titled = next((p for p in opening if p.format.role == "title" and "sub" not in p.format.style_name.lower()), None)
    if titled:
        return properties.set_title(job, titled.seen, "the paragraph in the Title style")
    first = opening[0] if opening else None
    # Among several, a level 1 heading names a chapter and not the document.
    alone = first is not None and [p for p in job.file.headings if p.format.heading_level == 1] == [first]
    return properties.set_title(job, first.seen if first else "", "the only level 1 heading" if alone else None)


def _table_header(job: OfficeRepair[Document]) -> None:
    grids = dict(unmarked(job.file))
    for name in ("table-header", "table-header-repeat"):
        for fault in job.faults(name):
            table: Table = fault.subject
            grid = grids[table]
            if not (grid.needs_header or (grid.has_labels and table.first_row_styled and job.may_guess)):
                continue
            for row in with_copies(table.rows[0].element):
                detach(child(ensure(row, "trPr"), W + "tblHeader"))
                ensure(row, "trPr", "tblHeader")
            job.changed(name, "certain" if grid.needs_header else "inferred", "Marked a table's header row.", fault)


def _control_name(job: OfficeRepair[Document]) -> None:
    for fault in job.faults("control-name"):
        control: Control = fault.subject
        longest, label = _LONGEST_STATUS if control.legacy else _LONGEST_TITLE, label_of(job.file, control)
        basis: Basis = "inferred"
        name: str | None = label
        if not (0 < length_of(label) <= longest and OMITTED not in label and job.may_guess):
            prompt = f"What should a screen reader call this {control.kind}?"
            basis, name = (
                "answered",
                job.answer("control-name", "label", fault, prompt, label, objection=at_most(longest)),
            )
        if not name:
            continue
        for element in with_copies(control.element):
            if control.legacy:
                detach(child(element, W + "statusText"))
                add(element, "statusText", type="text", val=name)
            else:
                set_value(element, "alias", name)
        summary = "Named a form control" + (" after its label." if basis == "inferred" else " from the answers.")
        job.changed("control-name", basis, summary, fault)
