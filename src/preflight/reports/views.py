"""How reports and the console show a screen reader's view, and a list of recordings and embeds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from preflight.assessment.embeds import Embedded, EmbedList
from preflight.engines.contract import MAX_VIEWS, Announced, Box, PageView
from preflight.reports import wording
from preflight.reports.drawings import Drawing, draw, path_of
from preflight.reports.model import Report

MAX_LISTED_EMBEDS = 1000
EMBED_KINDS = {"video": "Video", "audio": "Sound", "player": "Another site's player", "frame": "Another site's frame"}
EMBED_STATES = {
    "not_seen": "Could not be checked",
    "no_captions": "No captions track",
    "captions_in_doubt": "Caption file has an issue",
    "linked": "Linked, and not opened",
    "played": "Check its transcript",
    "captioned": "Has a captions track",
    "seen": "Checked with the page",
}
_ROLES = {
    "banner": "header",
    "contentinfo": "footer",
    "combobox": "combo box",
    "listbox": "list box",
    "menuitem": "menu item",
    "radio": "radio button",
    "searchbox": "search field",
    "spinbutton": "number field",
    "tabpanel": "tab panel",
    "textbox": "text field",
    "": "no role",
}


@dataclass(frozen=True, slots=True)
class Badge:
    text: str
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Marked:
    page: Drawing
    # SVG path data.
    landmarks: str
    stops: str
    numbers: list[Badge]
    levels: list[Badge]


def marked(view: PageView) -> Marked:
    page = draw("", view.layout)

    def shown(entries: list[Announced]) -> Iterator[tuple[int, Announced, Box]]:
        return ((n, each, each.box) for n, each in enumerate(entries, 1) if each.box and each.box[1] < page.height)

    # A desktop's page is shown at about half its size.
    placed, height = list[Badge](), 26 if page.width > 800 else 16
    numbers = [_badge(str(number), box, height, page, placed) for number, _, box in shown(view.stops)]
    levels = [_badge(f"H{each.level}", box, height, page, placed) for _, each, box in shown(view.headings)]
    landmarks, stops = (path_of(box for *_, box in shown(each)) for each in (view.landmarks, view.stops))
    return Marked(page, landmarks, stops, numbers, levels)


def _badge(text: str, box: Box, height: int, page: Drawing, placed: list[Badge]) -> Badge:
    """Beside the box, at the first of its corners that no other badge covers."""
    width, (left, top, right, bottom) = round(height * (0.5 * len(text) + 0.3)), box
    before, above = (left - width, top), (left, top - height)
    # In a row of links, the place before one is on its neighbour.
    is_in_row = bool(placed) and abs(placed[-1].y - top) <= height + 2 and abs(placed[-1].x - left) > 1.2 * width
    corners = [
        *((above, before) if is_in_row else (before, above)),
        (right, top),
        (left, bottom),
        (left - 2 * width, top),
    ]
    choices = [
        Badge(
            text, round(min(max(x, 0), page.width - width)), round(min(max(y, 0), page.height - height)), width, height
        )
        for x, y in corners
    ]
    placed.append(next((each for each in choices if not any(_overlap(each, other) for other in placed)), choices[0]))
    return placed[-1]


def _overlap(one: Badge, other: Badge) -> bool:
    return abs(one.y - other.y) < 0.75 * one.height and one.x < other.x + other.width and other.x < one.x + one.width


def role_of(entry: Announced) -> str:
    return _ROLES.get(entry.role, entry.role)


def length_of(seconds: int) -> str:
    minutes, rest = divmod(seconds, 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def views_of(reports: Sequence[Report]) -> list[PageView]:
    """Each named by its page."""
    named = [replace(view, page=view.page or wording.name_of(report)) for report in reports for view in report.views]
    return named[:MAX_VIEWS] if reports[1:] else named


def embeds_of(reports: Sequence[Report]) -> list[Embedded]:
    """The pages of a folder are one site."""
    if not reports[1:]:
        return reports[0].embeds
    found = EmbedList()
    for report in reports:
        for each in report.embeds:
            found.merge(replace(each, pages=each.pages or [wording.name_of(report)]))
    return found.listed()
