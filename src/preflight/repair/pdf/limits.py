"""Keeps a PDF/A-1 file's arrays within the 8,191 entries that it may have."""

from pikepdf import Array, Dictionary, NameTree, NumberTree

from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.tree import Tag
from preflight.repair.pdf.xmp import pdfa_part

_MAX_ENTRIES = 8191


def split_long_arrays(job: PdfRepair) -> None:
    """For a file that is about to be saved. Readers and checkers look through the tags that group the parts."""
    if pdfa_part(job.pdf) != "1" or not job.has_tags:
        return
    tree = job.tree
    for tag in [each for each in (tree.root, *tree.root.descendants()) if isinstance(each, Tag)]:
        if len(kids := tag.kids) > _MAX_ENTRIES:
            groups = [tree.new("NonStruct") for _ in range(0, len(kids), _MAX_ENTRIES)]
            for index, group in enumerate(groups):
                group.replace_kids(kids[index * _MAX_ENTRIES : (index + 1) * _MAX_ENTRIES])
            tag.replace_kids([*groups])
    job.refresh()
    root = tree.root.entries
    for key, entries, kind in (("/ParentTree", "/Nums", NumberTree), ("/IDTree", "/Names", NameTree)):
        pairs = held.get(entries) if isinstance(held := root.get(key), Dictionary) else None
        if isinstance(pairs, Array) and len(pairs) > _MAX_ENTRIES:
            branched, listed = kind.new(job.pdf), pairs.as_list()
            for label, value in zip(listed[::2], listed[1::2], strict=False):
                branched[label if kind is NumberTree else str(label)] = value  # type: ignore[index]
            root[key] = branched.obj
