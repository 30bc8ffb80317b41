"""Title, language, metadata, the record of guesses, and the files that are refused."""

import io

import pikepdf
import pytest
from pikepdf import Dictionary, Name, jbig2
from PIL import Image

from benchmarks.accuracy.pdf import findings
from preflight.assessment.plan import Plan
from preflight.engines.pdf.catalog import RULES
from preflight.engines.pdf.engine import scan
from preflight.engines.pdf.rules import language as language_rules
from preflight.engines.pdf.rules.base import Fault
from preflight.platform.failures import ScanFailure
from preflight.repair.contract import FixRequest
from preflight.repair.fixers import remedy_of
from preflight.repair.journal import Journal
from preflight.repair.pdf.fixer import DRAWING_FIXES, FIXES
from preflight.repair.pdf.remedies import REMEDIES
from tests.pdf.builder import PROSE, Draft, xmp
from tests.pdf.scanning import observe
from tests.pdf.test_opening import VARIANTS
from tests.repair.pdf_fixing import fixed


def notice(heading="Late opening"):
    draft = Draft()
    if heading:
        draft.heading(heading)
    draft.block("P", *PROSE)
    return draft


def untitled(heading="Late opening"):
    draft = notice(heading)
    del draft.catalog.Metadata
    return draft


def test_every_rule_has_a_fix_a_question_or_a_reason():
    assert REMEDIES.keys() == {rule.id for rule in RULES}
    assert all(remedy_of(name).how != "none" for name, _ in FIXES + DRAWING_FIXES if name.startswith("pdf."))
    assert remedy_of("web.image-alt") is None


def test_a_sound_file_is_left_alone():
    result = fixed(notice(), embed_fonts=True, fix_contrast=True, declare_pdfua=True).result
    assert (result.data, result.questions) == (None, [])


def test_flags_are_set():
    draft = notice()
    draft.link("Opening hours")
    del draft.catalog.MarkInfo, draft.catalog.ViewerPreferences, draft.page.Tabs
    done = fixed(draft)
    assert done.changes == {("marked", "certain"), ("display-title", "certain"), ("tab-order", "certain")}
    assert done.failures == done.asked == []


def test_a_title_in_info_is_copied_to_new_metadata_with_the_author():
    draft = untitled()
    draft.pdf.docinfo.Title, draft.pdf.docinfo.Author = "Öffnungszeiten & <mehr>", "Mill Street Library"
    packet = fixed(draft).pdf.open_metadata()
    assert (packet["dc:title"], packet["dc:creator"]) == ("Öffnungszeiten & <mehr>", ["Mill Street Library"])


def test_a_file_name_never_becomes_the_title():
    draft = untitled()
    draft.pdf.docinfo.Title = "Microsoft Word - notice_v2.docx"
    done = fixed(draft)
    assert done.result.data is None
    assert done.question("title").suggestion == "Late opening"
    answered = done.answered(title="Thursday hours")
    assert answered.document.metadata.title == answered.pdf.docinfo.Title == "Thursday hours"


def test_with_no_heading_the_title_is_asked():
    done = fixed(untitled(heading=None))
    assert (done.asked, done.result.data) == (["title"], None)
    assert done.question("title").picture.startswith(b"\xff\xd8")


def test_a_guess_needs_review_under_every_profile_until_it_is_confirmed():
    done = fixed(untitled())
    assert done.changes == {("title", "inferred")}
    assert "“Late opening”" in done.question("confirm").prompt
    for profile in ("wcag-2.2-aa", "pdfua-1", "pdfua-2", "us-section-508-ict"):
        (finding,) = (each for each in findings(done.data, profile) if each.rule_id == "pdf.inferred-changes")
        assert finding.outcome == "needs_review"
        older = scan(done.data, Plan((f"{profile}@1.0.0",)).request("pdf"))
        assert [each.incomplete for each in older.limitations if each.code == "guesses_not_checked"] == [True]
    answers = {done.question("confirm").id: "Yes"}
    for start in (done.source, done.data):
        confirmed = fixed(start, answers)
        assert confirmed.asked == observe(confirmed.data, "inferred-changes") == []


def test_a_yes_does_not_cover_guesses_about_a_copy_that_was_edited_since():
    done = fixed(untitled())
    del done.pdf.Root.Lang
    done.pdf.save(edited := io.BytesIO())
    assert fixed(edited.getvalue(), {done.question("confirm").id: "yes"}).asked == ["confirm"]


