import itertools
import re
from datetime import date

import pytest
from pydantic import ValidationError

from preflight.standards.legal import LegalContext, LegalContextError, assess_legal, check_context
from preflight.standards.profiles import Catalog, all_profiles

TODAY = date(2026, 12, 25)
CITY = {"jurisdiction": "US", "public_sector": True, "special_district": False, "entity_population": 50_000}
SHOP = {
    "jurisdiction": "DE",
    "consumer_facing": True,
    "service_category": "e_commerce",
    "microenterprise_service_provider": False,
}
MINISTRY = {"jurisdiction": "DE", "public_sector": True}
COUNCIL = {"jurisdiction": "GB", "public_sector": True}
ONTARIO = {"jurisdiction": "CA", "public_sector": True}


def chosen(*names):
    return [Catalog().resolve(name) for name in names]


def indications(name, declared, asset_type="pdf", today=TODAY):
    (assessment,) = assess_legal(LegalContext(**declared), chosen(name), asset_type, today)
    return assessment.indications


def refusal(declared, *names):
    with pytest.raises(LegalContextError) as caught:
        check_context(LegalContext(**declared), chosen(*names))
    return caught.value


def test_without_a_context_legal_profiles_are_not_assessed():
    (assessment,) = assess_legal(None, chosen("wcag-2.2-aa", "eu-wad"), "url", TODAY)
    assert (assessment.profile, assessment.status, assessment.indications) == ("eu-wad@1.2.0", "not_assessed", ())


def test_only_the_target_is_assessed():
    context = LegalContext(**SHOP, profile="de-bfsg@latest")
    assessed = assess_legal(context, chosen("eu-eaa", "de-bfsg", "uk-psbar"), "url", TODAY)
    assert [item.status for item in assessed] == ["not_assessed", "declared", "not_assessed"]


def test_several_profiles_of_one_jurisdiction_need_a_target():
    assert refusal(SHOP, "eu-eaa", "de-bfsg").missing == ["profile"]


@pytest.mark.parametrize(
    ("declared", "names", "cause"),
    [
        (SHOP | {"profile": "de-bfsg@1.2.0"}, ["eu-eaa"], "not one of this scan's"),
        (SHOP | {"profile": "wcag-2.2-aa@1.2.0"}, ["wcag-2.2-aa", "eu-eaa"], "not one of this scan's"),
        (SHOP | {"profile": "uk-psbar@1.2.0"}, ["uk-psbar", "eu-eaa"], "does not belong"),
        (SHOP, ["wcag-2.2-aa"], "No legal-context profile"),
        (SHOP | {"jurisdiction": "EU"}, ["de-bfsg"], "No legal-context profile"),
    ],
)
def test_a_context_must_fit_the_scan(declared, names, cause):
    assert cause in refusal(declared, *names).message


@pytest.mark.parametrize(("code", "name"), [("UK", "uk-psbar"), ("EL", "eu-wad"), ("EU", "eu-wad"), ("FR", "eu-wad")])
def test_jurisdiction_codes_and_aliases(code, name):
    assert check_context(LegalContext(jurisdiction=code, public_sector=False), chosen(name)).name == name


@pytest.mark.parametrize(
    ("name", "declared", "missing"),
    [
        ("us-ada-title-ii", {"jurisdiction": "US"}, ["public_sector", "special_district", "entity_population"]),
        ("us-ada-title-ii", CITY | {"entity_population": None}, ["entity_population"]),
        ("de-bfsg", SHOP | {"service_category": " "}, ["service_category"]),
        ("ca-on-aoda", {"jurisdiction": "CA"}, ["public_sector"]),
    ],
)
def test_missing_declarations_are_named(name, declared, missing):
    error = refusal(declared, name)
    assert error.missing == missing
    assert all(field in error.message for field in missing)


@pytest.mark.parametrize(
    "wrong",
    [
        {"jurisdiction": "us"},
        {"jurisdiction": "US\n"},
        {"public_sector": "yes"},
        {"entity_population": -1},
        {"entity_population": 2**63},
        {"publication_date": 0},
        {"publication_date": "2026-02-30"},
        {"staff": 3},
    ],
)
def test_malformed_declarations_are_refused(wrong):
    with pytest.raises(ValidationError):
        LegalContext(**CITY | wrong)


@pytest.mark.parametrize(
    ("change", "due"),
    [
        ({}, "2027-04-26"),
        ({"entity_population": 49_999}, "2028-04-26"),
        ({"special_district": True, "entity_population": 9_000_000}, "2028-04-26"),
        ({"special_district": True, "entity_population": None}, "2028-04-26"),
    ],
)
def test_the_ada_date_depends_on_the_entity(change, due):
    assert [i.date for i in indications("us-ada-title-ii", CITY | change) if i.date] == [due]


