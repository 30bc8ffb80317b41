"""The rules that compare a site's pages: each page against what most of the others do."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from preflight.engines.contract import Location, MenuItem, Observation, PageOutline

# A menu is compared with this many of the site's commonest.
_USUAL_MENUS = 50
_FEWEST_SHARED_LINKS = 3
# A smaller site is its own site map.
_FEWEST_PAGES_TO_GET_LOST = 5

Order = tuple[str, ...]


@dataclass(slots=True)
class _Title:
    # The first page with each content, two at most.
    examples: dict[str, str]
    pages: int = 0


def _order_of(menu: list[MenuItem]) -> Order:
    return tuple(dict.fromkeys(item.place for item in menu))


def _items_of(outline: PageOutline) -> dict[str, list[MenuItem]]:
    items = defaultdict(list)
    for menu in outline.menus:
        for item in menu:
            items[item.place].append(item)
    return items


def _content_of(path: str, outline: PageOutline) -> str:
    """Pages with the same headings, such as those of one long list, may share a title."""
    return outline.heading or path.partition("?")[0]


def _doubt(rule: str, message: str, identity: str, item: MenuItem | None = None) -> Observation:
    place = Location(selector=item.selector if item else "html")
    return Observation(f"web.{rule}", "needs_review", message, identity, place, in_shared_part=item is not None)


class Habits:
    """What a site's pages do, counted. Add them all, and then ask about each."""

    def __init__(self) -> None:
        self.pages = 0
        self._first = ""
        self._titles: dict[str, _Title] = {}
        self._orders: Counter[Order] = Counter()
        self._order_examples: dict[Order, str] = {}
        self._usual_orders: list[Order] = []
        self._names: defaultdict[str, Counter[frozenset[str]]] = defaultdict(Counter)
        self._help_sides: defaultdict[str, Counter[bool]] = defaultdict(Counter)
        self._has_overview = False
        self._most_links = 0

    def add(self, path: str, outline: PageOutline) -> None:
        self.pages += 1
        self._first = self._first or path
        self._has_overview |= outline.has_overview
        self._most_links = max(self._most_links, outline.linked_pages)
        if outline.title:
            title = self._titles.setdefault(outline.title, _Title({}))
            title.pages += 1
            if len(title.examples) < 2:
                title.examples.setdefault(_content_of(path, outline), path)
        for order in dict.fromkeys(map(_order_of, outline.menus)):
            self._orders[order] += 1
            self._order_examples.setdefault(order, path)
        for place, items in _items_of(outline).items():
            self._names[place].update(dict.fromkeys((frozenset(item.words) for item in items), 1))
            sides = [item.before_content for item in items if item.is_help and item.before_content is not None]
            if sides:
                self._help_sides[place].update(dict.fromkeys(sides, 1))

    def departures(self, path: str, outline: PageOutline) -> Iterator[Observation]:
        yield from self._shared_title(path, outline)
        yield from islice(self._changed_orders(outline), 1)
        for place, items in _items_of(outline).items():
            yield from self._changed_name(place, items)
            yield from self._moved_help(place, items)
        lists_every_page = self._most_links >= self.pages - 1
        if (
            path == self._first
            and self.pages >= _FEWEST_PAGES_TO_GET_LOST
            and not (self._has_overview or lists_every_page)
        ):
            message = f"None of the {self.pages} pages has a search, links to a site map or lists all the others."
            yield _doubt("multiple-ways", f"{message} Check for a second way to find a page.", "site")

    def _shared_title(self, path: str, outline: PageOutline) -> Iterator[Observation]:
        title = self._titles.get(outline.title or "")
        if title and len(title.examples) > 1:
            other = next(page for content, page in title.examples.items() if content != _content_of(path, outline))
            message = f"{title.pages} pages have this title, among them {other}. Check that it describes this one."
            yield _doubt("title-duplicate", message, outline.title or "")

    def _changed_orders(self, outline: PageOutline) -> Iterator[Observation]:
        self._usual_orders = self._usual_orders or [order for order, _ in self._orders.most_common(_USUAL_MENUS)]
        orders = [_order_of(menu) for menu in outline.menus]
        for menu, own in zip(outline.menus, orders, strict=True):
            for usual in self._usual_orders:
                if usual == own:
                    break
                shared = set(own) & set(usual)
                # A header and a footer may list the same links in two orders.
                if usual in orders or len(shared) < max(_FEWEST_SHARED_LINKS, 0.7 * max(len(own), len(usual))):
                    continue
                pairs = zip(*([place for place in each if place in shared] for each in (own, usual)), strict=True)
                if moved := next((here for here, there in pairs if here != there), None):
                    message = f"The menu's links are in a different order than on {self._order_examples[usual]}."
                    item = next(item for item in menu if item.place == moved)
                    yield _doubt("navigation-order", message, " ".join(sorted(shared)), item)
                break

    def _changed_name(self, place: str, items: list[MenuItem]) -> Iterator[Observation]:
        usual, pages = self._names[place].most_common(1)[0]
        is_habit = pages >= 2 and pages * 2 >= self.pages
        if is_habit and usual and all(item.words and usual.isdisjoint(item.words) for item in items):
            message = f"The link or button has a completely different name on {pages} other pages."
            yield _doubt("name-inconsistent", message, place, items[0])

    def _moved_help(self, place: str, items: list[MenuItem]) -> Iterator[Observation]:
        placed = [item for item in items if item.is_help and item.before_content is not None]
        if placed:
            usual, pages = self._help_sides[place].most_common(1)[0]
            if all(item.before_content != usual for item in placed):
                here, there = ("after", "before") if usual else ("before", "after")
                message = f"The link to help comes {here} the content here, and {there} it on {pages} of the pages."
                yield _doubt("help-order", message, place, placed[0])
