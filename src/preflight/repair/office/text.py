"""The language, link text and colour of text, whichever markup holds it."""

from collections.abc import Callable
from functools import cache
from typing import Any

from preflight.engines.common.contrast import format_colour, nearest_passing
from preflight.engines.common.language import detect_language, primary_subtag
from preflight.engines.common.wording import collapse, excerpt
from preflight.engines.ooxml.model import Link
from preflight.engines.ooxml.rules.base import Fault
from preflight.engines.ooxml.rules.contrast import Weak
from preflight.engines.ooxml.rules.language import Languages
from preflight.repair import objections
from preflight.repair.contract import Basis
from preflight.repair.languages import language_tag
from preflight.repair.office.job import OfficeRepair


def _language_answer(
    job: OfficeRepair[Any], name: str, fault: Fault[Any], prompt: str, suggestion: str | None
) -> str | None:
    answer = job.answer(
        name, "language", fault, f"{prompt} Give a code such as en-US.", suggestion, objection=objections.to_language
    )
    return language_tag(answer) if answer else None


def set_missing_language(job: OfficeRepair[Any], languages: Languages[Any], set_default: Callable[[str], None]) -> None:
    for fault in job.faults("language"):
        detected = detect_language(languages.sample(None))
        basis: Basis = "inferred"
        if detected and job.may_guess:
            # The rest of the text may say which region's form of it is meant.
            tags = (language_tag(tag) for tag, _ in languages.lengths.most_common() if tag)
            tag: str | None = next((tag for tag in tags if tag and primary_subtag(tag) == detected), detected)
        else:
            basis, tag = "answered", _language_answer(job, "language", fault, "Which language is it in?", detected)
        if tag:
            set_default(tag)
            job.changed("language", basis, f"Set the language to {tag}{', from the text' * (basis == 'inferred')}.")


def correct_languages(
    job: OfficeRepair[Any], languages: Languages[Any], relabel: Callable[[Any, str, str], None], name: str
) -> None:
    """No guess overrules the author's setting. `relabel` takes a place, its language, and the new one."""
    for fault in job.faults(name):
        declared, detected = fault.subject
        what = "Most of the text" if fault.place is None else "This passage"
        tag = _language_answer(
            job, name, fault, f"{what} is set to {excerpt(declared, 20)}. Which language is it in?", detected
        )
        if not tag or primary_subtag(tag) == primary_subtag(declared):
            continue
        places = [fault.place] if fault.place else [place for place, each, _ in languages.passages if each == declared]
        for place in places:
            relabel(place, declared, tag)
        job.changed(
            name, "answered", f"Set the language of {'a passage' if fault.place else 'the text'} to {tag}.", fault
        )


def spaced_like(old: str, words: str) -> str:
    """A link may hold the spaces that part it from the words around it."""
    return " " * old[:1].isspace() + words + " " * (old[-1:].isspace() and not old.isspace())


def reword_links(
    job: OfficeRepair[Any], can_reword: Callable[[Any], object], reword: Callable[[Any, str], None]
) -> None:
    """A linked picture is named by its alt text, which has a question of its own."""
    for name in ("link-name", "link-text"):
        for fault in job.faults(name):
            link: Link[Any] = fault.subject
            if link.graphics or link.conceals or not can_reword(link):
                continue
            now = f" It now says “{excerpt(link.text, 80)}”." if link.text.strip() else ""
            prompt = f"What should the link to {excerpt(link.target, 120)} say?{now}"
            answer = job.answer(name, "link_text", fault, prompt, link.tooltip, objection=objections.to_link_text)
            if answer and collapse(answer) != collapse(link.text):
                reword(link, collapse(answer))
                job.changed(name, "answered", "Changed the link's text to your answer.", fault)


def _reason_to_keep(weak: Weak[Any]) -> str | None:
    if not weak.seen:
        return "Text that cannot be seen keeps its colour, since it may be hidden on purpose."
    if weak.doubt:
        return "Text on a picture, a gradient or an uncertain background keeps its colour. Check it by eye."
    if weak.subject is None:
        return "Text in charts, SmartArt graphics and the shapes of sheets keeps its colour. Change it by hand."
    return None


def raise_contrast(job: OfficeRepair[Any], recolour: Callable[[Weak[Any], str], bool]) -> None:
    """Only where both colours are known. `recolour` takes a colour as RRGGBB, and says whether it could set it."""
    if not job.options.fix_contrast:
        return
    enhanced, nearest = job.wants("contrast-enhanced"), cache(nearest_passing)
    for name in ("contrast", "contrast-enhanced")[: 1 + enhanced]:
        for fault in job.faults(name):
            group: list[Weak[Any]] = []
            for weak in fault.subject:
                if (reason := _reason_to_keep(weak)) is None:
                    group.append(weak)
                elif name == "contrast":
                    job.journal.note("colour_kept", reason)
            if not group or group[0].ink is None:
                continue
            # One colour for all of it, so that what looked alike still does.
            ink, paper = group[0].ink.rgb, group[0].paper.rgb
            needs = (max(weak.needs(enhanced=level) for weak in group) for level in (enhanced, False))
            rgb = next(filter(None, (nearest(ink, paper, ratio) for ratio in needs)), None)
            if ink and rgb and rgb != ink and sum(recolour(weak, format_colour(rgb)[1:].upper()) for weak in group):
                summary = f"Changed the text colour from {format_colour(ink)} to {format_colour(rgb)}."
                job.changed(name, "certain", summary, fault)
            elif name == "contrast":
                message = "Some text keeps its colour, since a number format sets it, or other text shares it."
                job.journal.note("colour_kept", message)
