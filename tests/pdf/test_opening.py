"""Files that viewers open, the engine opens, with the same result as for a clean copy."""

import io
import re
from dataclasses import replace

import pikepdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pikepdf import Dictionary, Name

from preflight.engines.pdf.engine import scan
from preflight.engines.pdf.opening import count_pages
from preflight.platform.failures import ScanFailure
from tests.pdf.builder import PROSE, Draft
from tests.pdf.scanning import EVERY_RULE, observe, rules_found


@pytest.fixture(scope="module")
def faulty(examples):
    return (examples / "faulty.pdf").read_bytes()


def resaved(data, **options):
    saved = io.BytesIO()
    with pikepdf.open(io.BytesIO(data)) as pdf:
        pdf.save(saved, **options)
    return saved.getvalue()


def encrypted(revision, user=""):
    older = {"aes": False, "metadata": False} if revision < 4 else {}
    return lambda data: resaved(data, encryption=pikepdf.Encryption(owner="owner", user=user, R=revision, **older))


def updated(data, **entries):
    """Adds an incremental update that rewrites the catalog."""
    with pikepdf.open(io.BytesIO(data)) as pdf:
        for key, value in entries.items():
            pdf.Root[f"/{key}"] = value
        number, size, catalog = pdf.Root.objgen[0], pdf.trailer.Size, pdf.Root.unparse(resolved=True)
    previous = re.findall(rb"startxref\s+(\d+)", data)[-1]
    body = data + b"%d 0 obj\n%s\nendobj\n" % (number, catalog)
    table = b"xref\n%d 1\n%010d 00000 n \n" % (number, len(data))
    trailer = b"trailer\n<< /Size %d /Root %d 0 R /Prev %s >>\n" % (size, number, previous)
    return body + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(body)


VARIANTS = {
    "junk before the header": lambda data: b"junk\n" * 500 + data,
    "a byte order mark": lambda data: b"\xef\xbb\xbf" + data,
    "a wrong startxref": lambda data: re.sub(rb"startxref\s+\d+", b"startxref\n17", data),
    "no cross-reference table": lambda data: re.sub(rb"\nxref\n.*?trailer", b"\ntrailer", data, flags=re.S),
    "no end marker": lambda data: data.rpartition(b"startxref")[0],
    "trailing NULs": lambda data: data + bytes(5000),
    "trailing junk": lambda data: data + b"<html>Download complete</html>" * 200,
    "object streams": lambda data: resaved(data, object_stream_mode=pikepdf.ObjectStreamMode.generate),
    "linearized": lambda data: resaved(data, linearize=True),
    "uncompressed and commented": lambda data: resaved(data, qdf=True),
    "an incremental update": lambda data: updated(data, PageMode=Name.UseNone),
    "RC4, 128 bits": encrypted(3),
    "AES, 128 bits": encrypted(4),
    "AES, 256 bits": encrypted(6),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_it_may_arrive_gives_the_same_findings(faulty, variant):
    data = VARIANTS[variant](faulty)
    assert count_pages(data) == 1
    # An address is an object's number, which saving may change.
    now, before = ([replace(each, address=None) for each in observe(file)] for file in (data, faulty))
    assert now == before


def test_the_last_update_counts(faulty):
    assert observe(faulty, "language")
    assert not observe(updated(faulty, Lang="en"), "language")


@pytest.mark.parametrize("revision", [2, 4, 6])
def test_a_file_that_needs_a_password_is_refused(faulty, revision):
    with pytest.raises(ScanFailure) as refusal:
        scan(encrypted(revision, user="secret")(faulty), EVERY_RULE)
    assert refusal.value.code == "password_required"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: b"%PDF-1.7\nnothing more",
        lambda data: data[:60],
        lambda data: re.sub(rb"/P (-\d+)", rb"/Q \1", encrypted(4)(data)),
    ],
    ids=["empty", "a header alone", "cut short", "encrypted without permissions"],
)
def test_a_file_beyond_repair_is_malformed(faulty, spoil):
    with pytest.raises(ScanFailure) as refusal:
        scan(spoil(faulty), EVERY_RULE)
    assert refusal.value.code == "malformed_document"


@settings(max_examples=60)
@given(st.data())
def test_random_damage_gives_a_result_or_a_refusal(faulty, data):
    damaged = bytearray(resaved(faulty, compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.none))
    structure = [match.start() for match in re.finditer(rb"/[A-Z][a-zA-Z]+ | \d+ 0 R", damaged)]
    for position in data.draw(st.lists(st.sampled_from(structure), min_size=1, max_size=12)):
        damaged[position + 1] = data.draw(st.sampled_from(b"019([</ X"))
    try:
        assert observe(bytes(damaged))
    except ScanFailure as refusal:
        assert refusal.code == "malformed_document"


def test_a_cyclic_role_map_is_a_finding():
    draft = Draft()
    draft.block("Note1", *PROSE)
    draft.root.RoleMap = Dictionary(Note1=Name.Note2, Note2=Name.Note1)
    [seen] = observe(draft, "role-map")
    assert seen.references.matterhorn == ("02-003",)


def test_a_tag_that_holds_its_ancestor_is_read_once():
    draft = Draft()
    draft.block("P", *PROSE).K.append(draft.document)
    assert rules_found(draft) == ["tag-parent"]


def test_cyclic_bookmarks_fields_and_forms_end():
    draft = Draft()
    draft.block("P", *PROSE)
    bookmark = draft.pdf.make_indirect(Dictionary(Title="Start"))
    bookmark.Next = bookmark.First = bookmark
    draft.catalog.Outlines = Dictionary(First=bookmark)
    field = draft.field()
    field.Parent, field.Kids = field, [field]
    draft.resources.XObject.Loop = draft.form("/Loop Do")
    draft.draw(None, "/Loop Do")
    assert rules_found(draft) == []


def test_a_fault_ten_thousand_tags_deep_is_found():
    draft, parent = Draft(), None
    for _ in range(10_000):
        parent = draft.tag("Div", parent)
    draft.draw(draft.tag("Figure", parent), "90 90 m 200 300 l 300 90 l f")
    [seen] = observe(draft)
    assert seen.rule_id == "pdf.figure-alt"
    assert seen.location.structure_path == "…/" + "Div/" * 11 + "Figure"
