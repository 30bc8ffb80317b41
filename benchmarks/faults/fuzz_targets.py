"""Each target may refuse its input in the one way that it documents. Anything else that it raises is a crash."""

import gzip
import io
import json
import os
import warnings
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from random import Random

import pikepdf

from benchmarks.accuracy.docx import cases
from benchmarks.faults.fuzz_edits import edited_bytes, edited_parts, edited_pdf
from benchmarks.harness import CORPORA, EXAMPLES
from preflight.cli.scanning.acting import _storage_state
from preflight.cli.scanning.config import read_config
from preflight.cli.terminal import UsageError
from preflight.connections.wordpress.links import relinked
from preflight.engines.contract import EngineRequest, EngineResult, Location
from preflight.engines.docx import engine as docx
from preflight.engines.intake.descriptions import restore
from preflight.engines.intake.inspection import inspect
from preflight.engines.pdf import engine as pdf
from preflight.engines.pdf.fonts.cmaps import code_pattern, parse_cmap
from preflight.engines.registry import rules_of
from preflight.engines.web.pictures.decoding import pixels, screen
from preflight.fixes.answer_sheets import UnusableAnswers, merge_answers, read_answers
from preflight.fixes.question_sheets import as_workbook
from preflight.monitors.schedules import checked_schedule, next_time
from preflight.pipeline.fetching import gunzipped
from preflight.platform import clock
from preflight.platform.errors import Refusal
from preflight.platform.failures import ScanFailure
from preflight.platform.paging import read_cursor, write_cursor
from preflight.platform.urls import normalize_url
from preflight.platform.vault import Vault
from preflight.repair.contract import FIX_FAILED, Comparison, FixOptions, FixRequest
from preflight.repair.fixers import FIXERS
from preflight.repair.pdf.reading_view.page import reading_view
from preflight.repair.pdf.web_version.page import web_version
from preflight.repair.wordpress.fixer import fix as fix_post
from preflight.repair.wordpress.harm_check import compare as compare_posts
from preflight.repair.wordpress.origins import origins_of
from preflight.repair.wordpress.pictures import look_at, wanted
from preflight.repair.wordpress.post import Asked, Post
from preflight.repair.wordpress.showing import as_page, language_of, shown_in
from preflight.sites.sitemaps import parse_sitemap
from preflight.uploads.content import parse_digest
from tests.fixes.correcting import random_edits
from tests.fixes.notice import notice
from tests.harness.web import page, sitemap
from tests.office import sheets, slides
from tests.office.fixing import any_answers, parts_of
from tests.pipeline.test_old_formats import MINUTES, odt
from tests.publishing.test_post_fixes import CASES, CONTEXT, LEFT_ALONE
from tests.web.flyers import lettered

PDF, WORD = pikepdf.open(EXAMPLES / "faulty.pdf"), zipfile.ZipFile(EXAMPLES / "faulty.docx")
# The edits break forms on purpose.
warnings.filterwarnings("ignore", "This document has .* form widget")
VAULT = Vault("a key for fuzzing")


def no_rule_threw(result: EngineResult) -> None:
    for rule, check in result.checks.items():
        assert check.status != "error", f"{rule}: {check.traceback or check.note}"


def content(data: bytes) -> None:
    PDF.pages[0].Contents.write(data)
    PDF.save(out := io.BytesIO(), compress_streams=False)
    no_rule_threw(pdf.scan(out.getvalue(), EngineRequest(frozenset(rules_of("pdf")))))


def cmap(data: bytes) -> None:
    code_pattern(parse_cmap(data), None)


def intake(data: bytes) -> None:
    with suppress(ScanFailure):
        inspect(data, None)


