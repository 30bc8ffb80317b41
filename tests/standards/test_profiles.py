import csv
import hashlib
import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest
import rfc8785

from preflight.engines.modules import all_modules
from preflight.engines.registry import ENGINES, all_rules, rules_of
from preflight.standards import profiles
from preflight.standards.kinds import KINDS
from preflight.standards.profiles import Catalog, all_profiles, profile_by_id
from preflight.standards.requirements import build_requirements
from preflight.standards.section508 import acr_rows
from preflight.standards.tables import document, table
from tests.standards.pin import DIGESTS
from tools.map_rules import rule_map

# For a web page and for a document.
DENOMINATORS = {
    "wcag-2.0-aa": (38, 38),
    "wcag-2.1-aa": (50, 50),
    "wcag-2.2-a": (31, 31),
    "wcag-2.2-aa": (55, 55),
    "wcag-2.2-aaa": (86, 86),
    "en-301-549": (90, 46),
    "us-section-508-ict": (38, 34),
    "us-ada-title-ii": (50, 50),
    "us-hhs-504": (50, 50),
    "eu-wad": (89, 45),
    "eu-eaa": (90, 46),
    "de-bfsg": (90, 46),
    "de-bitv": (89, 45),
    "uk-psbar": (55, 55),
    "ca-on-aoda": (36, 36),
}


def profile(name):
    return profile_by_id(f"{name}@1.0.0")


def ids(name, asset_type):
    return {requirement.id for requirement in profile(name).requirements(asset_type)}


def every_requirement():
    return [(p, kind, r) for p in all_profiles() for kind in p.asset_types for r in p.requirements(kind)]


