"""Finds what a reader acts on in a picture's words, and tells whether another text gives it too."""

import re
import unicodedata
from collections.abc import Callable, Iterator

# English, Spanish, French, German, Italian, Portuguese and Dutch, without accents.
_MONTHS = (
    "jan|january|enero|janvier|januar|gennaio|janeiro|januari",
    "feb|february|febrero|fevrier|februar|febbraio|fevereiro|februari",
    "mar|march|marzo|mars|marz|marco|maart",
    "apr|april|abril|avril|aprile",
    "may|mayo|mai|maggio|maio|mei",
    "jun|june|junio|juin|juni|giugno|junho",
    "jul|july|julio|juillet|juli|luglio|julho",
    "aug|august|agosto|aout|augustus",
    "sep|sept|september|septiembre|septembre|settembre|setembro",
    "oct|october|octubre|octobre|oktober|ottobre|outubro",
    "nov|november|noviembre|novembre|novembro",
    "dec|december|diciembre|decembre|dezember|dicembre|dezembro",
)
_MONTH_NUMBERS = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split("|")}
_MONTH, _DAY = "|".join(_MONTHS), r"(?:[12]\d|3[01]|0?[1-9])"
_ORDINAL, _TO = r"(?:st|nd|rd|th|er)?", r"(?:-|–|&|to|and|through)"
_DAYS = rf"{_DAY}{_ORDINAL}(?: ?{_TO} ?{_DAY}{_ORDINAL}(?! ?(?::|[ap]\.?m\b)))?"
_WORDED_DATE = re.compile(
    rf"(?<![a-z])({_MONTH})\.? ?(?:the )?({_DAYS})(?![\d:])|(?<![\d:])({_DAYS})\.? ?(?:of |de )?({_MONTH})(?![a-z])"
)
_DATE = re.compile(r"(?<![\d./-])(?:(\d\d?)([/.-])(\d\d?)\2(?:20)?[1-4]\d|20\d\d-(\d\d)-(\d\d))(?![\d/-])")
_SHORT_DATE = re.compile(r"(?<![\d.])(\d\d?)[/.](\d\d?)(?!\d)")
_HOUR = r"(?<![\d:.,])([01]?\d|2[0-3])"
_TIME = re.compile(rf"{_HOUR}(?:[:.]([0-5]\d))? ?(?:[ap]\.? ?m|uhr|o'clock)(?![a-z])|{_HOUR}[:h]([0-5]\d)(?![\d:])")
_START_TIME = re.compile(rf"{_HOUR}(?:[:.]([0-5]\d))? ?(?:{_TO}|until) ?\d")
_PHONE = re.compile(
    r"(?<![\d$.,-])(?:\(?\d{3}\)?[ .-]{0,2}\d{3}[.-]\d{4}|\(?\d{3}\)? \d{3} \d{4}|\d{3}-\d{4}"
    r"|(?:\+\d\d? ?|\(?0)[1-9](?:\)?[ ./-]?\d){7,10})(?![\d-])"
)
_ONLINE = re.compile(r"[\w.-]+@[\w-]+(?:\.\w+)+|(?:www\.|https?://)(?:www\.)?([\w-]+(?:\.[\w-]+)+)")
_PLACE = re.compile(
    r"\b\d{1,5} (?:[NSEW]\.? )?((?:\w+ ){1,2})(?i:street|st|avenue|ave|road|rd|boulevard|blvd|drive|dr|lane|way)\b"
    r"|\b((?:[A-Z][\w']+ ){1,2})(?i:hall|park|library|cent(?:er|re)|school|church|square|plaza|pavilion|chambers"
    r"|auditorium|museum|theat(?:er|re)|stadium|fairgrounds|courthouse)\b"
    r"|\b(?:Calle|Avenida|[Rr]ue|Plaza|Parque|Via|Rua) (?:de |la |du |des )*([A-Z]\w+)"
    r"|\b(\w+)(?:stra(?:ß|ss)e|platz|straat)\b"
)
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W_]{2,}")


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(each for each in letters if not unicodedata.combining(each))


def words_of(text: str) -> list[str]:
    return _WORD.findall(_folded(text))


def _dates(text: str) -> Iterator[object]:
    """Each as its day and month, in either order, since countries differ."""
    for month, days, days_before, month_after in _WORDED_DATE.findall(text):
        number = _MONTH_NUMBERS[month or month_after]
        yield from (frozenset((number, int(day))) for day in re.findall(r"\d+", days or days_before))
    for first, _, second, month, day in _DATE.findall(text):
        yield frozenset((int(first or month), int(second or day)))


def _times(text: str) -> Iterator[object]:
    for hour, minute, other_hour, other_minute in _TIME.findall(_DATE.sub(" ", text)):
        yield int(hour or other_hour) % 12, int(minute or other_minute or 0)


def _phones(text: str) -> Iterator[str]:
    """Without the area's code, which is often left out."""
    return (re.sub(r"\D", "", each)[-7:] for each in _PHONE.findall(_DATE.sub(" ", text)))


def _near_spellings(word: str) -> set[str]:
    """Two words that differ in one letter share one of these."""
    return {word, *(word[:at] + word[at + 1 :] for at in range(len(word)) if len(word) > 4)}


class Text:
    """What a screen reader says of a picture, or around it."""

    def __init__(self, text: str) -> None:
        self._text = _folded(text)
        self._unspaced = re.sub(r"[\W_]", "", self._text)
        self._spellings = {each for word in set(words_of(text)) for each in _near_spellings(word)}

    def has_word(self, word: str) -> bool:
        """A recognizer misreads a letter now and then, or drops a space."""
        return not self._spellings.isdisjoint(_near_spellings(word)) or (len(word) > 5 and word in self._unspaced)

    def lacks(self, lines: list[str]) -> list[str]:
        """The kinds of detail that these lines give, and this text does not."""
        shown, own = " | ".join(map(_folded, lines)), self._text
        dates = {*_dates(own), *(frozenset(map(int, each)) for each in _SHORT_DATE.findall(own))}
        times = {*_times(own), *((int(hour) % 12, int(minute or 0)) for hour, minute in _START_TIME.findall(own))}
        times |= {(0, 0)} if re.search("noon|midnight", own) else set()
        places = ("".join(each) for line in lines for each in _PLACE.findall(line))
        checks: dict[str, Callable[[], bool]] = {
            "a date": lambda: set(_dates(shown)) <= dates,
            "a time": lambda: set(_times(shown)) <= times,
            "a place": lambda: all(all(map(self.has_word, words_of(each)[-1:])) for each in places),
            "a phone number": lambda: all(each in self._unspaced for each in _phones(shown)),
            "an email or web address": lambda: all((each[1] or each[0]) in own for each in _ONLINE.finditer(shown)),
        }
        return [kind for kind, is_given in checks.items() if not is_given()]
