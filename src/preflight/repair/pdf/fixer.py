"""Fixes one PDF."""

from collections.abc import Callable
from functools import partial

import pikepdf

from preflight.engines.pdf.engine import collector_paused
from preflight.engines.pdf.opening import malformed, open_pdf
from preflight.repair.contract import FixRequest, FixResult
from preflight.repair.pdf import tagging
from preflight.repair.pdf.fixes import (
    alternatives,
    annotations,
    contrast,
    descriptions,
    files,
    headings,
    labels,
    language,
    metadata,
    nesting,
    structure,
    tables,
)
from preflight.repair.pdf.fonts import dictionaries, embedding, unicode, widths
from preflight.repair.pdf.job import Job
from preflight.repair.pdf.record import Record
from preflight.repair.pdf.refusals import note_broken_signatures, refuse_if_protected
from preflight.repair.pdf.review.editing import apply_edits


def _tag_content(job: Job) -> None:
    tagging.tag_content(job)
    job.expects_rewriting = False


# In their order. Each is named for the rule that it answers, and is left out as a whole if it does harm.
FIXES: tuple[tuple[str, Callable[[Job], None]], ...] = (
    # What the tagger relies on: readable text, and a tree that means what it says.
    ("pdf.unicode-map", unicode.unicode_maps_for_tagging),
    ("pdf.tag-parent", structure.tag_parents),
    ("pdf.parent-tree", structure.parent_tree),
    ("pdf.role-map", structure.role_map),
    ("pdf.scanned-page", tagging.add_text_layer),
    ("pdf.untagged-text", _tag_content),
    ("pdf.unicode-map", unicode.unicode_maps),
    # Tags. Nesting comes after all that moves them.
    ("your corrections", apply_edits),
    ("pdf.figure-alt", alternatives.alternatives),
    ("pdf.link-tag", annotations.link_tags),
    ("pdf.field-tag", annotations.field_tags),
    ("pdf.annotation-tag", annotations.annotation_tags),
    ("pdf.print-annotations", annotations.printer_marks),
    ("pdf.toc-structure", nesting.toc_structure),
    ("pdf.list-structure", nesting.list_structure),
    ("pdf.table-structure", nesting.table_structure),
    ("pdf.list-numbering", nesting.list_numbering),
    ("pdf.table-regular", tables.regular),
    ("pdf.table-headers", tables.header_cells),
    ("pdf.table-scope", tables.scope),
    ("pdf.unnumbered-heading", headings.unnumbered),
    ("pdf.heading-levels", headings.levels),
    ("pdf.note-id", structure.note_ids),
    # Words.
    ("pdf.link-description", descriptions.links),
    ("pdf.annotation-description", descriptions.other_annotations),
    ("pdf.field-label", labels.labels),
    ("pdf.bookmarks", headings.bookmarks),
    ("pdf.language-valid", language.passage_codes),
    ("pdf.language", language.default),
    ("pdf.language-match", language.mismatch),
    ("pdf.title", metadata.title),
    ("pdf.metadata", metadata.packet),
    # Flags and files.
    ("pdf.display-title", metadata.display_title),
    ("pdf.marked", metadata.marked),
    ("pdf.suspects", metadata.suspects),
    ("pdf.tab-order", annotations.tab_order),
    ("pdf.layers", files.layers),
    ("pdf.embedded-file-name", files.file_names),
    ("pdf.media-clip", files.media_clips),
    # Last, what changes the pages, so that they need not be read again for the fixes above.
    ("pdf.contrast", contrast.contrast),
    ("pdf.font-encoding", dictionaries.encodings),
    ("pdf.font-glyph-list", dictionaries.glyph_lists),
    ("pdf.font-cid-map", dictionaries.cid_maps),
    ("pdf.glyph-width", widths.widths),
    ("pdf.font-embedded", embedding.embed_fonts),
)


def _apply(step: Callable[[Job], None], job: Job) -> None:
    step(job)
    job.refresh()


def fix(data: bytes, request: FixRequest) -> FixResult:
    with collector_paused(), open_pdf(data) as pdf:
        job = Job(pdf, data, request)
        refuse_if_protected(job)
        job.expects_rewriting = job.has_tags and not job.options.retag
        try:
            structure.own_objects(job)
        except pikepdf.PdfError as error:
            raise malformed("its catalog or its tags cannot be read") from error
        job.refresh()
        journal, record = job.journal, Record(job)
        for name, step in FIXES:
            journal.run(name, partial(_apply, step, job))
        record.confirm()
        journal.run("pdf.ua1-identifier", partial(metadata.identifier, job))
        journal.run("false claim", partial(metadata.false_claim, job))
        if not journal.changes:
            return journal.result(None)
        record.write()
        note_broken_signatures(job)
        return journal.result(job.save())
