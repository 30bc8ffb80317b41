"""Finds the question that a field's row asks."""

import re

from preflight.engines.pdf.geometry import shared_width
from preflight.engines.pdf.layout.analysis.forms.phrases import LINE_NUMBER
from preflight.engines.pdf.layout.analysis.forms.surroundings import Blank, Passage, Surroundings, gap
from preflight.engines.pdf.layout.analysis.forms.wording import LEADS_IN, is_yes_or_no, text_of

_CONDITIONS = ("if ", "yes", "other")
_FULL_NUMBER = re.compile(r"\d{1,3}[a-z]?")


class Rows:
    def __init__(self, around: Surroundings) -> None:
        self.around, self.blanks, self.owners = around, around.blanks, around.owners

    def find(self) -> None:
        for blank in self.blanks:
            self._question(blank)

    def _question(self, blank: Blank) -> None:
        around = self.around
        before = [each for each in around.beside(blank, -1) if each not in blank.caption]
        before = [each for each in before if each in self.owners or sum(map(str.isalpha, each.text)) > 2]
        stub = [] if any(each.led for each in before) else around.stub(blank)
        if stub and not any(each in self.owners for each in stub if each.has_words):
            blank.question, blank.is_plain = stub, blank.is_plain and len(around.rows[blank]) == 1
            around.questions.update(stub)
            return
        is_choice = is_yes_or_no(blank)
        is_whole = len(text_of(blank.caption)) > 40 or (blank.caption and around.number_of(blank.caption[-1]))
        for phrase in () if is_whole and not blank.is_tick else before:
            if (owner := self.owners.get(phrase)) is None:
                stacked = [
                    each for each in before if shared_width(each.box, phrase.box) > 0 and each not in self.owners
                ]
                phrase = min(stacked or [phrase], key=lambda each: (not each.led, abs(each.middle - blank.middle)))
                # A reference or a unit may stand between the dots and the field.
                led = [each for each in before if each.right < phrase.left and len(each.text) > len(phrase.text)]
                if (
                    led
                    and len(phrase.text) < 16
                    and led[0] not in self.owners
                    and (led[0].led or phrase.left - led[0].right < 2 * phrase.size)
                ):
                    phrase = led[0]
                is_boxed = blank.caption and not blank.is_tick and not blank.is_level(blank.caption[-1])
                if is_boxed and not phrase.led and around.is_ruled_off(blank, phrase):
                    break
                blank.question = self._numbered(around.passage(phrase, blank), blank)
                is_near = phrase.led or gap(around.rows[blank][0], phrase, -1) < 15 * phrase.size
                is_near &= phrase.led or is_choice or not blank.caption
                blank.is_plain &= bool(is_near or LEADS_IN.search(blank.question[-1].text))
                break
            is_asked = is_choice and not is_yes_or_no(owner) and not phrase.text.casefold().startswith(_CONDITIONS)
            if not blank.caption or (is_asked and len(phrase.text) > 12):
                blank.question, blank.is_plain = [*owner.question, *owner.caption], False
                break
            if blank.is_tick and len(phrase.text) > 30:
                break
        if is_choice and not blank.question:
            after = (each for each in around.beside(blank, 1) if each not in self.owners)
            if (phrase_after := next(after, None)) and "?" in text_of(passage := around.passage(phrase_after, blank)):
                blank.question = passage
        around.questions.update(blank.question)

    def _numbered(self, question: Passage, blank: Blank) -> Passage:
        """Many forms repeat a line's number before its field, and only there in full: "4b" for "b"."""
        start = max(each.right for each in question)
        end = next((each.box[0] for each in self.around.rows[blank] if each.box[0] > start - 2), start)
        for each in self.around.phrases:
            is_number = start < each.left < end and blank.is_level(each) and _FULL_NUMBER.fullmatch(each.text)
            if is_number and end - each.right < 3 * each.size and not question[0].text.startswith(each.text):
                return [each, *(question[1:] if LINE_NUMBER.fullmatch(question[0].text) else question)]
        return question
