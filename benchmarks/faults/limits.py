"""Input past each stated limit, with every process held to a memory cap; and many of the largest uploads at once."""

import gzip
import io
import resource
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness import EXAMPLES, Verdicts, deployed, peak_megabytes
from tests.harness.tenant import DOCX, HTML, PDF, ZIP, code_of
from tests.harness.web import Answer, WebServer, page, sitemap
from tests.service.test_uploads import pdf_of

LARGEST, CAP_MB, SECONDS = 52_428_800, 1024, 10


def archive(parts) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, pieces in parts:
            with packed.open(name, "w", force_zip64=True) as entry:
                for piece in pieces:
                    entry.write(piece)
    return out.getvalue()


def word_with(document) -> bytes:
    with zipfile.ZipFile(EXAMPLES / "mended.docx") as source:
        return archive(
            (name, document if name == "word/document.xml" else [source.read(name)]) for name in source.namelist()
        )


def files() -> dict[str, tuple[bytes, str]]:
    gigabyte = [b" " * (1 << 20)] * 1024
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return {
        "PDF of 501 pages": (pdf_of(501), PDF),
        "ZIP that unpacks to 1 GiB": (archive([("index.html", [b"<p>", *gigabyte])]), ZIP),
        "ZIP of 501 pages": (archive((f"{n}.html", [b"<p>a"]) for n in range(501)), ZIP),
        "ZIP of 100,000 files": (archive((f"{n}.css", []) for n in range(100_000)), ZIP),
        "DOCX that unpacks to 1 GiB": (word_with([b"<a>", *gigabyte, b"</a>"]), DOCX),
        "DOCX of nested entities": (
            word_with([f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><a>&e10;</a>'.encode()]),
            DOCX,
        ),
    }


def past_limits(verdict: Verdicts) -> None:
    with WebServer() as site, deployed(egress_allow=site.host, document_memory_mb=CAP_MB) as deployment:
        server = deployment.serve()
        tenant = deployment.tenant(server)
        tenant.scan({"type": "html", "html": page()}, options={"depth": "standard"})
        # Chromium reserves more address space than any cap allows, so it is started before the cap is set.
        resource.prlimit(server.pid, resource.RLIMIT_DATA, (2 * CAP_MB << 20,) * 2)
        padded = sitemap([f"{site.url}/a"]).encode().replace(b"</urlset>", b"")
        site.routes |= {
            "/a": page(),
            "/bomb.xml": gzip.compress(padded + b"<x/> " * (200 << 18), 1),
            "/large": Answer(b"<p>".ljust(LARGEST + 1)),
        }
        json = {"Content-Type": "application/json"}

        def refusal(response):
            return code_of(response)[1]

        cases = {
            "File over 50 MiB": lambda: refusal(
                tenant.post("/v1/uploads", tenant.declaration(b"x", PDF, size_bytes=LARGEST + 1))
            ),
            "JSON of 100 MiB": lambda: refusal(
                tenant.send("POST", "/v1/scans", headers=json, content=iter([b" " * (1 << 20)] * 100))
            ),
            "Inline HTML past its limit": lambda: refusal(tenant.ask({"type": "html", "html": "x" * 1_048_577})),
            "Page over 50 MiB": lambda: tenant.scan({"type": "url", "url": f"{site.url}/large"})["failure"]["code"],
            "Sitemap that unpacks to 250 MiB": lambda: tenant.scan({"type": "site", "url": f"{site.url}/bomb.xml"})[
                "site"
            ]["warnings"][0],
        }
        for name, file in files().items():
            cases[name] = lambda file=file: tenant.upload(*file)["rejection"]["code"]
        for name, case in cases.items():
            started, code = time.monotonic(), case()
            seconds = time.monotonic() - started
            verdict(seconds < SECONDS and not code.startswith("engine"), f"{name}: {code} in {seconds:.1f} s")
        verdict(peak_megabytes(server.pid) < CAP_MB, f"The service's peak: {peak_megabytes(server.pid):.0f} MB")


def largest_uploads(verdict: Verdicts) -> None:
    with deployed() as deployment:
        server = deployment.serve("--no-worker")
        tenant, data = deployment.tenant(server), b"<p>".ljust(LARGEST)
        tenant.store(b"<p>", HTML)
        before = peak_megabytes(server.pid)
        with ThreadPoolExecutor(20) as pool:
            list(pool.map(lambda _: tenant.store(data, HTML), range(20)))
        rise = peak_megabytes(server.pid) - before
        verdict(rise < 200, f"Twenty uploads of 50 MiB at once raise the API's memory by {rise:.0f} MB (under 200)")


if __name__ == "__main__":
    verdicts = Verdicts()
    past_limits(verdicts)
    largest_uploads(verdicts)
    sys.exit(verdicts.status)
