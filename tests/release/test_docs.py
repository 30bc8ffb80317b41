import re
from dataclasses import fields

from preflight.cli.scanning.config import read_config
from preflight.platform.settings import Settings
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "THIRD_PARTY_NOTICES.md", *(ROOT / "docs").rglob("*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_between_pages_leads_somewhere():
    links = [
        (page, *each) for page in PAGES for each in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert len(links) > 30
    for page, path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, path, anchor)


def test_every_setting_is_documented():
    text = "".join((ROOT / f"docs/{name}.md").read_text() for name in ("operations", "sign-on"))
    assert [each.name for each in fields(Settings) if f"`{each.name.upper()}`" not in text] == []


def test_the_documented_config_file_is_valid(tmp_path):
    [text] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/gate.md").read_text(), re.DOTALL)
    (tmp_path / "preflight.toml").write_text(text)
    assert read_config(tmp_path / "preflight.toml").gate.block_on_new_only
