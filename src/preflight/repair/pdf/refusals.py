"""The PDFs that must not be changed."""

from preflight.engines.pdf.objects import walk
from preflight.repair.journal import changes_forbidden, signed
from preflight.repair.pdf.job import Job


def _is_signed(job: Job) -> bool:
    """Usage rights, which let Acrobat Reader save a form, are a signature too."""
    catalog = job.fresh_catalog()
    fields = list(walk(catalog.node("/AcroForm").nodes("/Fields"), "/Kids"))
    values = [*catalog.node("/Perms").children(), *(field.node("/V") for field in fields)]
    return any("/ByteRange" in value for value in values)


def refuse_if_protected(job: Job) -> None:
    pdf = job.pdf
    if pdf.is_encrypted and not pdf.allow.modify_other and not pdf.owner_password_matched:
        raise changes_forbidden("Ask its owner for a copy without the restriction, and fix that.")
    if _is_signed(job) and not job.options.break_signatures:
        raise signed()


def note_broken_signatures(job: Job) -> None:
    """For a file that is about to be saved."""
    if job.options.break_signatures and _is_signed(job):
        # Viewers would enforce the permissions of a signature that no longer holds, or warn of it at each opening.
        if "/Perms" in job.pdf.Root:
            del job.pdf.Root["/Perms"]
        job.journal.note("signature_broken", "The signature is no longer valid. Have the fixed file signed again.")
