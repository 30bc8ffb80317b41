"""Labels of form fields, from what the page asks at each."""

import re
from collections import Counter, defaultdict

from preflight.engines.pdf.doubts import Doubt
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.analysis.forms.asking import blank_of, find_questions
from preflight.engines.pdf.layout.analysis.forms.phrases import CHOICE
from preflight.engines.pdf.layout.analysis.forms.surroundings import Blank
from preflight.engines.pdf.layout.analysis.forms.wording import label_of, text_of
from preflight.engines.pdf.model import Annotation, Document, Page
from preflight.engines.pdf.rules import fields as rules
from preflight.engines.pdf.rules.annotations import shown
from preflight.repair.contract import Basis
from preflight.repair.pdf.asking import ask_about_place, place_id
from preflight.repair.pdf.doubting import is_found_wrong, raise_doubts
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.spoken import words_of

_COPIED = (
    "One field stands under several labels: {}. What is typed in one place shows in all of them. If they ask "
    "different things, give each its own field in the source. Otherwise, what is it for?"
)
_INFERRED = "Labelled form fields from the text around them."
_REMARK = re.compile(r"\([^()]*\)")
_NOT_LETTERS = re.compile(r"[\W_]+")
_UNSURE = "The page gives this field no plain label, so one was pieced together from the text around it."


def _plain(text: str) -> str:
    return _NOT_LETTERS.sub(" ", text.casefold()).strip()


def _usable(label: str) -> str:
    label = words_of(label)
    return label if sum(map(str.isalpha, label)) > 1 and not rules.is_generated_name(label) else ""


def _named_only(widgets: list[Annotation]) -> list[Annotation]:
    """Those whose label only repeats the field's internal name. A name that the page prints is a label too."""
    printed: dict[Page, str] = {}
    found = []
    for widget in widgets:
        label = widget.form_field.text("/TU") or ""
        if label and label == widget.form_field.text("/T") and not widget.is_push_button:
            if widget.page not in printed:
                printed[widget.page] = f" {_plain(join_runs(widget.page.runs))} "
            words = _plain(label)
            if f" {words} " not in printed[widget.page] or CHOICE.fullmatch(words) or not _usable(label):
                found.append(widget)
    return found


def _stated_label(document: Document, widget: Annotation) -> str:
    """What the file already says of the field, in a place where screen readers do not look."""
    node = widget.node
    texts = [node.text("/TU"), widget.contents]
    if widget.is_push_button:
        texts.append(node.node("/MK").text("/CA") or widget.covered_text)
    if widget.element:
        texts += [document.structure.text_of(child) for child in widget.element.members if child.role == "Lbl"]
    return next((text for text in map(words_of, texts) if text and not rules.is_generated_name(text)), "")


def _are_choices(widgets: list[Annotation], blanks: dict[Annotation, Blank]) -> bool:
    """Copies of one tick box go on and off together. The buttons of a group each have a state of their own."""
    states = {frozenset(widget.node.node("/AP").node("/N").raw) for widget in widgets}
    is_radio = widgets[0].node.holder_of("/Ff").integer("/Ff") & 1 << 15
    return len(widgets) > 1 and all(blanks[each].is_tick for each in widgets) and bool(is_radio or len(states) > 1)


def _group_label(blanks: list[Blank]) -> tuple[str, bool]:
    """What all its buttons share, or else their choices. And whether that is plain."""
    questions = Counter(label_of(Blank(b.box, True, [], b.question, [], b.heading)) for b in blanks)
    question = _usable(questions.most_common(1)[0][0])
    if question and len(questions) == 1:
        return question, all(blank.is_plain for blank in blanks)
    choices = [text_of(blank.caption or blank.column) for blank in blanks]
    if all(choices) and not all(map(CHOICE.fullmatch, choices)):
        return _usable(" / ".join(dict.fromkeys(choices)))[:400], False
    return question, False


def _differing_labels(blanks: list[Blank]) -> list[str]:
    """None where each only says more than the shortest, as a name does that is repeated on every page."""
    labels = list(dict.fromkeys(filter(None, (words_of(text_of(each.caption or each.question)) for each in blanks))))
    words = sorted((_plain(_REMARK.sub("", label)) for label in labels), key=len)
    return [] if all(f" {words[0]} " in f" {each} " for each in words) else labels


