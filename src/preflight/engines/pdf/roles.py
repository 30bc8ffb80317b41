"""Resolves a tag's name to a standard structure type, through role maps and namespaces."""

import re
from dataclasses import dataclass

from preflight.engines.pdf.objects import Node, as_name

PDF_1_7 = "http://iso.org/pdf/ssn"
PDF_2_0 = "http://iso.org/pdf2/ssn"
MATHML = "http://www.w3.org/1998/Math/MathML"

_COMMON = frozenset(
    """Document Part Sect Div NonStruct P H H1 H2 H3 H4 H5 H6 L LI Lbl LBody Table TR TH TD THead TBody TFoot Caption
    Span Link Annot Form Ruby RB RT RP Warichu WT WP Figure Formula""".split()  # noqa: SIM905
)
_STANDARD = {
    PDF_1_7: _COMMON
    | {"Art", "BlockQuote", "TOC", "TOCI", "Index", "Private", "Quote", "Note", "Reference", "BibEntry", "Code"},
    PDF_2_0: _COMMON | {"DocumentFragment", "Aside", "Title", "FENote", "Sub", "Em", "Strong", "Artifact"},
}
_INLINE = frozenset(
    {"", "Span", "Link", "Em", "Strong", "Code", "Quote", "Reference", "Annot", "Sub", "NonStruct", "Lbl", "Form"}
    | {"Ruby", "RB", "RT", "RP", "Warichu", "WT", "WP", "Private"}
)
_GROUPS = frozenset({"Document", "DocumentFragment", "Part", "Art", "Sect", "Div", "Aside", "L", "TR", "Table", "TOC"})
_DEEP_HEADING = re.compile(r"H[1-9][0-9]{0,3}")


@dataclass(slots=True)
class Role:
    """Where one tag name leads."""

    tag: str
    class_map: Node
    standard: str = ""  # "MathML" for any element of that namespace
    namespace: str = ""
    circular: bool = False
    remaps_standard: bool = False
    stays_in_namespace: bool = False


def is_standard(name: str, namespace: str) -> bool:
    if namespace == MATHML or name in _STANDARD.get(namespace, ()):
        return True
    return namespace == PDF_2_0 and bool(_DEEP_HEADING.fullmatch(name))


def resolve_role(root: Node, tag: str, namespace: Node) -> Role:
    role = Role(tag, root.node("/ClassMap"))
    name, seen, left = tag, set(), set()
    while (name, namespace.key) not in seen:
        seen.add((name, namespace.key))
        address = (namespace.text("/NS") or "") if namespace else PDF_1_7
        target = (namespace.node("/RoleMapNS") if namespace else root.node("/RoleMap")).values(f"/{name}")
        next_name = as_name(target[0]) if target else None
        standard = is_standard(name, address)
        if standard and not role.standard:
            role.standard, role.namespace = "MathML" if address == MATHML else name, address
            if len(seen) > 1:
                return role
        if next_name is None:
            return role
        next_namespace = root.store.empty
        if namespace and len(target) > 1:
            next_namespace = root.store.node(namespace.node("/RoleMapNS").get(f"/{name}")[1])
        if namespace:
            left.add(address)
        role.stays_in_namespace |= next_namespace.text("/NS") in left
        # PDF 2.0 lets a standard type name its counterpart in another namespace.
        if standard and namespace and not role.stays_in_namespace:
            return role
        role.remaps_standard |= standard and next_name != name
        name, namespace = next_name, next_namespace
    role.circular = True
    return role


def joins_block(role: str, block_role: str) -> bool:
    """Whether a part is read within the block around it, as a link is in its paragraph."""
    return role in _INLINE and block_role not in _GROUPS and not (role == "Lbl" and block_role == "LI")
