"""What a table needs on a small screen and on paper, and the headers that its cells name."""

from preflight.repair.pdf.markup.elements import Element, select, words_in

# In letters: what fits across a sheet when it is upright and when it is turned, and a header that may stay in view.
_UPRIGHT, _TURNED, _NARROW = 95, 150, 12


def fit_tables(body: Element) -> None:
    """A wide one scrolls by itself, which a keyboard must be able to do too."""
    for number, frame in enumerate(select(body, ".//div[@class='table']"), 1):
        caption, rows = frame.find("table/caption"), select(frame, "table/*/tr")
        name = (caption is not None and words_in(caption)) or f"Table {number}"
        frame.attrib.update({"role": "group", "tabindex": "0", "aria-label": name})
        width = max((sum(_longest_word(cell) + 2 for cell in row) for row in rows), default=0)
        headers = select(frame, "table/tbody/tr/*[1][self::th][@scope='row'][not(@colspan)]")
        stays = headers and max(map(_longest_word, headers)) <= _NARROW and not select(frame, ".//*[@rowspan] | .//a")
        classes = ["table", *["wide"] * (width > _UPRIGHT), *["widest"] * (width > _TURNED), *["headed"] * bool(stays)]
        frame.set("class", " ".join(classes))


def _longest_word(cell: Element) -> int:
    return max(map(len, words_in(cell).split()), default=0)


def name_headers(headed: list[tuple[Element, list[str]]], cells: dict[str, Element]) -> None:
    """`cells` are by the ids of their tags."""
    ids: dict[Element, str] = {}
    for cell, names in headed:
        table = next(cell.iterancestors("table"), None)
        headers = [each for name in names if (each := cells.get(name)) is not None and each.tag == "th"]
        if headers := [each for each in headers if each is not cell and next(each.iterancestors("table")) is table]:
            cell.set("headers", " ".join(ids.setdefault(each, f"cell-{len(ids) + 1}") for each in headers))
    for cell, name in ids.items():
        cell.set("id", name)
