"""A page of a fix's review holds the document model, where it held a list of blocks."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_PAGES = sa.table("fix_pages", sa.column("fix_id"), sa.column("number"), sa.column("model"))


def upgrade() -> None:
    op.alter_column("fix_pages", "outline", new_column_name="model")
    connection = op.get_bind()
    for fix_id in connection.scalars(sa.select(_PAGES.c.fix_id).distinct()).all():
        ours = _PAGES.c.fix_id == fix_id
        for number, text in connection.execute(sa.select(_PAGES.c.number, _PAGES.c.model).where(ours)).all():
            model = json.dumps(_Page(json.loads(text)).model, separators=(",", ":"))
            connection.execute(_PAGES.update().where(ours, _PAGES.c.number == number).values(model=model))


class _Page:
    """The old form lacks the page's links and the like. The fix's next round reads the whole model from the file."""

    def __init__(self, outline: dict[str, Any]) -> None:
        self._number = number = outline["number"]
        self._parts: list[dict[str, Any]] = [{"role": "Document", "kids": []}]
        self._parts[0]["kids"] = [self._block(block) for block in outline["blocks"]]
        doubts = [
            {"id": "", "kind": "tag", "reason": "Preflight was unsure of a block.", "places": [[number, block["box"]]]}
            for block in outline["blocks"]
            if block["doubtful"]
        ]
        self.model = {
            "pages": [{name: outline[name] for name in ("number", "width", "height")}],
            "parts": dict(enumerate(self._parts)),
            "furniture": [[self._item("text", "", (0, 0, 0, 0), text=text)] for text in outline["unread"]],
            "doubts": doubts,
        }

    def _part(self, role: str, kids: list[Any], **fields: Any) -> int:
        self._parts.append({"role": role, "kids": kids, **fields})
        return len(self._parts) - 1

    def _item(self, kind: str, key: str, box: Any, text: str = "", baseline: float = 0, size: float = 0) -> list[Any]:
        return [kind, self._number, key, *box, text, baseline, size]

    def _block(self, block: dict[str, Any]) -> int:
        role, key, box, text = (block[name] for name in ("role", "key", "box", "text"))
        if block["rows"]:
            return self._part("Table", [self._row(y, row, key, box) for y, row in enumerate(block["rows"])])
        if not block["fragments"]:
            is_picture = role in ("Figure", "Formula")
            item = self._item("graphic" if key else "annotation", key, box)
            return self._part(role, [item], **{"alt" if is_picture else "actual_text": text or None})
        items = []
        for each in block["fragments"]:
            baseline, size = each["baseline"], each["size"]
            edges = (each["left"], max(baseline - size, box[1]), each["right"], min(baseline + size / 3, box[3]))
            items.append(self._item("text", each["key"], edges, text=each["text"], baseline=baseline, size=size))
        # A block may start with a picture, or be read by a text of its own.
        start = [self._item("graphic", key, box)] if key != block["fragments"][0]["key"] else []
        is_replaced = "".join(text.split()) != "".join("".join(each["text"] for each in block["fragments"]).split())
        return self._part(role, start + items, actual_text=text if is_replaced else None)

    def _row(self, y: int, row: list[Any], key: str, box: Any) -> int:
        cells = [
            self._part("TH" if is_header else "TD", [self._item("text", key, box, text=text)], cell=(y, x))
            for x, (text, is_header) in enumerate(row)
        ]
        return self._part("TR", cells)
