"""Random corrections, of every kind that the editor offers."""

from contextlib import suppress

from preflight.repair.corrections import corrected
from preflight.repair.corrections.draft import Unfit
from preflight.repair.edit_requests import ROLES, Request, edit_for
from preflight.repair.outline import outline_of


def letters(text):
    return "".join(text.split())


def in_short(page):
    """A fix closes a skipped heading level afterwards, and marks the headers of a table that has none."""
    return [
        (
            block.role.rstrip("123456"),
            letters(block.text),
            [[(letters(cell.text), cell.column_span, cell.row_span) for cell in row] for row in block.rows],
        )
        for block in page.blocks
    ]


def drawn_letters(page):
    """Of all that the page shows, whether it is read, skipped or has another text in its place."""
    items = [item for block in page.blocks + page.skipped for item in block.items if item.kind == "text"]
    return sorted(letters("".join(item.text for item in items)))


def _of_table(number, table, chance):
    across, down = table.lines
    box = (*sorted(chance.uniform(across[0], across[-1]) for _ in "xx"), *sorted(chance.choices(down, k=2)))
    box, keys = (box[0], box[2] + 0.5, box[1], box[3] + 0.5), (table.key,)
    axis, lines = chance.choice([("column", across), ("row", down)])
    place = chance.uniform(lines[0], lines[-1])
    return [
        Request(number, "headers", keys, rows=chance.randrange(3), columns=chance.randrange(2)),
        Request(number, "scope", keys, chance.choice(["Column", "Row", ""]), box),
        *(Request(number, action, keys, box=box) for action in ("merge-cells", "split-cells", "split-table")),
        *(Request(number, action, keys, axis, line=(place,)) for action in ("add-line", "add-line", "remove-line")),
        Request(number, "move-line", keys, axis, line=(place, place + chance.uniform(-20, 20))),
        Request(number, "text", keys, box=(*box[:2], *box[:2]), text="Twelve geese"),
    ]


def random_request(page, chance):
    blocks, number = [each for each in page.blocks if each.key] or page.skipped, page.number
    at = chance.randrange(len(blocks))
    block, other = blocks[at], chance.choice(blocks + page.skipped)
    one, many = (block.key,), tuple(each.key for each in blocks[at : at + chance.randrange(1, 5)])
    left, top, right, bottom = block.box
    box = (left - 2, top - 2, chance.uniform(left, right + 200), chance.uniform(top, bottom + 60))
    words = block.text.split() or ["Text"]
    words[chance.randrange(len(words))] = chance.choice(["", "$2,000", "two words"])
    requests = [
        *(Request(number, "role", keys, chance.choice(ROLES)) for keys in (many, (other.key,))),
        Request(number, "role", many, "Table"),
        Request(number, "role", many, "LI"),
        Request(number, "role", (), chance.choice(ROLES), box),
        Request(number, "decoration", one),
        Request(number, "decoration", box=box),
        Request(number, "write", (), "P", box, text="Seen on the page"),
        Request(number, chance.choice(["before", "after"]), many, other.key),
        *(Request(number, action, many) for action in ("earlier", "later", "join", "indent", "outdent")),
        Request(number, "text", one, text=" ".join(words)),
        *(Request(number, "split", one, each.items[0].key) for each in chance.sample(block.words, bool(block.words))),
    ]
    tables = [each for each in blocks if each.lines]
    return chance.choice(requests + (_of_table(number, chance.choice(tables), chance) if tables else []))


def random_edits(model, chance, count):
    edits = []
    for _ in range(count * 10):
        page = outline_of(model)
        if len(edits) == count or not (page.skipped or any(each.key for each in page.blocks)):
            break
        with suppress(Unfit):
            edits.append(edit := edit_for(model, random_request(page, chance)))
            model = corrected(model, [edit]).model
    return edits
