"""Which tags may hold which."""

from collections.abc import Iterator

from preflight.engines.pdf.model import Document, Element
from preflight.engines.pdf.rules.base import Fault, cite, condition, fix, has_role, rule

_SECTIONS = ("THead", "TBody", "TFoot")
_PARENTS = {
    "TR": ("Table", *_SECTIONS),
    **dict.fromkeys(_SECTIONS, ("Table",)),
    **dict.fromkeys(("TH", "TD"), ("TR",)),
    "LI": ("L",),
    "LBody": ("LI",),
    "TOCI": ("TOC",),
}
CHILDREN = {
    "Table": ("TR", *_SECTIONS, "Caption"),
    **dict.fromkeys(_SECTIONS, ("TR",)),
    "TR": ("TH", "TD"),
    "L": ("LI", "L", "Caption"),
    "LI": ("Lbl", "LBody"),
    "TOC": ("TOCI", "TOC", "Caption"),
}
_SEQUENCES = {"Ruby": (["RB", "RT"], ["RB", "RP", "RT", "RP"]), "Warichu": (["WP", "WT", "WP"],)}
_TABLE_ROLES = ("Table", "TR", "TH", "TD", *_SECTIONS)
_LIST_ROLES = ("L", "LI", "LBody")
_MOVE = "in the Tags panel, drag the tag to its place, or change its type in its Properties."
_NEST = fix(
    "Nest the tags as the standard requires.", _MOVE, "use the built-in feature for this content, and export again."
)


def _either(roles: tuple[str, ...]) -> str:
    return roles[0] if len(roles) == 1 else f"{', '.join(roles[:-1])} or {roles[-1]}"


def _misplaced(document: Document, roles: tuple[str, ...], barrier: tuple[str, ...]) -> Iterator[Fault]:
    """A tag of a `barrier` role that is out of place costs the reader the structure; others only break the syntax."""
    for role in roles:
        parents, children = _PARENTS.get(role), CHILDREN.get(role)
        for element in document.with_role(role):
            if parents and (not (container := element.container) or container.role not in parents):
                where = f"in {container.role or 'a custom tag'}" if container else "at the top of the tree"
                cites = None if role in barrier else {"wcag": ""}
                yield Fault(f"This {role} is {where}, not in {_either(parents)}.", element, "parent", cites)
            for member in element.members if children else ():
                # A tag with a place of its own has been reported above.
                if children and member.role not in children and not (member.role in roles and member.role in _PARENTS):
                    message = f"This {member.role} is in {role}, which may hold only {_either(children)}."
                    yield Fault(message, member, "child", {"wcag": ""}, severity="minor")


def _syntax(message: str, element: Element, kind: str) -> Fault:
    return Fault(message, element, kind, {"wcag": ""}, severity="minor")


def _late_captions(document: Document, role: str) -> Iterator[Fault]:
    for element in document.with_role(role):
        if any(member.role == "Caption" for member in element.members[1:]):
            yield _syntax(f"A Caption may only be the first tag in {role}.", element, "caption")


@rule(
    "table-structure",
    "Table tags are wrongly nested",
    "major",
    cite("1.3.1", "7.2", "", "09-004"),
    fix("Nest the tags as Table, TR, then TH or TD.", _MOVE, "build the table with Insert > Table, and export again."),
    applies=has_role(*_TABLE_ROLES),
    needs_tags=True,
)
def table_structure(document: Document) -> Iterator[Fault]:
    """A screen reader can move by row and column only where cells stand in rows and rows in a table."""
    yield from _misplaced(document, _TABLE_ROLES, ("TR", "TH", "TD"))
    for table in document.with_role("Table"):
        roles = [member.role for member in table.members]
        for role in ("THead", "TFoot", "Caption"):
            if roles.count(role) > 1:
                yield _syntax(f"The table has {roles.count(role)} {role} tags; one is allowed.", table, role)
        if "TBody" not in roles and ("THead" in roles or "TFoot" in roles):
            yield _syntax("The table has a THead or TFoot, but no TBody.", table, "TBody")
        if "Caption" in roles[1:-1]:
            yield _syntax("The table's Caption is neither its first tag nor its last.", table, "caption")


@rule(
    "list-structure",
    "List tags are wrongly nested",
    "major",
    cite("1.3.1", "7.2", "", "09-005"),
    fix("Nest the tags as L, LI, then Lbl and LBody.", _MOVE, "use the bullet or numbering command, and export again."),
    applies=has_role(*_LIST_ROLES),
    needs_tags=True,
)
def list_structure(document: Document) -> Iterator[Fault]:
    """A screen reader counts and announces items only where they stand in a list."""
    yield from _misplaced(document, _LIST_ROLES, ("LI",))
    yield from _late_captions(document, "L")


@rule(
    "toc-structure",
    "Table of contents tags are wrongly nested",
    "minor",
    cite("", "7.2", "", "09-006"),
    _NEST,
    applies=has_role("TOC", "TOCI"),
    needs_tags=True,
)
def toc_structure(document: Document) -> Iterator[Fault]:
    """A TOC holds TOCI tags, further TOC tags, and at most a leading Caption."""
    yield from _misplaced(document, ("TOC", "TOCI"), ())
    yield from _late_captions(document, "TOC")


@rule(
    "ruby-structure",
    "Ruby or warichu tag has the wrong parts",
    "minor",
    cite("", "7.2", "8.2.5.23 8.2.5.24", "09-007 09-008"),
    _NEST,
    applies=has_role(*_SEQUENCES),
    needs_tags=True,
)
def ruby_structure(document: Document) -> Iterator[Fault]:
    """Ruby is RB and RT, with or without RP around the RT. Warichu is WP, WT and WP."""
    for role, identifier, clause in (("Ruby", "09-007", "8.2.5.23"), ("Warichu", "09-008", "8.2.5.24")):
        for element in document.with_role(role):
            if [member.role for member in element.members] not in _SEQUENCES[role]:
                allowed = " or ".join(", ".join(sequence) for sequence in _SEQUENCES[role])
                cites = condition(identifier) | {"pdfua2": clause}
                yield Fault(f"The tags in this {role} are not {allowed}.", element, cites=cites)


@rule(
    "caption-position",
    "Caption is neither first nor last in its parent",
    "minor",
    cite(ua2="8.2.5.27"),
    _NEST,
    applies=has_role("Caption"),
    needs_tags=True,
)
def caption_position(document: Document) -> Iterator[Fault]:
    """A caption belongs to its parent, so it stands before or after all the rest."""
    for parent in dict.fromkeys(caption.container for caption in document.with_role("Caption")):
        for member in parent.members[1:-1] if parent else ():
            if member.role == "Caption":
                yield Fault("The Caption is neither the first tag nor the last in its parent.", member)


@rule(
    "math-in-formula",
    "MathML is outside a Formula",
    "minor",
    cite(ua2="8.2.5.29"),
    _NEST,
    applies=has_role("MathML"),
    needs_tags=True,
)
def math_in_formula(document: Document) -> Iterator[Fault]:
    """The math tag is the child of a Formula."""
    for element in document.with_role("MathML"):
        if not element.container or element.container.role not in ("Formula", "MathML"):
            yield Fault("This MathML is not inside a Formula tag.", element)
