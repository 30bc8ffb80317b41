"""Each part of a packet is tagged as what it is, and gets a bookmark."""

import io

import pikepdf
import pytest

from preflight.repair.pdf import job, packets
from preflight.repair.pdf.packets import parts_of
from tests.pdf.builder import LEFT, Draft
from tests.pdf.packets import Packet
from tests.repair.pdf_fixing import fixed
from tests.repair.untagged import STORY, Untagged, artifacts, texts

MIXED = (("typed", 9), ("tagged", 3), ("typed", 1), ("typed", 6), ("tagged", 2))


def titles(result):
    with result.pdf.open_outline() as outline:
        return [item.title for item in outline.root]


def pages_in_reading_order(result):
    return [run.page.number for piece in result.document.structure.pieces for run in piece.runs]


@pytest.fixture
def short_batches(monkeypatch):
    for module in (job, packets):
        monkeypatch.setattr(module, "MAX_PAGES_AT_ONCE", 4)


def test_tagged_parts_keep_their_tags_and_the_others_get_their_own():
    packet = Packet(MIXED)
    packet.document.K[1].T = "The author's"
    result = fixed(packet)
    assert texts(result, "H1") == titles(result) == packet.titles
    assert (pages := pages_in_reading_order(result)) == sorted(pages) and set(pages) == set(range(1, 22))
    assert [each.node.text("/T") for each in result.document.structure.elements].count("The author's") == 1
    assert len(result.document.with_role("Part")) == 3 and result.failures == []


def test_a_long_packet_is_taken_some_pages_at_a_time(short_batches):
    packet = Packet(MIXED, photograph_bytes=1)
    result = fixed(packet).answered(alt_text="decorative")
    assert titles(result) == packet.titles and result.failures == []
    assert (pages := pages_in_reading_order(result)) == sorted(pages) and set(pages) == set(range(1, 22))


def test_a_form_that_pages_of_two_batches_draw_is_read_on_both(short_batches):
    draft = Untagged()
    draft.resources.XObject.Fm = draft.form(f"BT /Regular 11 Tf {LEFT} 400 Td (The board meets in May.) Tj ET")
    for number in range(6):
        draft.write(f"Part {'ABCDEF'[number] * 4} of the plan", *STORY)
        draft.content += ["/Fm Do"] * (number in (0, 5))
        draft.new_page()
    result = fixed(draft)
    read = [run for piece in result.document.structure.pieces for run in piece.runs if "meets in May" in run.text]
    assert [run.page.number for run in read] == [1, 6] and result.failures == ["ua1-identifier"]


def test_retagging_replaces_every_part_and_keeps_the_alt_text():
    packet = Packet(MIXED, photograph_bytes=1)
    next(tag for tag in packet.document.K if tag.S == "/Figure").Alt = "The harbour at dawn"
    result = fixed(packet, retag=True)
    assert len(result.document.with_role("Part")) == 5
    assert [each.alt for each in result.document.with_role("Figure")] == [None, "The harbour at dawn", None, None]


def test_the_bookmarks_of_the_first_document_stay_and_the_others_get_theirs():
    packet = Packet(MIXED)
    with packet.pdf.open_outline() as outline:
        outline.root += [pikepdf.OutlineItem("Agenda", 0), pikepdf.OutlineItem("Notices", 3)]
    assert titles(fixed(packet)) == ["Agenda", "Notices", *packet.titles[1:]]


def test_a_stamp_on_every_page_is_not_read_even_in_a_part_of_one_page():
    packet = Packet([("typed", 10), ("typed", 1), ("typed", 10)])
    stamp = packet.pdf.make_indirect(pikepdf.Dictionary(packet.resources.Font.Regular))
    with pikepdf.open(io.BytesIO(packet.save())) as pdf:
        del pdf.Root["/StructTreeRoot"]
        for number, page in enumerate(pdf.pages, 1):
            page.Resources.Font.Stamp = pdf.copy_foreign(stamp)
            page.contents_add(b"\nBT /Stamp 9 Tf 480 15 Td (Packet sheet %d) Tj ET" % number)
        pdf.save(saved := io.BytesIO())
    result = fixed(saved.getvalue())
    assert titles(result) == packet.titles and "Packet sheet 11" in artifacts(result)


def test_one_document_is_no_packet_whatever_its_fonts():
    draft = Draft()
    for number in range(30):
        own = draft.pdf.make_indirect(pikepdf.Dictionary(draft.resources.Font.Bold))
        shared = {"/Regular": draft.resources.Font.Regular} if number < 15 else {}
        draft.page.Resources = {"/Font": {"/Own": own} | shared}
        draft.new_page()
    assert parts_of(draft.pdf, None) == []
