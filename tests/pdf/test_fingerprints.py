"""Edits elsewhere in a document make no finding look new, and one new fault makes exactly one."""

import pikepdf
from hypothesis import given, settings
from hypothesis import strategies as st
from pikepdf import Dictionary, Name
from PIL import Image

from benchmarks.accuracy.pdf import findings
from tests.pdf import typefaces
from tests.pdf.builder import PROSE, Draft, attributes

GERMAN = (
    "Die Bibliothek bleibt ab der ersten Woche im März donnerstags bis zum späten Abend geöffnet,",
    "und der Lesesaal im ersten Stock kann von jeder Gruppe mit sechs Mitgliedern gebucht werden.",
)


class Edition(Draft):
    """`stamp` varies all that an exporter makes up anew each time."""

    def __init__(self, stamp):
        super().__init__()
        self.stamp, self.host = stamp, f"https://host{stamp}.example.org:{8000 + stamp}"
        self.root.ClassMap = Dictionary({f"/Style{stamp}": attributes("Layout", SpaceBefore=4)})

    def tag(self, kind, parent=None, **entries):
        element = super().tag(kind, parent, **entries)
        if stamp := getattr(self, "stamp", 0):
            element.ID, element.C = f"node{stamp}-{element.objgen[0]}", Name(f"/Style{stamp}")
        return element

    def paragraph(self, lines, **look):
        """It runs on to the next page if it has to."""
        element = self.tag("P")
        for line in lines:
            if self.y < 200:
                self.new_page()
            self.text(element, line + " ", **look)
            self.y -= 15
        self.y -= 9


def missing_font(draft):
    font = typefaces.truetype(draft.pdf)
    font.BaseFont = font.FontDescriptor.FontName = Name(f"/{chr(65 + draft.stamp) * 6}+Absent")
    del font.FontDescriptor.FontFile2
    draft.show(font, "4142")


def link(words, path, **entries):
    def add(draft):
        draft.link(words, draft.host + path, **entries)
        draft.y -= 24

    return add


def picture(width):
    return lambda draft: draft.image(draft.tag("Figure"), Image.new("RGB", (width, 20), "teal"), 80, 40)


def loose_text(draft):
    draft.text(None, "This line was added with a stamp tool.")
    draft.y -= 24


FAULTS = {
    "picture": picture(30),
    "another picture": picture(40),
    "file name": lambda draft: draft.image(draft.tag("Figure", Alt="IMG_0042.jpg"), Image.new("RGB", (9, 9)), 30, 30),
    "pale text": lambda draft: draft.paragraph(PROSE[1:], colour="0.7 0.7 0.7"),
    "other language": lambda draft: draft.paragraph(GERMAN),
    "vague link": link("click here", "/hours"),
    "undescribed link": link("Room booking", "/rooms", Contents=None),
    "table": lambda draft: draft.table([("Day", "Hours"), ("Monday", "9 to 5"), ("Friday", "9 to 1")], headers=False),
    "list": lambda draft: draft.listing([("1.", "Choose a room"), ("2.", "Sign the form")], None),
    "field": lambda draft: draft.field(f"field{len(draft.catalog.get('/AcroForm', {}).get('/Fields', ()))}", TU=None),
    "loose text": loose_text,
    "font": missing_font,
}
EDITS = {
    "paragraph": lambda draft: draft.paragraph(PROSE),
    "long paragraph": lambda draft: draft.paragraph(PROSE * 10 + PROSE[1:]),
    "page": Draft.new_page,
    "sound picture": lambda draft: draft.image(draft.tag("Figure", Alt="The hall"), Image.new("RGB", (30, 20)), 50, 50),
    "sound link": link("Opening hours", "/hours"),
    "wrapper": lambda draft: setattr(draft, "document", draft.tag("Sect")),
}
SAVES = [
    {},
    {"object_stream_mode": pikepdf.ObjectStreamMode.generate},
    {"linearize": True, "recompress_flate": True},
    {"qdf": True},
]
faults = st.lists(st.sampled_from(sorted(FAULTS)), min_size=1, max_size=6, unique=True)
edits = st.lists(st.sampled_from(sorted(EDITS)), max_size=8)
few = settings(max_examples=30)


def fingerprints(parts, stamp=0, save=0):
    draft = Edition(stamp)
    draft.save_options = SAVES[save]
    for part in ("paragraph", *parts):
        if draft.y < 200:
            draft.new_page()
        (FAULTS | EDITS)[part](draft)
    found = findings(draft.save(), "wcag-2.2-aa", "pdfua-1")
    # Enough added text does need headings.
    return {finding.fingerprint for finding in found if finding.rule_id != "pdf.headings-missing"}


@few
@given(faults, edits, st.data())
def test_unrelated_edits_reordering_and_saving_again_change_no_fingerprint(chosen, added, data):
    before = fingerprints(chosen)
    shuffled = data.draw(st.permutations(chosen + added))
    assert len(before) == len(chosen)
    assert fingerprints(shuffled, data.draw(st.integers(1, 25)), data.draw(st.integers(0, len(SAVES) - 1))) == before


@few
@given(faults, edits, st.data())
def test_one_added_fault_gives_exactly_one_new_fingerprint(chosen, added, data):
    before = fingerprints(chosen[1:])
    after = fingerprints(data.draw(st.permutations(chosen + added)), stamp=7)
    assert before < after
    assert len(after - before) == 1


@few
@given(st.sampled_from(sorted(FAULTS.keys() - {"font"})), edits, st.data())
def test_twins_stay_distinct_and_a_third_is_exactly_one_new(fault, added, data):
    before = fingerprints([fault] * 2)
    after = fingerprints(data.draw(st.permutations([fault] * 3 + added)))
    assert (len(before), len(after)) == (2, 3)
    assert before < after


def test_a_paragraph_keeps_its_fingerprint_when_a_page_break_falls_inside_it():
    for fault in ("pale text", "other language"):
        assert fingerprints(["long paragraph", fault]) == fingerprints([fault])


def test_two_scans_of_one_file_give_the_same_fingerprints(examples):
    data = (examples / "faulty.pdf").read_bytes()
    first, second = ([f.fingerprint for f in findings(data, "wcag-2.2-aa", "pdfua-1")] for _ in range(2))
    assert first == second
    assert len(set(first)) == len(first) > 5
