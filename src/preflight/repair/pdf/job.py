"""One PDF while it is being fixed."""

import gc
import sys
from collections.abc import Collection, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import pikepdf

from preflight.engines.contract import Location
from preflight.engines.pdf.doubts import Doubt, Place, Query
from preflight.engines.pdf.locating import locate
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.objects import Node, Store, plain
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.reading.structure import read_structure
from preflight.engines.pdf.reading.tracing import Extent, Trace
from preflight.engines.pdf.rules.base import Fault, PdfRule, Subject
from preflight.engines.pdf.semantic.building import from_tags
from preflight.engines.pdf.semantic.model import Model
from preflight.engines.pdf.sight.masking import Sight
from preflight.platform.content import Content
from preflight.platform.sandbox.sending import saved
from preflight.repair.contract import Basis, FixRequest
from preflight.repair.corrections import Correction
from preflight.repair.journal import Journal
from preflight.repair.pdf.content import Rewriter
from preflight.repair.pdf.packets import MAX_PAGES_AT_ONCE, PacketPart
from preflight.repair.pdf.tree import TagTree
from preflight.repair.pdf.xmp import pdfa_part

_LARGE_PAGES = 50
_MAX_GROWTH = 1_500_000  # blocks of memory, of some 70 bytes each


@dataclass(slots=True)
class Doubts:
    """What `doubting` keeps while the fixes run."""

    raised: list[Doubt] = field(default_factory=list)
    recorded: list[Query] | None = None  # by the file, once that has been read
    written: set[tuple[str, Place]] = field(default_factory=set)  # each question and place that has its right text
    corrections: list[Correction] = field(default_factory=list)
    is_settled: bool = False
    found_wrong: bool = False