def test_a_no_holds_for_a_copy_that_was_edited_since():
    done = fixed(untitled())
    del done.pdf.Root.Lang
    done.pdf.save(edited := io.BytesIO())
    refused = fixed(edited.getvalue()).answered(confirm="no")
    assert (refused.changes, refused.asked) == (set(), ["language"])


def test_a_yes_covers_neither_refused_guesses_nor_text_that_was_recognized_later():
    def asked(answers, *, recognized=False):
        journal = Journal(b"source", FixRequest(frozenset(), answers=answers))
        journal.has_recognized_text = recognized
        return journal.confirm(["Tagged the page."]), [each.id for each in journal.questions]

    _, [question] = asked({})
    assert asked({question: "yes"}) == (True, [])
    assert asked({question: "no"}) == (False, [])
    confirmed, [another] = asked({question: "yes"}, recognized=True)
    assert (confirmed, another == question) == (False, False)


def test_a_no_turns_guesses_into_questions():
    done = fixed(untitled()).answered(confirm="no")
    assert (done.asked, done.result.data) == (["title"], None)


@pytest.mark.parametrize(
    ("stated", "code", "basis"),
    [
        (None, "en", "inferred"),
        ("en_GB", "en-GB", "certain"),
        ("English (UK)", "en", "certain"),
        ("", "en", "inferred"),
    ],
)
def test_the_language_is_set(stated, code, basis):
    draft = notice()
    del draft.catalog.Lang
    if stated is not None:
        draft.catalog.Lang = stated
    done = fixed(draft)
    assert (done.document.language, {basis for _, basis in done.changes}, done.failures) == (code, {basis}, [])


def test_the_language_of_a_few_words_is_asked_and_the_answer_is_checked():
    draft = Draft()
    draft.heading("Menu")
    del draft.catalog.Lang
    done = fixed(draft)
    assert done.answered(language="Spanish").document.language == "es"
    refused = done.answered(language="ask the front desk")
    assert (refused.asked, refused.notes) == (["language"], ["answer_unusable"])


def test_a_document_declared_in_the_wrong_language_is_asked_about():
    draft = notice()
    draft.catalog.Lang = draft.document.Lang = "de-DE"
    done = fixed(draft)
    assert done.question("language").suggestion == "en"
    assert observe(done.answered(language="en-US").data, "language-match") == []


def test_the_language_that_is_asked_about_does_not_depend_on_the_rules_wording(monkeypatch):
    monkeypatch.setattr(language_rules, "Fault", lambda _, *rest, **named: Fault("Wrong language.", *rest, **named))
    draft = notice()
    draft.document.Lang = "de-DE"
    done = fixed(draft)
    assert done.question("language").suggestion == "en"
    assert done.answered(language="en-GB").document.structure.top[0].language == "en-GB"


def test_invalid_codes_of_passages_are_mended():
    draft = notice()
    draft.block(draft.tag("P", Lang="fr_FR"), "Merci")
    draft.draw(draft.tag("P"), "/Span <</Lang ()>> BDC BT /Regular 11 Tf 72 300 Td (Thanks) Tj ET EMC")
    done = fixed(draft)
    assert done.failures == []
    assert done.document.with_role("P")[1].language == "fr-FR"


def test_pdfua_is_declared_in_a_way_that_keeps_pdfa():
    draft = notice()
    claim = '<pdfaid:part xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/">2</pdfaid:part>'
    draft.catalog.Metadata.write(xmp(identifier=claim))
    assert fixed(draft).result.data is None
    done = fixed(draft, declare_pdfua=True)
    packet = done.pdf.Root.Metadata.read_bytes()
    assert done.failures == []
    assert b">2</pdfaid:part>" in packet and b"<pdfaSchema:prefix>pdfuaid<" in packet


def test_an_open_question_takes_a_claim_of_pdfua_away():
    draft = notice()
    draft.catalog.Metadata.write(xmp(title="Untitled"))
    done = fixed(draft, declare_pdfua=True)
    assert (done.document.metadata.identification, done.notes) == ({}, ["pdfua_not_declared"])


@pytest.mark.parametrize(("printed", "failures"), [("/ON", []), ("/OFF", ["layers"])])
def test_layers_stop_switching_only_where_that_changes_nothing(printed, failures):
    draft = notice()
    usage = Dictionary(Print=Dictionary(PrintState=Name(printed)))
    layer = draft.pdf.make_indirect(Dictionary(Type=Name.OCG, Name="Stamp", Usage=usage))
    switch = Dictionary(Event=Name.Print, Category=[Name.Print], OCGs=[layer])
    draft.catalog.OCProperties = Dictionary(OCGs=[layer], D=Dictionary(AS=[switch]), Configs=[Dictionary(ON=[layer])])
    done = fixed(draft).answered(name="With stamp")
    assert done.failures == failures
    assert done.pdf.Root.OCProperties.Configs[0].Name == "With stamp"


