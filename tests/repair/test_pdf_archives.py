"""A PDF/A file is still one after a fix, and the harm check sees for itself where it would not be."""

import io

import pikepdf
import pytest
from pikepdf import Array, Dictionary, Name

from preflight.repair.contract import Change, Comparison, FixOptions
from preflight.repair.pdf import limits
from preflight.repair.pdf.harm_check import compare
from tests.pdf import archives
from tests.pdf.scanning import observe
from tests.repair.pdf_fixing import fixed

TOO_LONG = "a list or a text that is too long"


@pytest.mark.parametrize(("flavour", "in_info"), [("1b", "Opening times"), ("4", None)])
def test_the_title_goes_where_the_part_allows_it(flavour, in_info):
    done = fixed(archives.as_pdfa(archives.in_inks(tagged=True), flavour)).answered(title="Opening times")
    assert done.document.metadata.title == "Opening times"
    assert done.document.trailer.node("/Info").text("/Title") == in_info
    assert ("/Info" in done.pdf.trailer) == bool(in_info)


def test_pale_text_under_an_intent_in_cmyk_gets_a_calibrated_colour():
    source = archives.as_pdfa(archives.in_inks(tagged=True), "2b", 4)
    assert len(observe(source, "contrast")) == 2
    done = fixed(source, fix_contrast=True)
    assert observe(done.data, "contrast") == []
    assert "DeviceRGB" not in {run.ink.fill[0] for run in done.document.pages[0].runs}


def test_long_arrays_are_split_in_part_one(monkeypatch):
    monkeypatch.setattr(limits, "_MAX_ENTRIES", 70)
    done = fixed(archives.as_pdfa(archives.with_many_links(90), "1b"))
    structure = done.document.structure
    assert [(group.role, len(group.children) <= 70) for group in structure.top[0].children] == [("NonStruct", True)] * 2
    assert "/Kids" in structure.root.node("/ParentTree")
    assert all(link.registered for link in done.document.annotations())
    assert set(done.failures) <= {"metadata", "title", "ua1-identifier"}


def in_rgb(pdf):
    content = pdf.pages[0].Contents
    content.write(content.read_bytes().replace(b"0.5 0 0 0 k", b"0 0.2 0.4 rg"))


def setting(find, key, value):
    return lambda pdf: find(pdf).__setitem__(key, value)


@pytest.mark.parametrize(
    ("flavour", "edit", "harm"),
    [
        ("4", setting(lambda pdf: pdf.docinfo, "/Title", "Notice"), "properties outside its XMP metadata"),
        ("1b", setting(lambda pdf: pdf.docinfo, "/Title", "Notice"), "two titles that differ"),
        ("2b", in_rgb, "colours that its output intent does not cover"),
        ("1b", setting(lambda pdf: pdf.Root.StructTreeRoot, "/Own", Array([0] * 8192)), TOO_LONG),
        ("3b", setting(lambda pdf: pdf.Root.StructTreeRoot.K[0], "/Alt", "a" * 40000), TOO_LONG),
        ("1a", setting(lambda pdf: pdf.Root.StructTreeRoot.K[0].K[0], "/S", Name.Annot), "the tag Annot"),
        ("2b", setting(lambda pdf: pdf.Root.StructTreeRoot, "/Own", Dictionary(Long=[0] * 8192)), None),
    ],
)  # fmt: skip
def test_the_comparison_sees_a_broken_claim(flavour, edit, harm):
    source, edited = archives.as_pdfa(archives.in_inks(tagged=True), flavour, 4), io.BytesIO()
    with pikepdf.open(io.BytesIO(source)) as pdf:
        edit(pdf)
        pdf.save(edited, fix_metadata_version=False)
    found = compare(source, Comparison(edited.getvalue(), FixOptions(), [Change("pdf.contrast", "certain", "")]))
    assert [each.message for each in found] == [f"it would break PDF/A-{flavour[0]}, with {harm}"] * bool(harm)
