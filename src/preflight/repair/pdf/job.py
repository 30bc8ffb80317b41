"""One PDF while it is being fixed."""

import io
from functools import cached_property
from typing import Any

import pikepdf

from preflight.engines.contract import Location
from preflight.engines.pdf.locating import locate
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.objects import Node
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.rules.base import Fault, PdfRule, Subject
from preflight.repair.contract import FixRequest
from preflight.repair.journal import Journal
from preflight.repair.pdf.tree import TagTree


class Job:
    """A fix reads `document`, edits `pdf` and `tree`, and tells `journal`.

    `document` is the engine's model. It stays as it is while a fix runs, unless the fix calls `refresh`.
    """

    def __init__(self, pdf: pikepdf.Pdf, data: bytes, request: FixRequest) -> None:
        self.pdf = pdf
        self.data = data
        self.request = request
        self.options = request.options
        self.journal = Journal(data, request)
        self._document: Document | None = None
        self._pages_changed = False

    @cached_property
    def tree(self) -> TagTree:
        return TagTree(self.pdf)

    @property
    def document(self) -> Document:
        if self._document is None:
            self._document = read_document(self.pdf, self.data)
        return self._document

    def pages_changed(self) -> None:
        """A fix calls this when it has changed a content stream or a font."""
        self._pages_changed = True

    def refresh(self) -> None:
        """Brings `document` up to date. It runs after every fix."""
        tags_changed = "tree" in vars(self) and self.tree.edited
        if tags_changed:
            self.tree.write()
        if tags_changed or self._pages_changed:
            self._document, self._pages_changed = None, False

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
        out = io.BytesIO()
        self.pdf.save(
            out,
            encryption=self.pdf.is_encrypted,
            fix_metadata_version=False,
            deterministic_id=not self.pdf.is_encrypted,
        )
        return out.getvalue()
