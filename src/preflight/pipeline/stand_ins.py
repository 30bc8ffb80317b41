"""Tells when a page only stands in for the real one, although the server called it a success."""

import re
import unicodedata
from urllib.parse import urlsplit

from preflight.engines.contract import Limitation, ShortPage
from preflight.pipeline.stand_in_wording import APOLOGY, COME_BACK, DOUBTFUL_LABEL, NOT_NOW, OUTAGE, STAND_IN_LABEL

STAND_IN = "stand_in_page"
STAND_IN_PAGE = Limitation(
    STAND_IN,
    "The site showed a maintenance, holding or robot-check page in place of the real one, so the real page was not "
    "checked. Scan it again when it is back.",
    incomplete=True,
)
# A status page, a mail address and a few social networks. With more, a page has the site's menus.
_FEW_LINKS = 8
_TITLE_PARTS = re.compile(r"\s[-–—]\s|[|·•»:]")
_SENTENCES = re.compile(r"(?<=[.!?…])\s+|[\n。！]")
_KEPT_FOR_OUTAGES = re.compile(
    r"maintenance|offline|unavailable|construction|coming[-_]?soon|suspended|error|(?<!\d)(?:40[13]|50[0234x])(?!\d)",
    re.IGNORECASE,
)


def is_kept_for_outages(url: str) -> bool:
    """A build holds such a file, as in 503.html, and there it is the very page to check."""
    return bool(_KEPT_FOR_OUTAGES.search(urlsplit(url).path))


def stands_in(page: ShortPage) -> bool:
    if page.tests_for_robots:
        return True
    headings = _plain_all([page.heading, *_SENTENCES.split(page.heading)])
    titles = _plain_all([page.title, *_TITLE_PARTS.split(page.title), *_SENTENCES.split(page.title)])
    labels = headings + titles
    rest = [each for each in _plain_all(_SENTENCES.split(page.text)) if each not in labels]
    is_bare = page.links <= _FEW_LINKS
    says_come_back = any(map(COME_BACK.search, rest))
    if any(map(NOT_NOW.search, headings + rest)) and not (is_bare and says_come_back):
        return False
    if any(map(STAND_IN_LABEL.fullmatch, labels)):
        return True
    if page.has_more:
        return False
    says_down = any(map(OUTAGE.search, headings + rest))
    if any(map(DOUBTFUL_LABEL.fullmatch, labels)) and (says_down or (is_bare and (says_come_back or not rest))):
        return True
    if is_bare and any(map(OUTAGE.search, headings)):
        return True
    # A notice above a page's own content is the lesser part of it.
    about_it = [each for each in rest if any(words.search(each) for words in (OUTAGE, COME_BACK, APOLOGY))]
    return says_down and 3 * sum(map(len, about_it)) >= 2 * sum(map(len, rest))


def _plain_all(texts: list[str]) -> list[str]:
    return list(filter(None, map(_plain, texts)))


def _plain(text: str) -> str:
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(re.findall(r"\w+", unicodedata.normalize("NFC", letters)))
