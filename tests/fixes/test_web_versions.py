"""The web version through the API, the console and the command."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.cli.test_fix import files_in, fix_json
from tests.console.conftest import owner  # noqa: F401
from tests.console.test_browser import browser, open_as, page  # noqa: F401
from tests.fixes.test_service import FAULTY, WORD, client, fixed, picture_of  # noqa: F401
from tests.harness.tenant import code_of
from tests.pdf.builder import PROSE, Draft
from tests.repair.untagged import Untagged


def test_it_has_each_answer_and_goes_with_its_source(service, tenant, client):  # noqa: F811
    upload, fix = fixed(client)
    assert b'href="guide.pdf"' in client.fixes.html(fix)
    client.fixes.wait(client.fixes.answer(fix, {picture_of(client, fix).id: "Beans in a jar"}))
    answer = tenant.get(path := f"/v1/fixes/{fix.id}/html")
    assert 'alt="Beans in a jar"' in answer.text and 'filename="guide.html"' in answer.headers["content-disposition"]
    assert service.tenant().get(path).status_code == 404
    assert code_of(tenant.get(f"/v1/fixes/{fixed(client, WORD, 'a.docx')[1].id}/html")) == (422, "no_web_version")
    tenant.delete(f"/v1/uploads/{upload.id}")
    assert code_of(tenant.get(path)) == (409, "source_expired")


@pytest.mark.any_backend
def test_the_console_and_the_command_give_the_same_page(tenant, owner, page, examples, tmp_path):  # noqa: F811
    command = [sys.executable, "-m", "preflight", "fix", examples / "faulty.pdf", "--output-dir", tmp_path, "--html"]
    environment = os.environ | {"PREFLIGHT_API_KEY": tenant.api_key}
    done = subprocess.run([*command, "--server", tenant.url, "--format", "json"], env=environment, capture_output=True)
    assert json.loads(done.stdout)["html"] == str(tmp_path / "faulty.html"), done.stderr
    open_as(owner, page, "one_item", item_id=tenant.get("/v1/fixes").json()["data"][0]["item_id"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Download a web version").click()
    assert download.value.path().read_bytes() == (tmp_path / "faulty.html").read_bytes()
    page.goto((tmp_path / "faulty.html").as_uri())
    expect(page.get_by_role("link", name="the original PDF")).to_be_visible()


def test_the_command_replaces_only_the_web_versions_that_it_wrote(examples, tmp_path):
    (source := tmp_path / "in").mkdir()
    draft, untagged, out = Draft(), Untagged(), tmp_path / "out"
    draft.heading("Library notice")
    untagged.write(*PROSE)
    (source / "a.pdf").write_bytes(draft.save())
    (source / "b.pdf").write_bytes(untagged.save())
    shutil.copy(examples / "faulty.docx", source / "a.docx")

    def run(*flags, status=1):
        lines, _ = fix_json("in", "--output-dir", "out", *flags, status=status, cwd=tmp_path)
        codes = {
            name[3:]: [each["code"] for each in (it["failure"], *it["notes"]) if each] for name, it in lines.items()
        }
        return lines, {name: own for name, own in codes.items() if own}

    lines, codes = run("--html")
    assert (lines["in/a.pdf"]["status"], codes) == ("unchanged", {})
    assert files_in(out) == ["a.docx", "a.html", "b.html", "b.pdf"]
    (out / "a.html").write_text("Mine")
    confirm = next(each["id"] for each in lines["in/b.pdf"]["questions"] if each["kind"] == "confirm")
    (tmp_path / "no.csv").write_text(f"id,answer\n{confirm},no\n")
    _, codes = run("--html", "--answers", "no.csv", status=2)
    assert codes["a.pdf"] == ["output_exists"] and {"no_web_version", "old_copy_removed"} <= set(codes["b.pdf"])
    assert (out / "a.html").read_text() == "Mine" and not (out / "b.html").exists()
