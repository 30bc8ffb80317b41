"""What a fix leaves alone is not new, and stays suppressed."""

import io

import pikepdf

from tests.harness.tenant import PDF
from tests.repair.pdf_fixing import fixed


def untagged():
    pdf = pikepdf.new()
    page = pdf.add_blank_page()
    font = pikepdf.Dictionary(Type=pikepdf.Name.Font, Subtype=pikepdf.Name.Type1, BaseFont=pikepdf.Name.Helvetica)
    page.Resources = pikepdf.Dictionary(Font=pikepdf.Dictionary(F=font))
    lines = ("The library opens at nine on every weekday.", "Seeds are lent to any gardener who brings some back.")
    text = (f"BT /F 12 Tf 0.8 g 72 {700 - 200 * n} Td ({line}) Tj ET" for n, line in enumerate(lines))
    page.Contents = pdf.make_stream("\n".join(text).encode())
    pdf.save(file := io.BytesIO())
    return file.getvalue()


def test_tagging_a_pdf_keeps_its_pale_text_known(tenant):
    def scan(data, **options):
        asset = {"type": "upload", "upload_id": tenant.upload(data, PDF)["id"]}
        return tenant.scan(asset, asset_key="notice", options=options)

    first = scan(source := untagged())
    [old] = tenant.findings(first, rule_id="pdf.contrast")
    tenant.create("/v1/suppressions", reason="Known.", match={"fingerprint": old["fingerprint"], "asset_key": "notice"})
    new = tenant.findings(scan(fixed(source).data, compare_to_baseline=first["id"]), rule_id="pdf.contrast")
    assert [(each["baseline_state"], bool(each["suppression"])) for each in new] == [
        ("recurring", True),
        ("not_compared", True),
    ]
