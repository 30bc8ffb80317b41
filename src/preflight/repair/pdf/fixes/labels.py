"""Labels of form fields, from the text beside them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import holds_centre, shared_height, shared_width
from preflight.engines.pdf.layout.blocks import Block, blocks
from preflight.engines.pdf.model import Annotation, Document, Run, join_runs, view
from preflight.engines.pdf.rules import fields as rules
from preflight.engines.pdf.rules.annotations import shown
from preflight.repair.pdf.asking import ask_about_place, place_id
from preflight.repair.pdf.job import Job
from preflight.repair.pdf.spoken import words_of

_PUSH_BUTTON = 1 << 16
_MAX_LABEL = 200
# In points: from a field to its label, and between two runs of one label.
_MAX_GAP_BESIDE, _MAX_GAP_ABOVE, _MAX_WORD_GAP = 160, 14, 12
_WORD = re.compile("[a-z]{3}")
_BLANKS = re.compile(r"[_.]{3,}")


@view
def _blocks_by_run(document: Document) -> dict[Run, Block]:
    return {run: block for block in blocks(document) for run in block.runs}


def _text_in(document: Document, widget: Annotation, box: Box, others: list[Annotation]) -> str:
    """Where it is part of a paragraph with no field in it, that whole paragraph. Never a part of a word."""
    probe = replace(widget, box=box)
    runs = [run for run in widget.page.runs_between(box[1], box[3] + 4) if run.text.strip() and probe.covers(run.box)]
    found = {_blocks_by_run(document).get(run) for run in runs}
    block = found.pop() if len(found) == 1 else None
    if block and len(block.lines) > 1 and not _labels_several(block, others):
        return block.text
    line = join_runs(widget.page.runs_between(box[1], box[3] + 4))
    text = probe.covered_text
    return text if re.search(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])", line) else ""


def _labels_several(block: Block, others: list[Annotation]) -> bool:
    """As a sentence with blanks does, or a list of choices that is tagged as one paragraph."""
    beside = [other.box for other in others if shared_height(other.box, block.box) > 3]
    return any(holds_centre(block.box, box) for box in beside) or len({round(box[1] / 6) for box in beside}) > 1


def _beside(document: Document, widget: Annotation, others: list[Annotation], *, rightwards: bool) -> str:
    """The words on the field's first line, up to the next field or wide gap."""
    left, top, right, bottom = widget.box
    bottom = min(bottom, top + 24)
    band = (0.0, top, widget.page.width, bottom)
    blockers = [other.box for other in others if other is not widget and shared_height(other.box, band) > 3]
    if rightwards:
        start, end = right, min((box[0] for box in blockers if box[0] >= right - 1), default=band[2])
    else:
        start, end = max((box[2] for box in blockers if box[2] <= left + 1), default=0.0), left
    runs = [
        run
        for run in widget.page.runs_between(top, bottom + 4)
        if run.right > start + 1 and run.left < end - 1 and run.text.strip() and run.upright
    ]
    reach, allowed = (start, 3 * _MAX_WORD_GAP) if rightwards else (end, _MAX_GAP_BESIDE)
    for run in sorted(runs, key=lambda run: run.left if rightwards else -run.right):
        if (run.left - reach if rightwards else reach - run.right) > allowed:
            break
        reach, allowed = max(reach, run.right) if rightwards else min(reach, run.left), _MAX_WORD_GAP
    box = (start, top, min(reach, end), bottom) if rightwards else (max(reach, start), top, end, bottom)
    parts = [part for part in _BLANKS.split(_text_in(document, widget, box, others)) if words_of(part)]
    return parts[0 if rightwards else -1] if parts else ""


