"""Why an answer will not do, as far as that can be told without the file."""

import re
from collections.abc import Callable

from preflight.engines.common.wording import (
    collapse,
    is_exporter_code,
    is_file_name,
    is_machine_written,
    is_placeholder_alternative,
    is_placeholder_title,
    is_raw_url,
    is_vague_link,
)
from preflight.engines.xlsx.rules.sheets import is_default_name
from preflight.repair.checks import UnfitAnswer, verdict_of
from preflight.repair.contract import NO, YES, Question
from preflight.repair.languages import language_tag

LONGEST_SHEET_NAME = 31
NOT_IN_SHEET_NAMES = re.compile(r"[\\/?*\[\]:]")
NAME_OF_ITS_OWN = "A sheet needs a name of its own, which says what it holds."
_LONGEST_PROPERTY = 255  # Office cuts a property off here.
_ANY_FRAME = re.compile(r"(i?frame|embed(ded)?( content)?|content|widget|(youtube )?video( player)?)\W*\d*", re.I)


def length_of(text: str) -> int:
    """As Office counts, to which an emoji or a rare ideograph is two characters."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def to_language(answer: str) -> str | None:
    return None if language_tag(answer) else "That is not a language. Write a code such as en-US."


def to_alt_text(answer: str) -> str | None:
    if (
        is_file_name(answer)
        or is_exporter_code(answer)
        or is_placeholder_alternative(answer)
        or not any(map(str.isalnum, answer))
    ):
        return "Alt text must say what is shown."
    return "Remove the notice that says a machine wrote it." if is_machine_written(answer) else None


def to_link_text(answer: str) -> str | None:
    return "A link's text must say where it leads." if is_vague_link(answer) or is_raw_url(answer) else None


def to_title(answer: str) -> str | None:
    if is_placeholder_title(answer) or not any(map(str.isalpha, answer)):
        return "A title needs words that say what the file is about."
    too_long = length_of(answer) > _LONGEST_PROPERTY
    return f"A title can have {_LONGEST_PROPERTY} characters at most." if too_long else None


def to_frame_title(answer: str) -> str | None:
    is_vague = _ANY_FRAME.fullmatch(answer) or is_placeholder_title(answer) or is_raw_url(answer)
    return "A frame's title must say what it shows." if is_vague or not any(map(str.isalpha, answer)) else None


def to_sheet_name(answer: str) -> str | None:
    name = collapse(answer)
    if length_of(name) > LONGEST_SHEET_NAME or NOT_IN_SHEET_NAMES.search(name) or "'" in (name[:1], name[-1:]):
        return (
            f"A sheet's name has {LONGEST_SHEET_NAME} characters at most, none of \\ / ? * [ ] : and no ' at its ends."
        )
    return NAME_OF_ITS_OWN if is_default_name(name) or name.casefold() == "history" else None


_BY_KIND: dict[str, Callable[[str], str | None]] = {
    "alt_text": to_alt_text,
    "link_text": to_link_text,
    "title": to_title,
    "title-placeholder": to_title,
    "sheet-name": to_sheet_name,
    "frame-title": to_frame_title,
}


def objection_to(question: Question, answer: str) -> str | None:
    """What the fixer of its file would say."""
    engine, _, rule = (question.rule_id or "pdf").partition(".")
    if any(answer.casefold() == each.answer.casefold() for each in question.choices):
        return None
    if question.reading_now and answer.casefold().rstrip(".!") not in (YES, NO):
        return f"Answer {' or '.join([YES, NO, *(f'“{each.answer}”' for each in question.choices)])}."
    match question.kind:
        case "confirm":
            return None if answer.casefold().rstrip(".!") in (YES, NO) else "Answer yes or no."
        case "language":
            return to_language(answer)
        case "check":
            try:
                verdict_of(answer, takes_text=question.takes_text)
            except UnfitAnswer as reason:
                return str(reason)
            return None
    objection = _BY_KIND.get(rule if question.kind in ("title", "name") else question.kind)
    return objection(answer) if objection and engine != "pdf" else None
