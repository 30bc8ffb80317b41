"""The title, the record of guesses, and signatures: what all Office files keep in the same place."""

from typing import Any

from lxml import etree

from preflight.engines.common.wording import collapse
from preflight.engines.ooxml.editing import Draft, detach, ensure, new_root, writable
from preflight.engines.ooxml.markup import DC, integer
from preflight.engines.ooxml.properties import INFERRED, custom_part, custom_property
from preflight.engines.ooxml.rules.document import guesses
from preflight.engines.ooxml.sight import OMITTED
from preflight.repair import objections
from preflight.repair.contract import FixResult, Guess
from preflight.repair.journal import signed
from preflight.repair.office.job import OfficeRepair

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
_TYPES = "application/vnd.openxmlformats"
_USER_DEFINED = "{D5CDD505-2E9C-101B-9397-08002B2CF9AE}"


def set_title(job: OfficeRepair[Any], found: str, source: str | None) -> None:
    """`found` is the likeliest title. It is only suggested, unless it is all seen and `source` says what marks it."""
    name = "title-placeholder" if job.file.title else "title"
    found = writable(collapse(found))
    found = "" if objections.to_title(found) else found
    for fault in job.faults(name):
        if (
            found
            and source
            and OMITTED not in found
            and job.may_guess
            and job.journal.answer(job.question_id("title", fault)) is None
        ):
            _write_title(job.draft, found)
            job.changed(name, "inferred", f"Set the title to “{found}”, from {source}.")
            continue
        prompt = f"What is the {job.draft.format.noun}'s title?"
        prompt += f" It is now “{job.file.title}”." if job.file.title else ""
        if answer := job.answer(name, "title", fault, prompt, found, objection=objections.to_title):
            _write_title(job.draft, answer)
            job.changed(name, "answered", f"Set the title to “{answer}”.")


def _write_title(draft: Draft, title: str) -> None:
    root = draft.xml(draft.related("", "core-properties"))
    if root is None:
        root = draft.add(
            "",
            f"{_PACKAGE}/relationships/metadata/core-properties",
            "docProps/core.xml",
            f"{_TYPES}-package.core-properties+xml",
            new_root(f"{{{_PACKAGE}/metadata/core-properties}}coreProperties", "cp", dc=DC[1:-1]),
        )
    ensure(root, DC + "title", ("title",)).text = title


def unsign(job: OfficeRepair[Any]) -> bool:
    """Refuses a signed file, or takes out the signatures that a change would break. Returns whether it did."""
    draft = job.draft
    origin = draft.related("", "origin")
    signatures = (
        [each.target for each in draft.relationships(origin).values() if each.target in draft] if origin else []
    )
    if origin is None or not signatures:
        return False
    if not job.options.break_signatures:
        raise signed()
    for part in signatures:
        draft.remove(origin, part)
    draft.remove("", origin)
    return True


def finish(job: OfficeRepair[Any], *, unsigned: bool) -> FixResult:
    """Records the guesses in the file, or clears the record once a person has confirmed them."""
    journal, guessed = job.journal, job.guessed
    described = [f"Preflight set {guesses(guessed)}."] if guessed else []
    if earlier := job.earlier_guesses:
        journal.guessed("earlier", Guess(f"An earlier fix set {guesses(earlier)}."))
    if journal.confirm(described, job.guessed_rule_ids):
        if (record := custom_property(job.draft, INFERRED)) is not None:
            detach(record)
            job.changed("inferred-changes", "answered", "Recorded that the earlier guesses are confirmed.")
    elif guessed != job.file.inferred:
        _write_record(job.draft, " ".join(f"{name}={count}" for name, count in guessed.items()))
    if not journal.changes:
        return journal.result(None)
    if unsigned:
        journal.note("signature_removed", "The signature was removed. Sign the fixed file again.")
    return journal.result(job.draft.save())


def _write_record(draft: Draft, text: str) -> None:
    root = draft.xml(custom_part(draft))
    if root is None:
        name = "customProperties" if draft.strict else "custom-properties"
        root = new_root(f"{{{_OFFICE}/{name}}}Properties", vt=f"{_OFFICE}/docPropsVTypes")
        content_type = f"{_TYPES}-officedocument.custom-properties+xml"
        draft.add("", draft.relationship_type(name), "docProps/custom.xml", content_type, root)
    detach(custom_property(draft, INFERRED))
    number = max([1, *(integer(item.get("pid")) for item in root)]) + 1
    tag = root.tag.removesuffix("Properties") + "property"
    record = etree.SubElement(root, tag, fmtid=_USER_DEFINED, pid=str(number), name=INFERRED)
    etree.SubElement(record, f"{{{_OFFICE}/docPropsVTypes}}lpwstr").text = text