def _above(document: Document, widget: Annotation, others: list[Annotation]) -> str:
    left, top, right, _ = widget.box
    strip = (left - 6, top - _MAX_GAP_ABOVE, right, top + 1)
    if any(shared_width(a.box, widget.box) > 3 and shared_height(a.box, strip) > 5 for a in others if a is not widget):
        return ""
    runs = [run for run in widget.page.runs_between(strip[1], top + 4) if shared_width(run.box, strip) > 2]
    # A line that runs on well past the field is a sentence, not its label.
    return (
        _text_in(document, widget, strip, others)
        if all(run.left > left - 30 and run.right < right + 30 for run in runs)
        else ""
    )


def _candidates(document: Document, widget: Annotation, others: list[Annotation]) -> Iterator[str]:
    if widget.node.holder_of("/FT").name("/FT") == "Btn":
        yield _beside(document, widget, others, rightwards=True)
        yield _beside(document, widget, others, rightwards=False)
        return
    before, above = _beside(document, widget, others, rightwards=False), _above(document, widget, others)
    yield from (above, before) if above.endswith(":") and not before.endswith(":") else (before, above)


def _nearby_label(document: Document, widget: Annotation, others: list[Annotation]) -> str:
    labels = (words_of(text).strip(" :*_") for text in _candidates(document, widget, others))
    usable = (label for label in labels if 1 < len(label) <= _MAX_LABEL and any(map(str.isalpha, label)))
    return next((label for label in usable if not rules.is_generated_name(label)), "")


def _stated_label(document: Document, widget: Annotation) -> str:
    """What the file already says of the field, in a place where screen readers do not look."""
    node = widget.node
    texts = [node.text("/TU"), widget.contents]
    if node.holder_of("/Ff").integer("/Ff") & _PUSH_BUTTON:
        texts.append(node.node("/MK").text("/CA"))
    if widget.element:
        texts += [document.structure.text_of(child) for child in widget.element.members if child.role == "Lbl"]
    return next((text for text in map(words_of, texts) if text and not rules.is_generated_name(text)), "")


def labels(job: Job) -> None:
    document = job.document
    faults = [("pdf.field-label", fault) for fault in job.faults(rules.field_label)]
    faults += [("pdf.field-label-quality", fault) for fault in job.faults(rules.field_label_quality)]
    widgets = shown(document, "Widget")
    on_page, sizes = defaultdict(list), Counter(widget.form_field.key for widget in widgets)
    for widget in widgets:
        on_page[widget.page].append(widget)
    open_fields = [(rule_id, fault.subject) for rule_id, fault in faults if isinstance(fault.subject, Annotation)]
    nearby = {widget: _nearby_label(document, widget, on_page[widget.page]) for _, widget in open_fields}
    uses = Counter((widget.page, label) for widget, label in nearby.items())
    for rule_id, widget in open_fields:
        field, place, label = widget.form_field, job.locate(widget), nearby[widget]
        if not field.reference:
            continue
        question_id = place_id(job, "label", place)
        # The words beside one button of a group name a choice, and those beside several fields do not tell them apart.
        is_group = sizes[field.key] > 1 and widget.node.holder_of("/FT").name("/FT") == "Btn"
        if answer := job.journal.answer(question_id):
            if answer != field.text("/TU"):
                job.set(field, "/TU", answer)
                job.journal.changed(rule_id, "answered", "Labelled form fields.", place)
        elif rule_id == "pdf.field-label" and not is_group and (stated := _stated_label(document, widget)):
            job.set(field, "/TU", stated)
            job.journal.changed(rule_id, "certain", "Labelled form fields by their captions.", place)
        elif label and not is_group and uses[widget.page, label] == 1 and job.may_guess:
            job.set(field, "/TU", label)
            job.journal.changed(rule_id, "inferred", f"Labelled a field “{label}”, from the text beside it.", place)
        else:
            name = field.text("/T") or ""
            suggestion = ("" if is_group else label) or (
                name if _WORD.search(name) and not rules.is_generated_name(name) else ""
            )
            prompt = "What does this group of buttons ask?" if is_group else "What is this field for?"
            ask_about_place(job, question_id, "label", rule_id, f"{prompt} Write its label.", place, suggestion, 48)
