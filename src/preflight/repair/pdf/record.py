"""Records the guesses and the doubts in the file, and asks a person to confirm the guesses."""

import re
from datetime import UTC, datetime

from pikepdf import Array, Dictionary, Name
from pikepdf.models.metadata import encode_pdf_date

from preflight.engines.contract import Location
from preflight.engines.pdf import doubts
from preflight.engines.pdf.doubts import Query, fix_record, recorded_queries
from preflight.engines.pdf.objects import Node, Store, plain
from preflight.platform import serial
from preflight.platform.content import sha256_of
from preflight.repair.contract import Change, Guess
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.ocr.layer import layers_of
from preflight.repair.pdf.ocr.records import Recognition

RULE = "pdf.inferred-changes"


class Record:
    def __init__(self, job: PdfRepair) -> None:
        self._job = job
        catalog = job.fresh_catalog()
        held = fix_record(catalog)
        self._queries = recorded_queries(catalog)
        # Release 1.1 marked each tag that it made instead.
        top = catalog.node("/StructTreeRoot").nodes("/K")
        job.made_tree = "/MadeTree" in held or any("/PreflightConfidence" in tag for tag in top)
        job.mended = "/Mended" in held
        self._earlier = [_change(node) for node in held.nodes("/Inferred")]
        self._open = self._earlier
        # With its source's key, a fixed copy asks the same questions, and takes the same answers.
        if re.fullmatch("[0-9a-f]{64}", source := held.text("/Source") or ""):
            job.journal.source_key = source
        recognition = serial.decode(job.request.prepared or "{}", Recognition)
        job.journal.has_recognized_text = bool(layers_of(recognition)) or "/Recognized" in held

    def keep_doubts(self, queries: list[Query]) -> None:
        if queries != self._queries and not self._job.journal.changes:
            self._job.journal.changed(doubts.RULE, "certain", "Recorded the places that may read wrongly.")
        self._queries = queries

    def confirm(self) -> None:
        journal = self._job.journal
        fresh = [change for change in journal.changes if change.basis == "inferred"]
        if fresh:
            # A yes to the source's guesses says nothing of guesses about a copy that was edited since.
            journal.source_key = sha256_of(self._job.data)
        self._open = self._earlier + fresh
        for change in self._earlier:
            journal.guessed("earlier", Guess(change.summary, change.location, change.count))
        if journal.confirm([_described(change) for change in self._open], (each.rule_id for each in self._open)):
            self._open = []
            if self._earlier:
                journal.changed(RULE, "answered", "Marked the earlier guesses as confirmed.")

    def write(self) -> None:
        root = self._job.pdf.Root
        private = Dictionary(Source=self._job.journal.source_key)
        if self._job.journal.has_recognized_text:
            private.Recognized = True
        if self._job.made_tree:
            private.MadeTree = True
        elif self._job.mended:
            private.Mended = True
        if self._queries:
            private.Doubts = Array(map(_entry, self._queries))
        if self._open:
            private.Inferred = Array(map(_guess, self._open))
        if not isinstance(root.get("/PieceInfo"), Dictionary):
            root.PieceInfo = Dictionary()
        root.PieceInfo.Preflight = Dictionary(LastModified=self._modified(), Private=private)

    def _modified(self) -> str:
        """The document's own date, so that the same source always gives the same bytes."""
        info = Store(self._job.pdf).node(plain(self._job.pdf.trailer)).node("/Info")
        return info.text("/ModDate") or info.text("/CreationDate") or encode_pdf_date(datetime.fromtimestamp(0, UTC))


def _entry(query: Query) -> Dictionary:
    """It names pages by number, since a reference would keep a page in the file after it was deleted."""
    places = Array(Dictionary(Page=place.page_number, Box=[*map(int, place.box)]) for place in query.places)
    entry = Dictionary(Id=query.id, Kind=query.kind, Reason=query.reason, Places=places, State=Name(f"/{query.state}"))
    for key, value in (("/Reading", query.reading), ("/Text", query.text), ("/TakesText", query.takes_text or None)):
        if value is not None:
            entry[key] = value
    return entry


def _guess(change: Change) -> Dictionary:
    entry = Dictionary(Rule=change.rule_id, Summary=change.summary, Count=change.count)
    if change.count == 1 and change.location.page_number:
        entry.Page = change.location.page_number
    return entry


def _change(node: Node) -> Change:
    place = Location(page_number=node.integer("/Page", 0) or None)
    return Change(node.text("/Rule") or RULE, "inferred", node.text("/Summary") or "", place, node.integer("/Count", 1))


def _described(change: Change) -> str:
    page = change.location.page_number
    if change.count > 1:
        return f"{change.summary} ({change.count} places{f', from page {page}' if page else ''})"
    return f"{change.summary} (page {page})" if page else change.summary
