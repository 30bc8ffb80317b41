"""Records the guesses in the file, and asks a person to confirm them."""

import hashlib
import re
from datetime import UTC, datetime

from pikepdf import Array, Dictionary
from pikepdf.models.metadata import encode_pdf_date

from preflight.engines.pdf.objects import Node, Store, plain
from preflight.engines.pdf.rules.inferred import fix_record
from preflight.platform import serial
from preflight.repair.contract import Change
from preflight.repair.pdf.job import Job
from preflight.repair.pdf.ocr.records import Recognition

RULE = "pdf.inferred-changes"


class Record:
    def __init__(self, job: Job) -> None:
        self._job = job
        held = fix_record(job.fresh_catalog())
        self._earlier = [_change(node) for node in held.nodes("/Inferred")]
        self._open = self._earlier
        # With its source's key, a fixed copy asks the same questions, and takes the same answers.
        if re.fullmatch("[0-9a-f]{64}", source := held.text("/Source") or ""):
            job.journal.source_key = source
        recognition = serial.decode(job.request.prepared or "{}", Recognition)
        job.journal.has_recognized_text = bool(recognition.pages) or "/Recognized" in held

    def confirm(self) -> None:
        journal = self._job.journal
        fresh = [change for change in journal.changes if change.basis == "inferred"]
        if fresh:
            # A yes to the source's guesses says nothing of guesses about a copy that was edited since.
            journal.source_key = hashlib.sha256(self._job.data).hexdigest()
        self._open = self._earlier + fresh
        if journal.confirm([_described(change) for change in self._open], (each.rule_id for each in self._open)):
            self._open = []
            if self._earlier:
                journal.changed(RULE, "answered", "Marked the earlier guesses as confirmed.")

    def write(self) -> None:
        root = self._job.pdf.Root
        private = Dictionary(Source=self._job.journal.source_key)
        if self._job.journal.has_recognized_text:
            private.Recognized = True
        if self._open:
            private.Inferred = Array(Dictionary(Rule=c.rule_id, Summary=c.summary, Count=c.count) for c in self._open)
        if not isinstance(root.get("/PieceInfo"), Dictionary):
            root.PieceInfo = Dictionary()
        root.PieceInfo.Preflight = Dictionary(LastModified=self._modified(), Private=private)

    def _modified(self) -> str:
        """The document's own date, so that the same source always gives the same bytes."""
        info = Store(self._job.pdf).node(plain(self._job.pdf.trailer)).node("/Info")
        return info.text("/ModDate") or info.text("/CreationDate") or encode_pdf_date(datetime.fromtimestamp(0, UTC))


def _change(node: Node) -> Change:
    return Change(node.text("/Rule") or RULE, "inferred", node.text("/Summary") or "", count=node.integer("/Count", 1))


def _described(change: Change) -> str:
    page = change.location.page_number
    if change.count > 1:
        return f"{change.summary} ({change.count} places{f', from page {page}' if page else ''})"
    return f"{change.summary} (page {page})" if page else change.summary