def test_attachments_and_clips_get_their_names_and_descriptions():
    draft = notice()
    file = Dictionary(Type=Name.Filespec, F="tour.mp4", EF=Dictionary(F=draft.pdf.make_stream(b"film")))
    rendition = Dictionary(S=Name.MR, C=Dictionary(S=Name.MCD, D=file))
    draft.annotate("Screen", A=Dictionary(S=Name.Rendition, R=rendition))
    done = fixed(draft).answered(alt_text="A tour of the reading room")
    clip = done.pdf.pages[0].Annots[0].A.R.C
    assert (clip.CT, clip.D.UF, clip.Alt[1], done.failures) == (
        "video/mp4",
        "tour.mp4",
        "A tour of the reading room",
        [],
    )


def test_a_signed_file_is_refused_unless_told_otherwise():
    draft = untitled()
    draft.field(FT=Name.Sig, V=Dictionary(Type=Name.Sig, ByteRange=[0, 1, 2, 3], Contents=b"\0"))
    with pytest.raises(ScanFailure, match="--break-signatures"):
        fixed(draft)
    assert fixed(draft, break_signatures=True).notes == ["signature_broken"]


def with_usage_rights(spans=None, draft=None):
    draft = draft or untitled()
    grant = Dictionary(TransformParams=Dictionary(Document=[Name.FullSave], Form=[Name.FillIn]))
    seal = Dictionary(ByteRange=[0, 1111111, 2222222, 0], Contents=b"\xff\0" * 8, Reference=[grant])
    draft.catalog.Perms = Dictionary(UR3=seal)
    data = draft.save()
    start = data.index(b"<ff00ff00")
    return data.replace(b"1111111 2222222", b"%07d %07d" % (spans or (start, start + 34)))


def test_usage_rights_are_named_with_what_a_fix_would_cost():
    with pytest.raises(ScanFailure) as refusal:
        fixed(with_usage_rights())
    assert "usage rights, which let people save it and fill in and send its form" in refusal.value.message
    assert "is signed" not in refusal.value.message
    done = fixed(with_usage_rights(), break_signatures=True)
    assert (done.notes, "/Perms" in done.pdf.Root) == (["usage_rights_removed"], False)


def test_a_sound_file_with_usage_rights_is_left_as_it_is():
    draft = Draft()
    draft.block("P", *PROSE)
    assert fixed(with_usage_rights(draft=draft)).result.data is None


def test_usage_rights_that_are_already_void_are_no_reason_to_refuse():
    done = fixed(with_usage_rights((20, 54)))
    assert (done.notes, "/Perms" in done.pdf.Root) == (["usage_rights_removed"], False)


def test_a_jbig2_picture_needs_no_other_program(monkeypatch):
    monkeypatch.setattr(jbig2.get_decoder(), "_run", lambda *_, **__: pytest.fail("jbig2dec was started"))
    draft = untitled()
    draft.image(draft.tag("Figure"), Image.new("1", (8, 8)), 80, 80)
    # One segment, which describes a blank page of 8 by 8 pixels.
    page = bytes.fromhex("00000000 30 00 01 00000013 00000008 00000008 00000000 00000000 00 0000")
    image = draft.resources.XObject.Im0
    image.write(page, filter=Name.JBIG2Decode)
    image.ColorSpace, image.BitsPerComponent = Name.DeviceGray, 1
    assert fixed(draft).answered(alt_text="A blank square").document.with_role("Figure")[0].alt == "A blank square"


def test_encryption_is_kept_and_its_permissions_are_obeyed():
    draft = untitled()
    draft.save_options = {"encryption": pikepdf.Encryption(owner="secret", R=4), "static_id": False}
    done = fixed(draft)
    assert done.pdf.is_encrypted and done.document.metadata.title == "Late opening"
    draft.save_options["encryption"] = pikepdf.Encryption(
        owner="secret", R=4, allow=pikepdf.Permissions(modify_other=False)
    )
    with pytest.raises(ScanFailure) as refusal:
        fixed(draft)
    assert refusal.value.code == "changes_forbidden"


@pytest.mark.parametrize("variant", [*VARIANTS, "cut short"])
def test_a_file_as_it_may_arrive_is_fixed_as_a_clean_one_is(examples, variant):
    clean = (examples / "faulty.pdf").read_bytes()
    arrived = clean[:-300] if variant == "cut short" else VARIANTS[variant](clean)
    assert fixed(arrived).changes == fixed(clean).changes