class _Labeller:
    def __init__(self, job: PdfRepair, widgets: list[Annotation]) -> None:
        self.job = job
        self.blanks = {widget: blank_of(widget) for widget in widgets}
        self.fields: dict[object, list[Annotation]] = defaultdict(list)
        on_page = defaultdict(list)
        for widget in widgets:
            self.fields[widget.form_field.key].append(widget)
            if not widget.is_push_button:
                on_page[widget.page].append(self.blanks[widget])
        self._unread = on_page

    def _blanks_of(self, widgets: list[Annotation]) -> list[Blank]:
        for widget in widgets:
            find_questions(widget.page, self._unread.pop(widget.page, []))
        return [self.blanks[widget] for widget in widgets]

    def label(self, rule_id: str, widget: Annotation) -> None:
        job, field, place = self.job, widget.form_field, self.job.locate(widget)
        widgets = self.fields[field.key]
        question_id = place_id(job, "label", place)
        is_group = _are_choices(widgets, self.blanks)
        if answer := job.journal.answer(question_id):
            self._write(rule_id, widget, answer, "answered", "Labelled form fields.")
            return
        if rule_id == "pdf.field-label" and len(widgets) == 1 and (stated := _stated_label(job.document, widget)):
            self._write(rule_id, widget, stated, "certain", "Labelled form fields by their captions.")
            return
        blanks = self._blanks_of(widgets)
        label, is_plain = _group_label(blanks) if is_group else (_usable(label_of(blanks[0])), blanks[0].is_plain)
        prompt = "What does this group of buttons ask?" if is_group else "What is this field for?"
        if not is_group and (own := _differing_labels(blanks)):
            label, prompt = "", _COPIED.format(", ".join(f"“{each[:80]}”" for each in own[:5]))
            for each, blank in zip(widgets, blanks, strict=True) if job.may_guess else ():
                self._label_widget(rule_id, each, _usable(label_of(blank)))
        doubt = Doubt("field-label", widget.page.number, widget.box, _UNSURE, label, like="labels")
        if label and job.may_guess and not (blanks[0].is_tick and CHOICE.fullmatch(label)):
            if not is_plain:
                raise_doubts(job, [doubt])
            if is_plain or not is_found_wrong(job, doubt):
                self._write(rule_id, widget, label, "inferred", _INFERRED)
                for each, blank in zip(widgets, blanks, strict=True) if is_group else ():
                    choice = words_of(text_of(blank.caption or blank.column))
                    self._label_widget(
                        rule_id, each, choice if f" / {choice} / " in f" / {label} / " else f"{label} {choice}"
                    )
                return
        ask_about_place(job, question_id, "label", rule_id, f"{prompt} Write its label.", place, label, 48)

    def _write(self, rule_id: str, widget: Annotation, label: str, basis: Basis, summary: str) -> None:
        if label != widget.form_field.text("/TU"):
            self.job.set(widget.form_field, "/TU", label)
            self.job.journal.changed(rule_id, basis, summary, self.job.locate(widget))

    def _label_widget(self, rule_id: str, widget: Annotation, label: str) -> None:
        """One place of a field that has several. Firefox reads this tooltip, and not that of the field."""
        if label and widget.node.reference and not widget.node.text("/TU"):
            self.job.set(widget.node, "/TU", label.strip())
            self.job.journal.changed(rule_id, "inferred", _INFERRED, self.job.locate(widget))


def labels(job: PdfRepair) -> None:
    widgets = shown(job.document, "Widget")
    found = [
        (rule.rule.id, fault.subject)
        for rule in (rules.field_label, rules.field_label_quality)
        for fault in job.faults(rule)
    ]
    found += [("pdf.field-label-quality", widget) for widget in _named_only(widgets)]
    labeller, done = _Labeller(job, widgets), set()
    for rule_id, widget in found:
        if isinstance(widget, Annotation) and widget.form_field.reference and widget.form_field.key not in done:
            done.add(widget.form_field.key)
            labeller.label(rule_id, widget)
