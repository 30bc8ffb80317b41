"""Each target may refuse its input in the one way that it documents. Anything else that it raises is a crash."""

import gzip
import io
import zipfile
from contextlib import suppress

import pikepdf

from benchmarks.harness import EXAMPLES
from preflight.engines.contract import EngineRequest, EngineResult
from preflight.engines.docx import engine as docx
from preflight.engines.intake.inspection import inspect
from preflight.engines.pdf import engine as pdf
from preflight.engines.pdf.fonts.cmaps import code_pattern, parse_cmap
from preflight.engines.registry import rules_of
from preflight.pipeline.fetching import gunzipped
from preflight.platform.errors import Refusal
from preflight.platform.failures import ScanFailure
from preflight.platform.paging import read_cursor, write_cursor
from preflight.platform.urls import normalize_url
from preflight.platform.vault import Vault
from preflight.sites.sitemaps import parse_sitemap
from preflight.uploads.content import parse_digest
from tests.harness.web import page, sitemap

PDF, WORD = pikepdf.open(EXAMPLES / "faulty.pdf"), zipfile.ZipFile(EXAMPLES / "faulty.docx")
VAULT = Vault("a key for fuzzing")


def no_rule_threw(result: EngineResult) -> None:
    assert not (broken := {rule: check.note for rule, check in result.checks.items() if check.status == "error"}), (
        broken
    )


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


def read_sitemap(data: bytes) -> None:
    parse_sitemap(gunzipped(data, 1 << 20)[0])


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
TARGETS = {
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