class PdfRepair:
    """A fix reads `document`, edits `pdf` and `tree`, and tells `journal`.

    `document` is the engine's model. It stays as it is while a fix runs, unless the fix calls `refresh`.
    """

    def __init__(self, pdf: pikepdf.Pdf, data: Content, request: FixRequest) -> None:
        self.pdf = pdf
        self.data = data
        self.request = request
        self.options = request.options
        self.journal = Journal(data, request)
        self.doubts = Doubts()
        self.uncorrected: list[Model] = []
        self.made_tree = False  # whether Preflight made all the tags, now or in an earlier fix
        self.made_pages: set[int] = set()  # those of a packet that this fix has tagged
        self.parts: list[PacketPart] = []
        self.mended = False  # whether the author's tags have been compared with the pages, now or earlier
        self._document: Document | None = None
        self._sight = Sight(pdf, data).taken_over()
        self._readings: list[Document | Trace] = []
        self._form_uses: dict[str | int, int] = {}
        self._blocks = sys.getallocatedblocks()
        self._pages_changed = False
        self._tags_stale = False
        self._rewriter: Rewriter | None = None
        # While this holds, pages are read as a rewriter needs them. That costs less than reading them twice.
        self.expects_rewriting = False

    @cached_property
    def tree(self) -> TagTree:
        return TagTree(self.pdf)

    @property
    def document(self) -> Document:
        if self._document is None:
            # The editor needs the places of words. Of a long document, it gets those near its corrections.
            if self.is_long:
                document = self._read(Extent(self.edited_pages) if self.request.review and self.edited_pages else None)
                self._rewriter = None  # A fix may need other pages.
                return document
            return self._read(Extent() if self.expects_rewriting or self.request.review else None)
        if self._tags_stale:
            _read_tags_again(self._document, self.pdf)
        self._tags_stale = False
        return self._document

    @property
    def model(self) -> Model:
        """Of the tags as they are now. It is kept with `document`, so it is for when the fixes of the tags are over."""
        document = self.document
        if Model not in document.views:
            probabilities = self.tree.probabilities if "tree" in vars(self) else {}
            document.views[Model] = from_tags(document, probabilities, for_editor=self.request.review).model()
        model: Model = document.views[Model]
        return model

    @cached_property
    def is_long(self) -> bool:
        """Whether to trace all its pages at once would take too much memory."""
        return len(self.pdf.pages) > MAX_PAGES_AT_ONCE

    @cached_property
    def edited_pages(self) -> frozenset[int]:
        """With those beside them, to which a block may be joined."""
        return frozenset(edit.page_number + step for edit in self.request.edits for step in (-1, 0, 1))

    @contextmanager
    def window(self, numbers: Collection[int], *, tags: bool, upright: bool = False) -> Iterator[Rewriter]:
        """A rewriter whose document has only these pages, and the tags that the file had at the last `refresh`."""
        if self._document:
            self._form_uses = {key: use.times for key, use in self._document.forms.items()}
        self._forget_document()
        trace = Trace(self.pdf, self.data, self._sight, extent=Extent(None, frozenset(numbers), tags))
        trace = trace.upright() if upright else trace
        for key, use in trace.document.forms.items():
            use.times = self._form_uses.get(key, 2)  # Another page may draw it too.
        try:
            yield Rewriter(self.pdf, trace)
        finally:
            trace.release()
            gc.collect()

    def upright_rewriter(self, pages: Container[int] | None = None) -> Rewriter:
        """For the analysis, which takes a page whose text runs sideways as a reader would turn it."""
        rewriter = self.rewriter(pages)
        return rewriter if (trace := rewriter.trace.upright()) is rewriter.trace else Rewriter(self.pdf, trace)

    def rewriter(self, pages: Container[int] | None = None) -> Rewriter:
        """Its document is the job's. It serves one fix, which calls its `write`, and may say which pages it changes."""
        if self._rewriter is None:
            self._forget_document()
            self._read(Extent(pages if self.is_long else None))
        rewriter, self._rewriter = self._rewriter, None
        assert rewriter is not None and rewriter.document is self.document
        return rewriter

    def keep_rewriter(self, rewriter: Rewriter) -> None:
        """Takes back one that has changed nothing, so that the next fix need not read the pages again."""
        self._rewriter = rewriter

    def _read(self, traced: Extent | None) -> Document:
        self._rewriter = Rewriter(self.pdf, Trace(self.pdf, self.data, self._sight, extent=traced)) if traced else None
        self._document = (
            self._rewriter.document if self._rewriter else read_document(self.pdf, self.data, sight=self._sight)
        )
        self._readings.append(self._rewriter.trace if self._rewriter else self._document)
        self._tags_stale = False
        return self._document

    def _forget_document(self) -> None:
        is_large = self._document is not None and len(self._document.pages) >= _LARGE_PAGES
        self._document = self._rewriter = None
        if is_large:
            self._readings.clear()
            gc.collect()  # The collector is paused, and two such models would double the memory.

    def close(self) -> None:
        """Frees the models, in a fraction of the time that the collector would take."""
        self._sight.close()
        while self._readings:
            self._readings.pop().release()

    def pages_changed(self) -> None:
        """A fix calls this when it has changed a content stream or a font."""
        self._pages_changed = True

    def refresh(self) -> None:
        """Brings `document` up to date. It runs after every fix."""
        if "tree" in vars(self) and self.tree.edited:
            self.tree.write()
            self._tags_stale = True
        if self._pages_changed:
            self._pages_changed = False
            self._forget_document()
        # The collector is paused, and each new reading of the tags leaves the old one behind.
        if sys.getallocatedblocks() > self._blocks + _MAX_GROWTH:
            gc.collect()
            self._blocks = sys.getallocatedblocks()

    def set(self, node: Node, key: str, value: str | bool | pikepdf.Name) -> None:
        """Writes a simple entry both to the file and to `document`."""
        self.native(node)[key] = value
        node.raw[key] = value if isinstance(value, bool) else f"u:{value}" if isinstance(value, str) else str(value)

    @property
    def may_guess(self) -> bool:
        """False once a person has turned the guesses down. What can be asked is asked instead."""
        return not self.journal.guesses_refused

    def allows(self, basis: Basis) -> bool:
        return basis != "inferred" or self.may_guess

    @property
    def has_tags(self) -> bool:
        """Without reading the pages, which the tagger reads in its own way."""
        return bool(self.fresh_catalog().node("/StructTreeRoot").values("/K"))

    def fresh_catalog(self) -> Node:
        """As it is now, without the cost of bringing `document` up to date."""
        return Store(self.pdf).node(plain(self.pdf.trailer)).node("/Root")

    def faults(self, rule: PdfRule) -> list[Fault]:
        document = self.document
        if (rule.needs_tags and not document.tagged) or (rule.applies and not rule.applies(document)):
            return []
        return list(rule.judge(document, **{each.name: each.default for each in rule.rule.parameters}))

    def locate(self, subject: Subject) -> Location:
        return locate(self.document, Fault("", subject))[0]

    def native(self, node: Node) -> Any:
        """The object itself, to be edited. The node must have a reference."""
        return node.store.native(node.reference or "")

    def save(self) -> bytes:
        """See `saved` for what it gives."""
        # qpdf writes the right size, but only where there is one. A trailer that it had to rebuild has none.
        self.pdf.trailer["/Size"] = 0
        # Thousands of new tags take a tenth of the room in object streams, which PDF/A-1 forbids.
        packed = self.pdf.pdf_version >= "1.5" and pdfa_part(self.pdf) != "1"
        write = partial(
            self.pdf.save,
            object_stream_mode=pikepdf.ObjectStreamMode.generate if packed else pikepdf.ObjectStreamMode.preserve,
            encryption=self.pdf.is_encrypted,
            fix_metadata_version=False,
            deterministic_id=not self.pdf.is_encrypted,
        )
        return saved(write)


def _read_tags_again(document: Document, pdf: pikepdf.Pdf) -> None:
    """Far quicker than reading the pages too. The content keeps its pieces, which move to the new elements."""
    document.trailer = Store(pdf).node(plain(pdf.trailer))
    document.catalog = document.trailer.node("/Root")
    old, new = document.structure, read_structure(document.catalog)
    kept = {piece: old.claims[key] for key, piece in new.claims.items() if key in old.claims}
    kept |= {piece: old.object_claims[key] for key, piece in new.object_claims.items() if key in old.object_claims}
    for piece, earlier in kept.items():
        earlier.element = piece.element
    new.pieces = [kept.get(piece, piece) for piece in new.pieces]
    new.shared = [(kept.get(first, first), later) for first, later in new.shared]
    new.claims = {key: kept.get(piece, piece) for key, piece in new.claims.items()}
    new.object_claims = {key: kept.get(piece, piece) for key, piece in new.object_claims.items()}
    for annotation in document.annotations():
        claim = new.object_claims.get(annotation.node.reference or "")
        annotation.element, annotation.registered = claim.element if claim else None, bool(claim)
    document.structure = new
    document.views.clear()
