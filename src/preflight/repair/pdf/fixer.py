"""Fixes one PDF."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial

import pikepdf
from msgspec import structs

from preflight.engines.pdf.doubts import Query
from preflight.engines.pdf.engine import collector_paused
from preflight.engines.pdf.opening import malformed, open_pdf
from preflight.engines.pdf.semantic.model import Model
from preflight.engines.pdf.semantic.paging import by_page
from preflight.platform.content import Content
from preflight.repair.contract import FixRequest, FixResult
from preflight.repair.pdf import tagging
from preflight.repair.pdf.correcting import apply_edits, even_out_tables
from preflight.repair.pdf.fixes import (
    alternatives,
    annotations,
    bookmarks,
    boxes,
    contrast,
    descriptions,
    files,
    headings,
    labels,
    language,
    metadata,
    nesting,
    spaces,
    structure,
    tables,
    ticks,
)
from preflight.repair.pdf.fixes.row_groups import row_groups
from preflight.repair.pdf.fonts import dictionaries, embedding, unicode, widths
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.limits import split_long_arrays
from preflight.repair.pdf.ocr.doubts import doubt_scans
from preflight.repair.pdf.proofing import proofread
from preflight.repair.pdf.record import Record
from preflight.repair.pdf.refusals import note_broken_signatures, refuse_if_protected, refuse_to_end_usage_rights
from preflight.repair.pdf.settling import settle_doubts, write_right_texts


def _tag_content(job: PdfRepair) -> None:
    tagging.tag_content(job)
    # The author's tags may be mended next.
    job.expects_rewriting = bool(job.request.edits) or not job.made_tree


def _mend_tags(job: PdfRepair) -> None:
    tagging.mend_tags(job)
    job.expects_rewriting = bool(job.request.edits)


# In their order. Each is named for the rule that it answers, and is left out as a whole if it does harm.
FIXES: tuple[tuple[str, Callable[[PdfRepair], None]], ...] = (
    # What the tagger relies on: readable text, and a tree that means what it says.
    ("pdf.unicode-map", unicode.unicode_maps_for_tagging),
    ("pdf.shared-content", structure.shared_content),
    ("pdf.tag-parent", structure.tag_parents),
    ("pdf.parent-tree", structure.parent_tree),
    ("pdf.role-map", structure.role_map),
    ("pdf.scanned-page", tagging.add_text_layer),
    ("pdf.scanned-page", doubt_scans),
    ("pdf.untagged-text", _tag_content),
    ("pdf.covered-text", tagging.untag_covered),
    ("pdf.unicode-map", unicode.unicode_maps),
    ("pdf.tags-useless", _mend_tags),
    ("pdf.word-spaces", spaces.word_spaces),
    # Tags. Nesting comes after all that moves them.
    ("pdf.field-tag", annotations.field_tags),
    ("pdf.table-regular", even_out_tables),
    ("your corrections", apply_edits),
    ("pdf.figure-alt", alternatives.alternatives),
    ("pdf.link-tag", annotations.link_tags),
    ("pdf.annotation-tag", annotations.annotation_tags),
    ("pdf.print-annotations", annotations.printer_marks),
    ("pdf.toc-structure", nesting.toc_structure),
    ("pdf.list-structure", nesting.list_structure),
    ("pdf.table-structure", nesting.table_structure),
    ("pdf.list-numbering", nesting.list_numbering),
    ("pdf.table-regular", tables.regular),
    ("pdf.table-headers", tables.header_cells),
    ("pdf.table-scope", tables.scope),
    ("row groups", row_groups),
    ("pdf.unnumbered-heading", headings.unnumbered),
    ("pdf.heading-levels", headings.levels),
    ("pdf.note-id", structure.note_ids),
    # Words.
    ("pdf.link-description", descriptions.links),
    ("pdf.annotation-description", descriptions.other_annotations),
    ("pdf.field-label", labels.labels),
    ("drawn ticks", ticks.drawn_ticks),
    ("pdf.bookmarks", bookmarks.bookmarks),
    ("pdf.language-valid", language.passage_codes),
    ("pdf.language", language.default),
    ("pdf.language-match", language.mismatch),
    ("pdf.title", metadata.title),
    ("pdf.metadata", metadata.packet),
    ("pdf.doubtful-reading", proofread),
    ("pdf.doubtful-reading", write_right_texts),
    # Flags and files.
    ("pdf.display-title", metadata.display_title),
    ("pdf.marked", metadata.marked),
    ("pdf.suspects", metadata.suspects),
    ("pdf.tab-order", annotations.tab_order),
    ("pdf.layers", files.layers),
    ("pdf.embedded-file-name", files.file_names),
    ("pdf.media-clip", files.media_clips),
    ("pdf.bounding-box", boxes.bounding_boxes),
)
# Last, what changes how the pages are drawn, so that nothing else has to read them again.
DRAWING_FIXES: tuple[tuple[str, Callable[[PdfRepair], None]], ...] = (
    ("pdf.contrast", contrast.contrast),
    ("pdf.font-encoding", dictionaries.encodings),
    ("pdf.font-glyph-list", dictionaries.glyph_lists),
    ("pdf.font-cid-map", dictionaries.cid_maps),
    ("pdf.glyph-width", widths.widths),
    ("pdf.font-embedded", embedding.embed_fonts),
)


def _apply(step: Callable[[PdfRepair], None], job: PdfRepair) -> None:
    step(job)
    job.refresh()


def _page_models(job: PdfRepair, queries: list[Query]) -> list[Model]:
    doubts = [query for query in queries if query.state != "right"]
    return by_page(structs.replace(job.model, doubts=doubts)) if job.document.tagged else []


def fix(data: Content, request: FixRequest) -> FixResult:
    with collector_paused(), open_pdf(data) as pdf, closing(PdfRepair(pdf, data, request)) as job:
        return _fix(job)


def _fix(job: PdfRepair) -> FixResult:
    request = job.request
    refuse_if_protected(job)
    job.expects_rewriting = job.has_tags
    try:
        structure.own_objects(job)
    except pikepdf.PdfError as error:
        raise malformed("its catalog or its tags cannot be read") from error
    job.refresh()
    journal, record = job.journal, Record(job)
    for name, step in FIXES:
        journal.run(name, partial(_apply, step, job))
    queries, pages = settle_doubts(job), list[Model]()
    if request.review and job.has_tags:
        journal.run("the review of the tags", lambda: pages.extend(_page_models(job, queries)))
    for name, step in DRAWING_FIXES:
        journal.run(name, partial(_apply, step, job))
    record.keep_doubts(queries)
    record.confirm()
    journal.run("pdf.ua1-identifier", partial(metadata.identifier, job))
    journal.run("false claim", partial(metadata.false_claim, job))
    refuse_to_end_usage_rights(job)
    if not journal.changes:
        return replace(journal.result(None), pages=pages)
    record.write()
    split_long_arrays(job)
    note_broken_signatures(job)
    return replace(journal.result(job.save()), pages=pages, uncorrected=job.uncorrected)
