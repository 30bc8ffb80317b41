"""Tags the parts of a packet, each by itself and some hundreds of pages at a time. The other parts keep their tags."""

from collections import Counter, defaultdict
from dataclasses import replace

from preflight.engines.contract import Location
from preflight.engines.pdf.layout.analysis.document import Material, analyse
from preflight.engines.pdf.layout.analysis.doubts import doubts_of
from preflight.engines.pdf.layout.analysis.parts import Region
from preflight.engines.pdf.layout.lines import in_margin, letters_of
from preflight.engines.pdf.model import Page, Run
from preflight.engines.pdf.rules.usefulness import tags_useless
from preflight.platform.progress import report_pages
from preflight.repair.pdf.content import Artifact, Rewriter
from preflight.repair.pdf.doubting import raise_doubts
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.ocr.layer import recognition_of
from preflight.repair.pdf.ocr.records import Recognition
from preflight.repair.pdf.packets import PacketPart, batches_of
from preflight.repair.pdf.tagging.keeping import keep_descriptions
from preflight.repair.pdf.tagging.reporting import counts_of, guesses_in, summary_of
from preflight.repair.pdf.tagging.whole import material_of, unlink_bookmarks
from preflight.repair.pdf.tagging.writing import TagWriter
from preflight.repair.pdf.tree import Tag, reference_of

_GROUPS = ("Document", "DocumentFragment", "Part", "Art", "Sect", "Div")
_MARGIN, _MIN_STAMPED = 0.08, 10


def tag_parts(job: PdfRepair, parts: list[PacketPart]) -> None:
    replaces = any(part.is_tagged for part in parts) and (job.options.retag or _are_useless(job, parts))
    due = [part for part in parts if replaces or not part.is_tagged]
    groups = {each.node.reference for each in job.document.with_role(*_GROUPS)} if len(due) < len(parts) else set()
    if replaces and job.document.partial:
        job.journal.note("not_tagged", f"The file was not tagged. {job.document.limitations[0].message}")
        return
    if replaces:
        unlink_bookmarks(job)
    if len(due) == len(parts):
        job.tree.clear()
    made: list[tuple[PacketPart, Tag]] = []
    counts, recognition = Counter[str](), recognition_of(job)
    for batch in batches_of(due):
        with job.window([number for part in batch for number in part.pages], tags=replaces, upright=True) as rewriter:
            made += _tag_batch(job, rewriter, batch, recognition, counts)
    job.parts = [replace(part, is_tagged=False) if part in due else part for part in parts]
    if not made:
        return
    _place(job, made, groups)
    job.pages_changed()
    job.made_tree = len(due) == len(parts)
    job.made_pages = {number for part, _ in made for number in part.pages}
    opening = "Replaced the tags of" if replaces else "Tagged"
    kept = "" if job.made_tree else " The other pages keep their authors' tags."
    summary = f"{opening} {len(job.made_pages):,} pages from their layout, part by part: {summary_of(counts)}.{kept}"
    rule_id = "pdf.tags-useless" if replaces and not job.options.retag else "pdf.tagged"
    job.journal.changed(rule_id, "inferred", summary, Location(page_number=made[0][0].pages[0]))


def _are_useless(job: PdfRepair, parts: list[PacketPart]) -> bool:
    """By the pages that have them. The untagged ones are not their authors' fault."""
    document = job.document
    pages = [document.pages[number - 1] for part in parts if part.is_tagged for number in part.pages]
    return not job.mended and any(tags_useless.judge(replace(document, pages=pages, views={})))


def _tag_batch(
    job: PdfRepair, rewriter: Rewriter, batch: list[PacketPart], recognition: Recognition, counts: Counter[str]
) -> list[tuple[PacketPart, Tag]]:
    document, writer, made = rewriter.document, TagWriter(rewriter, job.tree), []
    whole = [part for part in batch if all(rewriter.can_rewrite(document.pages[each - 1]) for each in part.pages)]
    if len(whole) < len(batch):
        # Tags for the rest of it would make that part look whole.
        job.journal.note("not_tagged", f"A part of the file was not tagged. {document.limitations[0].message}")
    material = material_of(rewriter, [document.pages[each - 1] for part in whole for each in part.pages], recognition)
    if len(whole) > 1:
        _take_stamps(rewriter, material)
    for part in whole:
        report_pages("tagging", part.pages[0] - 1, len(document.pages))
        pages = [document.pages[number - 1] for number in part.pages]
        analysis = analyse(document, {page: material[page] for page in pages})
        keep_descriptions(root := Region("Part", [*analysis.regions]))
        made += [(part, writer.add(root))] if analysis.regions else []
        writer.mark_furniture(analysis.furniture)
        raise_doubts(job, doubts_of(analysis.regions))
        counts.update(counts_of(analysis.regions))
        for sort, guess in guesses_in(analysis.regions):
            job.journal.guessed(sort, guess)
    writer.write()
    return made


def _take_stamps(rewriter: Rewriter, material: dict[Page, Material]) -> None:
    """A part of one page cannot tell by itself that "Packet page 12" is on all the others."""
    alike: dict[tuple[str, int], list[Run]] = defaultdict(list)
    for page, own in material.items():
        for run in (run for run in own.runs if in_margin(run.box, page, _MARGIN) and letters_of(run.text)):
            alike[letters_of(run.text), round(min(run.baseline, page.height - run.baseline))].append(run)
    least = max(0.9 * len(material), _MIN_STAMPED)
    stamps = {run for runs in alike.values() if len({each.page for each in runs}) >= least for run in runs}
    for own in material.values() if stamps else ():
        for run in (run for run in own.runs if run in stamps):
            rewriter.mark(run, Artifact.running(run.top, run.page))
        own.runs = [run for run in own.runs if run not in stamps]


def _place(job: PdfRepair, made: list[tuple[PacketPart, Tag]], groups: set[str | None]) -> None:
    """Each goes before the first tag that starts after it, in the innermost group that lies around it."""
    root = job.tree.root
    if not root.kids:
        job.tree.new("Document", root).replace_kids([tag for _, tag in made])
        return
    spans = _page_spans(job)
    for part, tag in made:
        holder, first, last = root, part.pages[0], part.pages[-1]
        if len(root.kids) == 1 and isinstance(top := root.kids[0], Tag) and top.reference in groups:
            holder = top
        while True:
            kids = [
                (at, kid, *spans[kid]) for at, kid in enumerate(holder.kids) if isinstance(kid, Tag) and kid in spans
            ]
            around = (kid for _, kid, start, end in kids if start < first and end > last and kid.reference in groups)
            if (inner := next(around, None)) is None:
                break
            holder = inner
        holder.add(tag, next((at for at, _, start, _ in kids if start > last), None))
        spans[tag] = first, last


def _page_spans(job: PdfRepair) -> dict[Tag, tuple[int, int]]:
    """The first and last page of each tag that has content."""
    numbers = {reference_of(page.obj): number for number, page in enumerate(job.pdf.pages, 1)}
    spans: dict[Tag, tuple[int, int]] = {}
    for tag in reversed([each for each in job.tree.root.descendants() if isinstance(each, Tag)]):
        own = [each for kid in tag.kids if isinstance(kid, Tag) for each in spans.get(kid, ())]
        own += [numbers[kid.page] for kid in tag.kids if not isinstance(kid, Tag) and kid.page in numbers]
        if own:
            spans[tag] = min(own), max(own)
    return spans