def sheet(corpora, name):
    with (corpora.parent / "standards" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_all_eighteen_profiles_are_offered():
    assert {p.name for p in Catalog().selectable()} == {*DENOMINATORS, "pdfua-1", "pdfua-2", "best-practices"}


@pytest.mark.parametrize(("name", "expected"), DENOMINATORS.items())
def test_denominators(name, expected):
    web, documents = expected
    totals = {kind: counts["total"] for kind, counts in profile(name).summary()["denominators"].items()}
    assert totals == {"url": web, "html": web, "pdf": documents, "docx": documents}


@pytest.mark.parametrize(("name", "web", "documents"), [("en-301-549", 50, 46), ("eu-wad", 49, 45)])
def test_wcag_clauses_of_en_301_549_are_counted_apart(name, web, documents):
    counts = profile(name).summary()["denominators"]
    assert (counts["url"]["wcag_criteria"], counts["pdf"]["wcag_criteria"]) == (web, documents)


def test_pdfua_1_has_the_137_matterhorn_conditions():
    assert len(ids("pdfua-1", "pdf")) == 137
    assert Counter(row["how"] for row in table("matterhorn")) == {"machine": 87, "human": 48, "no_test": 2}


def test_requirements_are_those_of_the_fact_sheets(corpora):
    criteria, clauses = sheet(corpora, "wcag-criteria.csv"), sheet(corpora, "en301549.csv")
    assert ids("us-section-508-ict", "docx") == {
        r["number"] for r in criteria if r["section508_documents"] == "applies"
    }
    assert ids("wcag-2.2-aaa", "url") == {r["number"] for r in criteria if not r["removed_in"]}
    assert ids("eu-wad", "url") | ids("eu-wad", "pdf") == {r["clause"] for r in clauses if r["in_table_a1"] == "yes"}
    assert ids("pdfua-1", "pdf") == {r["id"] for r in sheet(corpora, "matterhorn.csv")}
    assert [(row.id, row.title) for row in acr_rows()] == [
        (r["id"], r["title"]) for r in sheet(corpora, "section508.csv")
    ]


def test_acr_rows_know_what_documents_are_excused_from():
    excused = [row.id for row in acr_rows() if row.required_for_web_content and not row.required_for_documents]
    assert sorted(excused) == ["2.4.1", "2.4.5", "3.2.3", "3.2.4"]
    assert acr_rows()[-1].required_for_documents is None


def test_every_rule_is_in_some_profile():
    assert set(all_rules()) - {rule_id for _, _, r in every_requirement() for rule_id in r.rule_ids} == set()


def test_every_mapped_rule_exists_in_the_engine_for_its_asset():
    unknown = {i for _, kind, r in every_requirement() for i in r.rule_ids if i not in rules_of(KINDS[kind].engine)}
    assert unknown == set()


@pytest.mark.parametrize("engine", ENGINES)
def test_the_newest_rule_map_is_in_step_with_the_catalog(engine):
    assert document(f"rule_maps/{Catalog().resolve('wcag-2.2-aa').version}/{engine}.json") == rule_map(engine)


@pytest.mark.parametrize("standard", ["pdfua1", "pdfua2"])
def test_every_rule_that_cites_pdfua_runs_under_it(standard):
    citing = {rule.id for rule in rules_of("pdf").values() if getattr(rule.references, standard)}
    assert citing - profile_by_id(f"pdfua-{standard[-1]}@1.2.0").rule_ids("pdf") == set()


def test_advice_never_fails_a_wcag_scan():
    advice = {rule.id for rule in all_rules().values() if rule.advisory}
    for kind in KINDS:
        assert not advice & profile("wcag-2.2-aaa").rule_ids(kind)
    for requirement in profile("best-practices").requirements("docx"):
        assert (requirement.rule_ids, requirement.keys) == ((requirement.id,), ())
        assert requirement.title == all_rules()[requirement.id].title


def test_whatever_rules_do_not_settle_has_a_manual_procedure():
    for _, _, requirement in every_requirement():
        assert all((requirement.title, requirement.paraphrase, requirement.applicability, requirement.limitations))
        assert bool(requirement.manual_procedure) == (requirement.automation != "automated")
        assert bool(requirement.rule_ids) == (requirement.automation != "manual")


def test_an_en_clause_takes_the_rules_of_its_wcag_criterion():
    clause = next(r for r in profile("en-301-549").requirements("docx") if r.id == "10.1.1.1")
    assert clause.keys == ("wcag:1.1.1",)
    assert "docx.image-alt" in clause.rule_ids


def test_a_profile_that_does_not_fit_an_asset_has_nothing_for_it():
    assert profile("pdfua-1").requirements("docx") == ()
    assert profile("pdfua-1") not in Catalog().selectable("docx")


def test_a_missing_rule_map_leaves_every_requirement_to_a_person():
    requirements = build_requirements({"standard": "wcag", "edition": "2.2", "level": "A"}, "0.0.0", "web")
    assert {requirement.automation for requirement in requirements} == {"manual"}


def test_digests_are_pinned():
    """A changed mapping is a new version. Only before a release, run `python -m tests.standards.pin`."""
    assert {p.id: p.sha256 for p in all_profiles()} == json.loads(DIGESTS.read_text())


def test_anyone_can_recompute_a_mappings_digest():
    mapping = json.loads(json.dumps(profile("eu-wad").mapping()))
    assert mapping.pop("sha256") == hashlib.sha256(rfc8785.dumps(mapping)).hexdigest()


def test_changing_a_returned_mapping_changes_no_later_one():
    before = json.dumps(profile("eu-wad").mapping())
    profile("eu-wad").mapping()["sources"][0].clear()
    assert json.dumps(profile("eu-wad").mapping()) == before


def test_latest_is_the_highest_version_on_offer(monkeypatch):
    first = replace(profile("wcag-2.2-aa"), status="released")
    states = {"1.9.0": "released", "1.10.0": "draft", "2.0.0": "preview", "3.0.0": "retired"}
    later = [replace(first, id=f"{first.name}@{v}", version=v, status=status) for v, status in states.items()]
    monkeypatch.setattr(profiles, "all_profiles", lambda: (first, *later))
    assert Catalog().resolve("wcag-2.2-aa@latest").version == "1.10.0"
    assert Catalog(private_beta=False).resolve("wcag-2.2-aa@latest").version == "1.9.0"
    assert Catalog().resolve("wcag-2.2-aa@1.0.0") == first
    assert Catalog().get("wcag-2.2-aa@2.0.0") is None


def test_latest_is_not_a_concrete_id():
    assert Catalog().get("wcag-2.2-aa@latest") is None


def test_a_retired_version_is_not_offered_but_keeps_its_meaning():
    catalog = Catalog(retired=frozenset({"pdfua-2@1.0.0", "pdfua-2@1.1.0", "pdfua-2@1.2.0"}))
    assert catalog.resolve("pdfua-2@latest") is None
    assert profile("pdfua-2") not in catalog.selectable()
    assert profile("pdfua-2").requirements("pdf")


def test_a_scan_without_legal_context_loads_no_heavy_library():
    code = (
        "import sys, preflight.standards.legal, preflight.engines.docx.catalog, preflight.engines.intake.inspection;"
        "print([name for name in ('pydantic', 'lxml', 'gcld3', 'pikepdf') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(
    ("modules", "spared"),
    [
        (["preflight.engines.pdf.catalog"], ["pikepdf", "pypdfium2", "fontTools", "numpy"]),
        (
            [*all_modules(), "preflight.cli.scanning.run", "preflight.engines.web.engine"],
            ["onnxruntime", "cv2", "preflight.engines.pdf.layout.analysis.learned.deciding"],
        ),
    ],
)
def test_a_scan_loads_no_parser_outside_the_sandbox_and_no_model_until_it_needs_one(modules, spared):
    code = f"import sys, {', '.join(modules)}; print([name for name in {spared} if name in sys.modules])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize("kind", ["pptx", "xlsx"])
def test_slides_and_sheets_have_the_requirements_of_word_files_from_version_1_1_0_on(kind):
    for each in all_profiles():
        covered = "docx" in each.asset_types and each.version != "1.0.0"
        assert (f"{kind}.image-alt" in each.rule_ids(kind)) == (covered and each.name != "best-practices")
        if covered and each.name != "best-practices":
            assert [item.id for item in each.requirements(kind)] == [item.id for item in each.requirements("docx")]
