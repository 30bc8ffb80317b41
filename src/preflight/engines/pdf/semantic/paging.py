"""Cuts a model into one for each page, so that a review loads no more than it shows."""

from collections import defaultdict

from msgspec.structs import replace

from preflight.engines.pdf.semantic.model import ROOT, Item, Kid, Model, items_in, walk


def by_page(model: Model) -> list[Model]:
    """Each has the parts that hold its page's content. A table's row also has what runs on to the next."""
    parents: dict[int, int] = {}
    row_pages: dict[int, int] = {}
    kept: dict[int, dict[int, list[Kid]]] = {page.number: {ROOT: []} for page in model.pages}
    number = 1
    for parent, kid in walk(model.parts):
        if isinstance(kid, int):
            parents[kid], part = parent, model.parts[kid]
            if parent in row_pages:
                row_pages[kid] = row_pages[parent]
            elif part.role == "TR":
                row_pages[kid] = number = next((each.page_number for each in items_in(model.parts, kid)), number)
            if part.kids:
                continue
        own = kid.page_number if isinstance(kid, Item) else 0
        number = row_pages[parent] if parent in row_pages and own <= row_pages[parent] + 1 else own or number
        held, inner = kept[number], kid
        if isinstance(kid, int):
            held[kid] = []
        while parent not in held:
            held[parent], inner, parent = [inner], parent, parents[parent]
        held[parent].append(inner)
    furniture, doubts, decoration = defaultdict(list), defaultdict(list), defaultdict(list)
    for item in model.decoration:
        decoration[item.page_number].append(item)
    for passage in model.furniture:
        furniture[passage[0].page_number].append(passage)
    for query in model.doubts:
        for number in {place.page_number for place in query.places}:
            doubts[number].append(query.on_page(number))
    return [
        Model(
            [page],
            {key: replace(model.parts[key], kids=tuple(kids)) for key, kids in kept[page.number].items()},
            furniture[page.number],
            doubts[page.number],
            model.language,
            decoration[page.number],
        )
        for page in model.pages
    ]


def together(first: Model, second: Model) -> Model:
    """Two pages of one model, which follow each other."""
    parts = dict(first.parts)
    for number, part in second.parts.items():
        held = parts[number].kids if number in parts else ()
        shared = {kid for kid in held if isinstance(kid, int)}
        parts[number] = replace(part, kids=(*held, *(kid for kid in part.kids if kid not in shared)))
    return Model(
        first.pages + second.pages,
        parts,
        first.furniture + second.furniture,
        first.doubts + second.doubts,
        first.language,
        first.decoration + second.decoration,
    )