def stored(parts: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return out.getvalue()


def word(data: bytes) -> None:
    package = stored({name: WORD.read(name) for name in WORD.namelist()} | {"word/document.xml": data})
    with suppress(ScanFailure):
        no_rule_threw(docx.scan(package, EngineRequest(frozenset(rules_of("docx")))))


def _function(name: str):
    module, _, function = name.partition(":")
    return getattr(import_module(module), function)


# Loaded here, so that the fuzzer sees inside them.
WORKERS = {
    kind: (_function(f"preflight.engines.{kind}.engine:scan"), _function(fixer.fix), _function(fixer.compare))
    for kind, fixer in FIXERS.items()
}


def scan_and_fix(kind: str, file: bytes) -> None:
    """Fixes it without answers and with them. A fix may be found harmful, but none may throw or spoil the file."""
    (scan, fix, compare), rules = WORKERS[kind], frozenset(rules_of(kind))
    options = FixOptions(fix_contrast=True, pictures=False)
    try:
        inspect(file, None)
        no_rule_threw(scan(file, EngineRequest(rules)))
    except ScanFailure:
        return
    try:
        questions = fix(file, FixRequest(rules, options)).questions
        result = fix(file, FixRequest(rules, options, any_answers(questions)))
    except ScanFailure as failure:
        if failure.code == FIX_FAILED:
            raise
        return
    if result.data is not None and not compare(file, Comparison(result.data, options, result.changes)):
        no_rule_threw(scan(result.data, EngineRequest(rules)))
        if kind == "pdf":
            as_html(result.data)


def as_html(file: bytes) -> None:
    with suppress(ScanFailure):
        reading_view(file, "a.pdf")
    with suppress(ScanFailure):
        web_version(file, "a.pdf", None)


@cache
def _notice():
    request = FixRequest(frozenset(rules_of("pdf")), FixOptions(pictures=False), review=True)
    return (source := notice()), request, WORKERS["pdf"][1](source, request).pages[0]


def corrections(data: bytes) -> None:
    """What the editor offers must be written, and do no harm."""
    (source, request, model), (_, fix, compare) = _notice(), WORKERS["pdf"]
    result = fix(source, replace(request, edits=random_edits(model, Random(data), len(data) // 5)))
    assert not {note.code for note in result.notes} & {FIX_FAILED, "edit_left_out"}
    assert not compare(source, Comparison(result.data, request.options, result.changes))
    as_html(result.data)


def old_format(data: bytes) -> None:
    """What is read of it without LibreOffice."""
    with suppress(ScanFailure):
        if old := inspect(data, None).old:
            restore(data, (EXAMPLES / "faulty.docx").read_bytes(), old.suffix)


def old_word(data: bytes) -> None:
    [case] = (each for each in cases(CORPORA) if each["kind"] == "legacy_doc")
    old_format(edited_bytes(case["path"].read_bytes(), data))


def links(data: bytes) -> None:
    markup = data.decode(errors="replace")
    changed = relinked(markup, "https://example.org/a.pdf", "https://example.org/b.pdf")
    assert changed == markup or "/b.pdf" in changed


def post(data: bytes) -> None:
    source, request = Post(data.decode(errors="replace")), FixRequest(frozenset(), prepared=CONTEXT)
    wanted(source.data)
    result = fix_post(source.data, replace(request, answers=any_answers(fix_post(source.data, request).questions)))
    assert FIX_FAILED not in {note.code for note in result.notes}
    fixed = result.data or source.data
    compare_posts(source.data, Comparison(fixed, request.options, result.changes))
    shown_in(public := as_page(fixed, CONTEXT), Post.of(fixed), source)
    language_of(public)
    origins_of(source.data, Asked(source.content, [Location("main > p", snippet=source.content[:400], excerpt="Fee")]))


def picture(data: bytes) -> None:
    """As a page's picture, and as a post's."""
    look_at(data)
    if screen(data, [len(data)]) != [None]:
        # The scan reports a picture that only now turns out to be damaged.
        with suppress(OSError):
            pixels(data)


def office(kind: str, parts: dict[str, bytes], data: bytes) -> None:
    scan_and_fix(kind, stored(edited_parts(parts, data)))


def pdf_objects(source: Path, data: bytes) -> None:
    try:
        file = edited_pdf(source.read_bytes(), data)
    except (pikepdf.PdfError, RuntimeError):  # qpdf will not write it.
        return
    scan_and_fix("pdf", file)


def tagging(data: bytes) -> None:
    with pikepdf.new() as bare:
        bare.add_blank_page().Resources = bare.copy_foreign(PDF.make_indirect(PDF.pages[0].Resources))
        bare.pages[0].Contents = bare.make_stream(data)
        bare.save(out := io.BytesIO())
    scan_and_fix("pdf", out.getvalue())


def answers(data: bytes) -> None:
    with suppress(UnusableAnswers):
        merge_answers(read_answers(data, "answers"))


def answers_workbook(data: bytes) -> None:
    answers(stored(edited_parts(_ANSWERS, data)))


def users_file(read, data: bytes) -> None:
    descriptor = os.memfd_create("input")
    try:
        os.write(descriptor, data)
        with suppress(UsageError):
            read(Path(f"/dev/fd/{descriptor}"))
    finally:
        os.close(descriptor)


def schedule(data: bytes) -> None:
    try:
        checked = checked_schedule(data.decode(errors="replace"))
    except ValueError:
        return
    assert next_time(checked, "Europe/Prague", now := clock.now()) > now


def read_sitemap(data: bytes) -> None:
    parse_sitemap(gunzipped(data, 1 << 20))


def url(data: bytes) -> None:
    try:
        normal = normalize_url(data.decode(errors="replace"))
    except ValueError:
        return
    assert normalize_url(normal) == normal


def digest(data: bytes) -> None:
    with suppress(Refusal):
        assert len(parse_digest(data.decode("latin-1"))) == 64


def cursor(data: bytes) -> None:
    with suppress(Refusal):
        assert read_cursor(VAULT, "list", data.decode(errors="replace")) == [1, "a"]


_CMAP = b"1 begincodespacerange <00> <FFFF> endcodespacerange 1 beginbfchar <01> <0041> endbfchar "
_RANGES = (
    b"2 beginbfrange <02> <05> <0042> <06> <07> [<0041> <D83CDF31>] endbfrange 1 begincidrange <00> <7F> 1 endcidrange"
)
_XML = sitemap(["https://example.org/?a&amp;b"]).replace("?>", ' encoding="utf-8"?>').encode()
_ROW = {"id": "q_0123456789abcdef", "prompt": "What does it show?", "answer": "A map"}
_ANSWERS = parts_of(as_workbook([(_ROW, None)]))
_CSV = 'id;answer\r\nq_0123456789abcdef;"Mapa města; radnice"\r\n'
_DECK = slides.deck_parts(
    slides.slide(
        slides.content(slides.run("Walks") + slides.link("here")),
        slides.group(slides.picture(), slides.shape(slides.run("Pale", slides.solid("EEEEEE")))),
        slides.table(["Walk", "Day"], ["Birds", "Monday"], header=False),
        slides.chart(),
        slides.title(),
    )
)
# Of its eleven layouts, the slide uses one.
_DECK = {name: part for name, part in _DECK.items() if "slideLayouts/" not in name or "slideLayout2." in name}
_BOOK = parts_of(
    sheets.workbook(
        sheets.table(header_row=False),
        sheets.merge("A8:B8", "Notes"),
        sheets.write("A9", "Pale", font_color="#EEEEEE"),
        sheets.write("A10", "https://example.org/parks"),
        sheets.picture(),
        sheets.chart(2),
        name="Sheet1",
        title="",
    )
)
_OPEN_DOCUMENT = parts_of(odt('<draw:frame draw:name="Map"><svg:desc>A map</svg:desc></draw:frame>'))
_CONFIG = b"""profiles = ["wcag-2.2-aa"]
explore = true
app = { spa = true, base_path = "/shop", routes = ["/a"] }
suppressions = [{ rule_id = "web.title", reason = "Known", expires_at = 2099-01-01 }]
[login]
start = "/in"
steps = [{ fill = "Password", value = "${SECRET}" }, { click = "Sign in" }, { wait_for = "css=main" }]
[[journeys]]
name = "order"
steps = [{ goto = "https://example.org:8/a" }, { press = "Shift+Tab" }, { scan = "form" }]
"""
_STATE = {
    "cookies": [{"name": "a", "value": "b", "domain": "example.org", "path": "/", "expires": -1}],
    "origins": [{"origin": "https://example.org", "localStorage": [{"name": "a", "value": "b"}]}],
}
# These take their bytes as edits of a sound file. Each input is a whole scan and fix.
EDITING = {
    "pdf-objects": partial(pdf_objects, EXAMPLES / "faulty.pdf"),
    "forms": partial(pdf_objects, EXAMPLES / "town/documents/shelter-form.pdf"),
    "maths": partial(pdf_objects, EXAMPLES.parent / "tests/cases/latex-maths.pdf"),
    "corrections": corrections,
    "old-word": old_word,
    "open-document": lambda data: old_format(stored(edited_parts(_OPEN_DOCUMENT, data))),
    "word-fixing": partial(office, "docx", {name: WORD.read(name) for name in WORD.namelist()}),
    "slides": partial(office, "pptx", _DECK),
    "sheets": partial(office, "xlsx", _BOOK),
    "answers-workbook": answers_workbook,
}
TARGETS = {
    "rich-text": (old_format, [MINUTES[:-1] + rb"{\shpinst{\sp{\sn wzDescription}{\sv A m\'e9 \u233?p}}}}"]),
    "links": (links, [b'<!-- wp:file {"href":"https://example.org/a.pdf"} --><a href="/a.pdf?v=1">Plan</a>']),
    "post": (post, [each.encode() for each in (*(case[0] for case in CASES.values()), *LEFT_ALONE.values())]),
    "picture": (picture, [lettered(["Open"], kind=each) for each in ("PNG", "JPEG", "WEBP", "GIF", "AVIF", "TIFF")]),
    "tagging": (tagging, [PDF.pages[0].Contents.read_bytes()]),
    "answers": (answers, [_CSV.encode(each) for each in ("utf-8-sig", "utf-16", "cp1250")]),
    "journeys": (partial(users_file, read_config), [_CONFIG]),
    "storage-state": (partial(users_file, _storage_state), [json.dumps(_STATE).encode()]),
    "schedule": (schedule, [b"0 3 * * 1", b"*/15 1-5 L 2 MON#2", b"weekly"]),
    "content": (
        content,
        [PDF.pages[0].Contents.read_bytes(), b"BI /W 1 /H 1 /BPC 8 /CS /G ID x EI q (a(b)\\051) Tj Q"],
    ),
    "cmap": (cmap, [_CMAP + _RANGES, b"/Identity-H usecmap /WMode 1 def"]),
    "intake": (
        intake,
        [*(file.read_bytes() for file in EXAMPLES.glob("faulty.*")), stored({"a/index.html": page().encode()})],
    ),
    "word": (word, [WORD.read("word/document.xml")]),
    "sitemap": (
        read_sitemap,
        [_XML, gzip.compress(_XML), b"https://example.org/\n", b'<feed><entry><link href="a"/></entry></feed>'],
    ),
    "url": (url, [b"https://Example.org:443/a/../%7e%C3%A9;jsessionid=1?b=2&utm_a=1&a#/c", b"http://[::1]:80/"]),
    "digest": (digest, [b"sha-256=:" + b"A" * 43 + b"=:"]),
    "cursor": (cursor, [write_cursor(VAULT, "list", [1, "a"]).encode()]),
}
