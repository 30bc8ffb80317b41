"""The tag tree, in a form that can be edited. Pages, streams and objects are named by reference, as in "12 0 R"."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import pikepdf
from pikepdf import Array, Dictionary, Name

from preflight.engines.pdf.model import Element
from preflight.engines.pdf.objects import Store, as_name, is_reference

# The parent tree holds an array as long as a page's highest id.
MAX_MCID = 1_000_000


@dataclass(frozen=True, slots=True)
class Content:
    """A marked-content sequence of a page, or of a form XObject that the page draws."""

    page: str | None
    mcid: int
    stream: str | None = None


@dataclass(frozen=True, slots=True)
class Target:
    """An annotation, or an XObject that is tagged whole."""

    page: str | None
    reference: str


Kid: TypeAlias = "Tag | Content | Target"


def reference_of(item: pikepdf.Object) -> str:
    return "{} {} R".format(*item.objgen)


class Tag:
    """Change `kids` only through the methods, so that the tree knows what to write."""

    __slots__ = ("kids", "name", "parent", "reference", "tree")

    def __init__(self, tree: TagTree, reference: str, name: str) -> None:
        self.tree = tree
        self.reference = reference
        self.name = name  # as written, before role mapping
        self.parent: Tag | None = None
        self.kids: list[Kid] = []
        tree.by_reference[reference] = self

    @property
    def entries(self) -> Any:
        """Its dictionary, to be read. `set` writes to it."""
        return self.tree.native(self.reference)

    def set(self, key: str, value: object) -> None:
        """None removes the entry."""
        entries = self.entries
        if value is not None:
            entries[key] = value
        elif key in entries:
            del entries[key]
        self.tree.edited = True

    def rename(self, role: str) -> None:
        self.name = role
        self.set("/S", Name(f"/{role}"))
        self.set("/NS", None)

    def set_attribute(self, owner: str, key: str, value: object) -> None:
        """As in ("Table", "/Scope", Name.Column); None removes it. Tags may share attributes, so these are copied."""
        held = self.entries.get("/A")
        sources = [each for each in (held if isinstance(held, Array) else [held]) if isinstance(each, Dictionary)]
        own = Dictionary(O=Name(f"/{owner}"))
        for source in reversed(sources):
            if source.get("/O") == own.O:
                for name, kept in source.items():
                    own[name] = kept
        if value is not None:
            own[key] = value
        elif key in own:
            del own[key]
        others = [source for source in sources if source.get("/O") != own.O]
        self.set("/A", Array([own, *others]) if others else own)

    def add(self, kid: Kid, index: int | None = None) -> None:
        """A tag that stands elsewhere is moved here."""
        if isinstance(kid, Tag):
            if kid.parent:
                kid.parent.remove(kid)
            kid.parent = self
        self.kids.insert(len(self.kids) if index is None else index, kid)
        self.tree.touch(self)

    def remove(self, kid: Kid) -> None:
        self.kids.remove(kid)
        if isinstance(kid, Tag):
            kid.parent = None
        self.tree.touch(self)

    def replace_kids(self, kids: list[Kid]) -> None:
        """The way to move many kids at once. Whoever held them before must be given its new kids too."""
        self.kids = kids
        for kid in kids:
            if isinstance(kid, Tag):
                kid.parent = self
        self.tree.touch(self)

    def prune(self) -> None:
        """Removes it if it is empty, and so on upward. An empty cell still holds its place in a table."""
        tag = self
        while tag.parent and not tag.kids and tag.name not in ("TD", "TH"):
            empty, tag = tag, tag.parent
            tag.remove(empty)

    def descendants(self) -> Iterator[Kid]:
        """In reading order."""
        pending = self.kids[::-1]
        while pending:
            yield (kid := pending.pop())
            if isinstance(kid, Tag):
                pending += reversed(kid.kids)


class TagTree:
    """Reading it changes nothing. `write` puts the edits into the file, and rebuilds the parent tree."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self.pdf = pdf
        self.by_reference: dict[str, Tag] = {}
        self.probabilities: dict[str, float] = {}  # of the tags that this fix has inferred, by reference
        self.edited = False
        self._touched: dict[Tag, None] = {}
        self._store = Store(pdf)
        self.native = self._store.native
        root = pdf.Root.get("/StructTreeRoot")
        if not isinstance(root, Dictionary):
            root = Dictionary(Type=Name.StructTreeRoot)
        self.root = Tag(self, reference_of(root if root.is_indirect else pdf.make_indirect(root)), "")
        self._read()

    def tag_of(self, element: Element) -> Tag:
        return self.by_reference[element.node.reference or ""]

    def new(self, role: str, parent: Tag | None = None, index: int | None = None) -> Tag:
        entries = self.pdf.make_indirect(pikepdf.Object.parse(b"<</Type/StructElem/S/%b>>" % role.encode()))
        tag = Tag(self, reference_of(entries), role)
        if parent:
            parent.add(tag, index)
        return tag

    def clear(self) -> None:
        """Drops every tag, with the role and class maps."""
        self.by_reference.clear()
        self._touched.clear()
        self.root = Tag(self, reference_of(self.pdf.make_indirect(Dictionary(Type=Name.StructTreeRoot))), "")
        self.touch(self.root)

    def touch(self, tag: Tag) -> None:
        self._touched[tag] = None
        self.edited = True

    def write(self) -> None:
        for tag in self._touched:
            self._write_kids(tag)
        self.pdf.Root.StructTreeRoot = self.root.entries
        if self._touched:
            self._write_parent_tree()
        self._touched.clear()
        self.edited = False

    def _read(self) -> None:
        store = self._store
        seen_arrays: set[str] = set()
        stack: list[tuple[Tag, str | None, Iterator[Any]]] = [
            (self.root, None, iter([store.load(self.root.reference).get("/K")]))
        ]
        while stack:
            tag, page, kids = stack[-1]
            for kid in kids:
                reference = None
                if is_reference(kid):
                    if kid in self.by_reference or kid in seen_arrays:
                        self._touched[tag] = None
                        continue
                    reference, kid = kid, store.load(kid)
                if type(kid) is list:
                    seen_arrays.add(reference or "")
                    stack.append((tag, page, iter(kid)))
                    break
                if type(kid) is dict and "/S" in kid:
                    if reference is None:
                        reference = reference_of(self.pdf.make_indirect(self._rebuilt(kid)))
                        self._touched[tag] = None
                    child = Tag(self, reference, as_name(store.resolve(kid["/S"])) or "")
                    child.parent = tag
                    tag.kids.append(child)
                    stack.append((child, _reference(kid.get("/Pg")) or page, iter([kid.get("/K")])))
                    break
                if tag is not self.root and (leaf := self._leaf(kid, page)):
                    tag.kids.append(leaf)
            else:
                stack.pop()

    def _leaf(self, kid: Any, page: str | None) -> Content | Target | None:
        if type(kid) is int:
            return Content(page, kid)
        if type(kid) is not dict:
            return None
        page = _reference(kid.get("/Pg")) or page
        if type(mcid := self._store.resolve(kid.get("/MCID"))) is int:
            return Content(page, mcid, _reference(kid.get("/Stm")))
        return Target(page, target) if (target := _reference(kid.get("/Obj"))) else None

    def _rebuilt(self, value: Any) -> Any:
        """The object of which `plain` gave this value."""
        if type(value) is dict:
            return Dictionary({key: self._rebuilt(entry) for key, entry in value.items() if entry is not None})
        if type(value) is list:
            return Array(map(self._rebuilt, value))
        if type(value) is not str:
            return value
        if is_reference(value):
            return self.native(value)
        if value[0] in "ub":
            return pikepdf.String(value[2:] if value[0] == "u" else bytes.fromhex(value[2:]))
        return Name(value) if value[0] == "/" else pikepdf.Object.parse(value[2:].encode())

    def _write_kids(self, tag: Tag) -> None:
        entries, native = tag.entries, self.native
        page = next((kid.page for kid in tag.kids if not isinstance(kid, Tag) and kid.page), None)
        written: list[Any] = []
        for kid in tag.kids:
            if isinstance(kid, Tag):
                written.append(child := kid.entries)
                child["/P"] = entries
                # It may have leant on the page of a parent that it has left, or whose page changes here.
                if kid not in self._touched and "/Pg" not in child:
                    self._name_page(kid, child)
            elif isinstance(kid, Content) and kid.page == page and not kid.stream:
                written.append(kid.mcid)
            else:
                if isinstance(kid, Content):
                    item = Dictionary(Type=Name.MCR, MCID=kid.mcid)
                    places = {"/Pg": kid.page, "/Stm": kid.stream}
                else:
                    item = Dictionary(Type=Name.OBJR)
                    places = {"/Pg": kid.page, "/Obj": kid.reference}
                for key, reference in places.items():
                    if reference and (found := native(reference)) is not None:
                        item[key] = found
                written.append(item)
        if page and (found := native(page)) is not None:
            entries["/Pg"] = found
        entries["/K"] = Array(written)

    def _name_page(self, tag: Tag, entries: Any) -> None:
        page = next((kid.page for kid in tag.kids if isinstance(kid, Content) and kid.page), None)
        if page and (found := self.native(page)) is not None:
            entries["/Pg"] = found

    def _write_parent_tree(self) -> None:
        owners: dict[str, dict[int, Tag]] = defaultdict(dict)
        targets: dict[str, Tag] = {}
        for tag in self.root.descendants():
            for kid in tag.kids if isinstance(tag, Tag) else ():
                assert isinstance(tag, Tag)
                if isinstance(kid, Target):
                    targets.setdefault(kid.reference, tag)
                elif isinstance(kid, Content) and 0 <= kid.mcid <= MAX_MCID and (owner := kid.stream or kid.page):
                    owners[owner].setdefault(kid.mcid, tag)
        self._forget_keys()
        numbers: list[Any] = []
        for reference, tags in owners.items():
            if isinstance(holder := self.native(reference), Dictionary | pikepdf.Stream):
                holder["/StructParents"] = key = len(numbers) // 2
                parents = Array([tags[mcid].entries if mcid in tags else None for mcid in range(max(tags) + 1)])
                numbers += [key, self.pdf.make_indirect(parents)]
        for reference, tag in targets.items():
            if isinstance(holder := self.native(reference), Dictionary | pikepdf.Stream):
                holder["/StructParent"] = key = len(numbers) // 2
                numbers += [key, tag.entries]
        root = self.root.entries
        root["/ParentTree"] = self.pdf.make_indirect(Dictionary(Nums=Array(numbers)))
        root["/ParentTreeNextKey"] = len(numbers) // 2

    def _forget_keys(self) -> None:
        """An old key would lead to another object's entry in the new parent tree."""
        store = Store(self.pdf)
        pending = [store.node(reference_of(page.obj)) for page in self.pdf.pages]
        pending += [annotation for page in pending for annotation in page.nodes("/Annots")]
        seen = set()
        while pending:
            node = pending.pop()
            if node.key in seen:
                continue
            seen.add(node.key)
            for key in ("/StructParent", "/StructParents"):
                if key in node and node.reference:
                    del store.native(node.reference)[key]
            if (objects := node.node("/Resources").node("/XObject")).key not in seen:
                seen.add(objects.key)
                pending += objects.children()


def _reference(value: Any) -> str | None:
    return value if is_reference(value) else None