def test_a_date_that_has_passed_is_worded_so():
    assert "has applied since 2027-04-26" in indications("us-ada-title-ii", CITY, today=date(2027, 4, 26))[1].message


def test_hhs_shows_both_dates_whatever_the_population():
    assert [i.date for i in indications("us-hhs-504", CITY) if i.date] == ["2027-05-11", "2028-05-10"]


@pytest.mark.parametrize(
    ("name", "declared", "asset_type", "expected"),
    [
        ("us-ada-title-ii", CITY | {"publication_date": "2027-04-25"}, "pdf", ["document may_apply"]),
        ("us-ada-title-ii", CITY | {"publication_date": "2027-04-26"}, "pdf", []),
        ("us-ada-title-ii", CITY | {"publication_date": "2020-01-01"}, "url", []),
        ("us-ada-title-ii", CITY | {"administrative_service": True}, "docx", ["document unlikely"]),
        ("us-ada-title-ii", CITY | {"administrative_service": True}, "pptx", ["document unlikely"]),
        ("us-ada-title-ii", CITY | {"administrative_service": True}, "xlsx", ["document unlikely"]),
        ("us-ada-title-ii", CITY | {"archive_content": True}, "url", ["archive may_apply"]),
        ("us-hhs-504", CITY | {"archive_content": True, "publication_date": "2028-05-10"}, "url", ["archive unlikely"]),
        ("us-section-508-ict", CITY | {"publication_date": "2018-01-17"}, "url", ["legacy may_apply"]),
        ("us-section-508-ict", CITY | {"archive_content": True, "third_party_control": True}, "url", []),
        ("eu-wad", MINISTRY | {"publication_date": "2018-09-22"}, "pdf", ["document may_apply"]),
        ("eu-wad", MINISTRY | {"archive_content": True, "publication_date": "2019-09-24"}, "url", ["archive unlikely"]),
        ("eu-wad", MINISTRY | {"archive_content": True, "administrative_service": True}, "url", ["archive unlikely"]),
        ("de-bitv", MINISTRY | {"publication_date": "2018-09-22"}, "pdf", ["document unlikely"]),
        ("de-bitv", MINISTRY | {"third_party_control": True}, "url", ["third_party unlikely"]),
        ("uk-psbar", COUNCIL | {"third_party_control": True}, "url", ["third_party may_apply"]),
        ("eu-eaa", SHOP | {"microenterprise_service_provider": True}, "url", ["microenterprise may_apply"]),
        (
            "eu-eaa",
            SHOP | {"publication_date": "2025-06-27", "administrative_service": True},
            "pdf",
            ["document may_apply"],
        ),
        ("ca-on-aoda", ONTARIO | {"publication_date": "2012-01-01"}, "url", ["legacy may_apply"]),
        ("ca-on-aoda", ONTARIO | {"publication_date": "2012-01-02"}, "url", []),
    ],
)
def test_exceptions(name, declared, asset_type, expected):
    codes = [i.code for i in indications(name, declared, asset_type)]
    assert [code.replace("_exception_", " ") for code in codes if "_exception_" in code] == expected


@pytest.mark.parametrize(
    ("name", "category", "code"),
    [
        ("eu-eaa", "audiovisual_media_access", "may_apply"),
        ("de-bfsg", "audiovisual_media_access", "may_not_apply"),
        ("de-bfsg", "E-Commerce", "may_apply"),
        ("eu-eaa", "bakery", "category_not_recognised"),
    ],
)
def test_service_categories(name, category, code):
    assert indications(name, SHOP | {"service_category": category})[0].code == code


def test_every_indication_has_an_article_and_a_declaration_and_decides_nothing():
    switches = ["public_sector", "consumer_facing", "archive_content", "administrative_service", "third_party_control"]
    for profile in (p for p in all_profiles() if p.kind == "legal_context"):
        for values in itertools.product([True, False], repeat=len(switches)):
            declared = CITY | SHOP | dict(zip(switches, values, strict=True))
            declared |= {"jurisdiction": profile.jurisdictions[0], "publication_date": "2010-01-01"}
            found = indications(profile.id, declared | {"claimed_exemption": "We are exempt"})
            assert found[-1].declarations == {"claimed_exemption": "We are exempt"}
            for indication in found:
                assert indication.article
                assert indication.declarations
                assert not re.search(r"\b(exempt|compliant)\b", indication.message)
