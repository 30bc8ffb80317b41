"""The PDFs that must not be changed."""

from preflight.engines.pdf.objects import Node, walk
from preflight.platform.content import Content
from preflight.platform.failures import rejected
from preflight.repair.journal import changes_forbidden, signed
from preflight.repair.pdf.job import PdfRepair

_USAGE_RIGHTS = ("/UR3", "/UR")
# By the entry of the grant that lists each (ISO 32000-1, table 255).
_RIGHTS = {
    "/Document": "save it",
    "/Form": "fill in and send its form",
    "/Signature": "sign it",
    "/Annots": "comment on it",
    "/EF": "attach files",
}
_COST = (
    "Any viewer can still show it, and current ones fill in and save an ordinary form without them. "
    "Older versions of Reader cannot, and Reader may no longer save an XFA form, sign, or import and export form data."
)


def _is_signed(job: PdfRepair) -> bool:
    catalog = job.fresh_catalog()
    pages = walk([catalog.node("/Pages")], "/Kids")
    fields = [
        *walk(catalog.node("/AcroForm").nodes("/Fields"), "/Kids"),
        *(annotation for page in pages for annotation in page.nodes("/Annots")),
    ]
    values = [catalog.node("/Perms").node("/DocMDP"), *(field.node("/V") for field in fields)]
    return any("/ByteRange" in value for value in values)


def _usage_rights(job: PdfRepair) -> Node:
    """Adobe seals them as a signature is sealed, but nobody has signed the document."""
    permissions = job.fresh_catalog().node("/Perms")
    return next(filter(None, map(permissions.node, _USAGE_RIGHTS)), permissions.store.empty)


def _still_holds(seal: Node, data: Content) -> bool:
    """A seal covers all bytes but its own. Once a program has written the file anew, it lies elsewhere."""
    if len(spans := seal.numbers("/ByteRange")) != 4:
        return False
    start = max(data.find(b"%PDF-"), 0)
    own = data[start + int(spans[1]) : start + int(spans[2])]
    return own.startswith(b"<") and own.endswith(b">")


def _granted(rights: Node) -> str:
    grants = [reference.node("/TransformParams") for reference in rights.nodes("/Reference")]
    *others, last = [text for key, text in _RIGHTS.items() if any(key in each for each in grants)] or [
        "do more with it"
    ]
    return f"{', '.join(others)} and {last}" if others else last


def refuse_if_protected(job: PdfRepair) -> None:
    pdf = job.pdf
    if pdf.is_encrypted and not pdf.allow.modify_other and not pdf.owner_password_matched:
        raise changes_forbidden("Ask its owner for a copy without the restriction, and fix that.")
    if _is_signed(job) and not job.options.break_signatures:
        raise signed()


def refuse_to_end_usage_rights(job: PdfRepair) -> None:
    """Once the fixes have run, since a file that needs no change loses nothing."""
    if job.options.break_signatures or not (job.journal.changes or job.journal.questions):
        return
    if _still_holds(rights := _usage_rights(job), job.data):
        raise rejected(
            "signed_document",
            f"The file carries usage rights, which let people {_granted(rights)} in the free Acrobat Reader. "
            f"It has no signature of a person. A fix would remove the rights. {_COST} "
            "Pass --break-signatures to fix it. Acrobat Pro can then grant them again, with Save As Other > "
            "Reader Extended PDF.",
        )


def note_broken_signatures(job: PdfRepair) -> None:
    """For a file that is about to be saved."""
    is_signed, rights = _is_signed(job), _usage_rights(job)
    if is_signed:
        job.journal.note("signature_broken", "The signature is no longer valid. Have the fixed file signed again.")
    if _still_holds(rights, job.data):
        job.journal.note("usage_rights_removed", f"The file's usage rights for Acrobat Reader were removed. {_COST}")
    elif rights:
        message = "The file's usage rights for Acrobat Reader were removed. An earlier edit had already made them void."
        job.journal.note("usage_rights_removed", message)
    # Viewers would enforce the permissions of a seal that no longer holds, or warn of it at each opening.
    if (is_signed or rights) and "/Perms" in job.pdf.Root:
        del job.pdf.Root["/Perms"]
