"""Scans one PDF."""

import pikepdf

from preflight.engines.contract import Check, EngineRequest, EngineResult, Location, Observation, PageLayout
from preflight.engines.pdf.opening import open_pdf


def scan(data: bytes, request: EngineRequest) -> EngineResult:
    result = EngineResult(engine_versions={"pikepdf": pikepdf.__version__})

    def fail(rule: str, message: str, identity: str = "document", page: int | None = None) -> None:
        if rule in request.rule_ids:
            result.observations.append(Observation(rule, "failed", message, identity, Location(page_number=page)))

    with open_pdf(data) as pdf:
        result.page_count = len(pdf.pages)
        numbers = {page.obj.objgen: number for number, page in enumerate(pdf.pages, 1)}
        if "/StructTreeRoot" not in pdf.Root:
            fail("pdf.tagged", "The document has no tags.")
        if not str(pdf.docinfo.get("/Title", "")).strip():
            fail("pdf.title", "The document has no title.")
        if not str(pdf.Root.get("/Lang", "")).strip():
            fail("pdf.language", "The document does not state its language.")
        for item in pdf.objects:
            if isinstance(item, pikepdf.Dictionary) and item.get("/S") == "/Figure":
                if not str(item.get("/Alt", "")) and "/ActualText" not in item:
                    number = numbers.get(item.Pg.objgen) if "/Pg" in item else None
                    fail("pdf.figure-alt", "The figure has no alternative text.", "Figure", number)
        for number, page in enumerate(pdf.pages, 1):
            used = {str(step.operator) for step in pikepdf.parse_content_stream(page, "Tj TJ Do")}
            if used == {"Do"} and len(page.get_images()):
                fail("pdf.scanned-page", "The page is a picture with no text.", "page", number)
        for number in sorted({o.location.page_number for o in result.observations if o.location.page_number}):
            left, bottom, right, top = map(float, pdf.pages[number - 1].cropbox)
            result.layouts.append(PageLayout(number, right - left, top - bottom))
    result.checks = dict.fromkeys(request.rule_ids, Check("ran"))
    return result
