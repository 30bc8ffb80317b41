"""Tables that have no header cells."""

from preflight.repair.contract import NO, YES, Choice
from preflight.repair.wordpress.headings import is_bold
from preflight.repair.wordpress.job import PostRepair
from preflight.repair.wordpress.markup import HEADINGS, Markup, Node
from preflight.repair.wordpress.passages import is_editable, is_free

_ROW, _COLUMN, _BOTH = "first row", "first column", "first row and column"
# A table that holds one of these has headers, or lays out the page.
_NOT_PLAIN = ("th", "table", "ul", "ol", "form", *HEADINGS)
_ROWS_SHOWN = 3
Rows = list[list[Node]]


def give_headers(job: PostRepair) -> None:
    markup = job.markup
    for table in job.editable("table"):
        if not (rows := _rows_of(markup, table)) or not (ways := _ways(markup, rows)):
            continue
        why = f"This table has no headers, so its cells are read without what they mean. Its {ways[0]} may hold them."
        choices = [Choice(way, f"Use the {way}") for way in ways[1:]]
        before = _said(markup, rows, "")
        answer = job.propose("web.table-headers-missing", why, before, _said(markup, rows, ways[0]), choices)
        if answer and answer != NO:
            way = ways[0] if answer == YES else answer
            _write(job, rows, way)
            summary = f"Made a table's {way} its headers."
            job.changed("web.table-headers-missing", summary, before, _said(markup, rows, way))


def _rows_of(markup: Markup, table: Node) -> Rows:
    inside = markup.inside(table)
    is_own = is_free(table) or (table.block is not None and table.block.name == "wp:table")
    if not is_own or table.get("role") or any(each.name in _NOT_PLAIN for each in inside):
        return []
    parts = [table, *(each for each in inside if each.name in ("thead", "tbody", "tr", "td"))]
    if not all(each.is_closed and is_editable(markup, each, each.start, each.inner_start) for each in parts):
        return []
    rows = [[cell for cell in row.children if cell.name == "td"] for row in parts if row.name == "tr"]
    return rows if len(rows) > 1 and all(rows) and len(rows[0]) > 1 else []


def _ways(markup: Markup, rows: Rows) -> list[str]:
    """Where its headers can be, the likeliest first."""

    def stand_out(cells: list[Node]) -> bool:
        return all(is_bold(markup, each.inner_start, each.inner_end) for each in cells if markup.text_of(each))

    top, side = rows[0], [row[0] for row in rows]
    has_top = all(map(markup.text_of, top[1:])) and all(each.get("rowspan") in ("", "1") for each in top)
    has_side = all(map(markup.text_of, side[1:])) and all(each.get("rowspan") in ("", "1") for each in side)
    is_marked = has_top and (stand_out(top) or top[0].within("thead") is not None)
    if len(rows) < 3 and not is_marked:
        return []
    ways = [_ROW] * has_top + [_COLUMN] * has_side + [_BOTH] * (has_top and has_side)
    has_bold_side = has_side and stand_out(side)
    likeliest = (_BOTH if has_bold_side else _ROW) if is_marked else _COLUMN if has_bold_side or len(top) == 2 else _ROW
    return sorted(ways, key=lambda each: each != likeliest)


def _said(markup: Markup, rows: Rows, way: str) -> str:
    """Its first rows, as they are heard cell by cell."""
    texts = [[markup.text_of(cell)[:60] for cell in row] for row in rows[: _ROWS_SHOWN + 1]]
    columns = texts.pop(0) if way in (_ROW, _BOTH) else []
    lines = [f"Table of {len(rows)} rows, with {'headers' if way else 'no headers'}"]
    for row in texts[:_ROWS_SHOWN]:
        cells = [f"{columns[at]}: {it}" if at < len(columns) and columns[at] else it for at, it in enumerate(row)]
        lines.append(f"Row “{row[0]}”: {'; '.join(cells[1:])}" if way in (_COLUMN, _BOTH) else "; ".join(cells))
    return "\n".join(lines)


def _write(job: PostRepair, rows: Rows, way: str) -> None:
    markup, splices = job.markup, job.splices
    scopes = {row[0]: "row" for row in rows} if way != _ROW else {}
    scopes |= dict.fromkeys(rows[0], "col") if way != _COLUMN else {}
    for cell, scope in scopes.items():
        if markup.text_of(cell):
            splices.rename(cell, "th")
            splices.set_attribute(cell, "scope", scope)
    # The editor's Header section is the table's head.
    top = rows[0][0].parent
    body = top.parent if top and way != _COLUMN else None
    if top and body and body.name == "tbody" and rows[1][0].within("tbody") is body:
        splices.replace(body.start, body.inner_start, "<thead>")
        splices.insert(top.end, f"</thead>{markup.source[body.start : body.inner_start]}")
