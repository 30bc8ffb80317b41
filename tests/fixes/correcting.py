"""Random corrections, of the kinds that the review offers."""

from preflight.fixes.reviewing import ROLES
from preflight.repair.contract import TagEdit
from preflight.repair.corrections import corrected
from preflight.repair.outline import outline_of


def in_short(page):
    """A fix closes a skipped heading level afterwards."""

    def letters(text):
        return "".join(text.split())

    return [
        (
            block.key,
            block.role.rstrip("123456"),
            letters(block.text),
            [[letters(t) for t, _ in row] for row in block.rows],
        )
        for block in page.blocks
    ]


def random_edits(model, chance, count):
    edits = []
    for _ in range(count):
        page = outline_of(model)
        if not (blocks := [each for each in page.blocks if each.key]):
            break
        at = chance.randrange(len(blocks))
        block, other = blocks[at], chance.choice(blocks)
        choices = [("role", "P" if block.rows else chance.choice(ROLES)), ("decoration", "")]
        choices += [("before", other.key), ("after", other.key), ("table", chance.choice(blocks[at : at + 8]).key)]
        choices += [("headers", "")] * 3 * bool(block.rows)
        choices += [("split", key) for key, _ in block.lines[1:3]]
        choices += [("join", blocks[at - 1].key)] * bool(at and block.lines and blocks[at - 1].lines)
        action, value = chance.choice(choices)
        edit = TagEdit(page.number, block.key, action, value, rows=1, columns=chance.randrange(2))
        if (result := corrected(model, [edit])).made:
            model = result.model
            edits.append(edit)
    return edits
