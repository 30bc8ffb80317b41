"""What declarations suggest under each law. Every wording says "may": none exempts anybody."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from preflight.standards.kinds import KINDS
from preflight.standards.rules import AssetType

if TYPE_CHECKING:
    from preflight.standards.legal_context import LegalContext

_EAA_START = date(2025, 6, 28)
_WAD_OFFICE_FILES = date(2018, 9, 23)
_WAD_ARCHIVES = date(2019, 9, 23)
_BFSG_SERVICES = {"electronic_communications", "passenger_transport", "consumer_banking", "e_books", "e_commerce"}
EAA_SERVICES = _BFSG_SERVICES | {"audiovisual_media_access"}
_SERVICE_SPELLINGS = {"ecommerce": "e_commerce", "ebooks": "e_books"}


@dataclass(frozen=True, slots=True)
class Indication:
    code: str
    message: str
    article: str
    # The declarations that it rests on, as they were made.
    declarations: dict[str, bool | int | str]
    # The day from which the duty applies, in ISO form.
    date: str | None = None


@dataclass(frozen=True, slots=True)
class _Case:
    declared: "LegalContext"
    is_document: bool
    today: date

    def says(self, code: str, article: str, message: str, *fields: str) -> Indication:
        values = {name: getattr(self.declared, name) for name in fields}
        made = {name: v.isoformat() if isinstance(v, date) else v for name, v in values.items() if v is not None}
        return Indication(code, message, article, made)

    def due(self, day: date, article: str, whom: str, *fields: str) -> Indication:
        verb = "applies from" if self.today < day else "has applied since"
        indication = self.says("compliance_date", article, f"For {whom}, the standard {verb} {day}.", *fields)
        return replace(indication, date=day.isoformat())

    def exception(self, kind: str, article: str, condition: str, *fields: str) -> Indication:
        message = f"An exception may be available for {condition}."
        return self.says(f"{kind}_exception_may_apply", article, message, *fields)

    def no_exception(self, kind: str, article: str, message: str, *fields: str) -> Indication:
        return self.says(f"{kind}_exception_unlikely", article, message, *fields)

    def public_sector(self, article: str, whom: str, otherwise: str) -> Indication:
        if self.declared.public_sector:
            return self.says("may_apply", article, f"The law may apply, if the publisher is {whom}.", "public_sector")
        return self.says("may_not_apply", article, otherwise, "public_sector")

    def published_before(self, day: date) -> bool:
        return self.declared.publication_date is not None and self.declared.publication_date < day

    def published_after(self, day: date) -> bool:
        return self.declared.publication_date is not None and self.declared.publication_date > day


def indications_for(name: str, context: "LegalContext", asset_type: AssetType, today: date) -> tuple[Indication, ...]:
    case = _Case(context, KINDS[asset_type].is_document, today)
    law, reading = _READINGS[name]
    found = list(reading(case))
    if context.claimed_exemption:
        message = "The claimed exemption is recorded. It has not been evaluated."
        found.append(case.says("exemption_claimed", law, message, "claimed_exemption"))
    return tuple(found)


def _section_508(case: _Case) -> Iterator[Indication]:
    yield case.public_sector(
        "E201.1", "a federal agency", "The standards bind federal agencies, and may matter when supplying one."
    )
    if case.declared.consumer_facing:
        yield case.says(
            "public_facing", "E205.2", "Public-facing content of any kind may be covered.", "consumer_facing"
        )
    elif case.declared.consumer_facing is False:
        message = "Content that is not public-facing may be covered as one of nine kinds of official communication."
        yield case.says("not_public_facing", "E205.3", message, "consumer_facing")
    if case.published_before(date(2018, 1, 18)):
        condition = "content that met the earlier standard and has not been altered on or after 2018-01-18"
        yield case.exception("legacy", "E202.2", condition, "publication_date")


def _us_exceptions(case: _Case, section: str, first: date, last: date) -> Iterator[Indication]:
    """The ADA and HHS rules share these. `first` and `last` bound the publisher's compliance date."""
    declared = case.declared
    in_use = declared.administrative_service
    if declared.archive_content:
        if in_use:
            message = "Content in current use is hardly kept only for reference, research or records."
            yield case.no_exception("archive", f"{section}(a)", message, "archive_content", "administrative_service")
        elif declared.publication_date and declared.publication_date >= last:
            message = f"Content made on or after {last} is an archive only if it reproduces older physical material."
            yield case.no_exception("archive", f"{section}(a)", message, "archive_content", "publication_date")
        else:
            condition = "older content that is kept unchanged, only for reference, in an area marked as an archive"
            yield case.exception("archive", f"{section}(a)", condition, "archive_content", "publication_date")
    if case.is_document and in_use:
        message = "The exception for earlier documents does not reach those that people now use for a service."
        yield case.no_exception("document", f"{section}(b)", message, "administrative_service")
    elif case.is_document and case.published_before(last):
        condition = "a document published before the compliance date, while nobody needs it for a service"
        if not case.published_before(first):
            condition += ", and only if the recipient has fewer than 15 employees"
        yield case.exception("document", f"{section}(b)", condition, "publication_date", "administrative_service")
    if declared.third_party_control:
        condition = "what a third party posts, unless it does so under a contract, licence or other arrangement"
        yield case.exception("third_party", f"{section}(c)", condition, "third_party_control")


def _ada(case: _Case) -> Iterator[Indication]:
    yield case.public_sector(
        "28 CFR 35.200(a)",
        "a state or local government",
        "The rule binds public entities, and may reach content that is supplied for one.",
    )
    if case.declared.special_district:
        day, paragraph, whom = date(2028, 4, 26), 2, "a special district government"
    elif (case.declared.entity_population or 0) < 50_000:
        day, paragraph, whom = date(2028, 4, 26), 2, "a public entity with a population under 50,000"
    else:
        day, paragraph, whom = date(2027, 4, 26), 1, "a public entity with a population of 50,000 or more"
    yield case.due(day, f"28 CFR 35.200(b)({paragraph}); 91 FR 20902", whom, "special_district", "entity_population")
    yield from _us_exceptions(case, "28 CFR 35.201", day, day)


def _hhs(case: _Case) -> Iterator[Indication]:
    message = "The rule may apply, if the programme receives financial assistance from HHS."
    yield case.says("may_apply", "45 CFR 84.82", message, "jurisdiction")
    large, small, article = date(2027, 5, 11), date(2028, 5, 10), "45 CFR 84.84(b); 91 FR 25496"
    yield case.due(large, article, "a recipient with 15 or more employees", "jurisdiction")
    yield case.due(small, article, "a recipient with fewer than 15 employees", "jurisdiction")
    yield from _us_exceptions(case, "45 CFR 84.85", large, small)


def _archive(case: _Case, article: str, frozen_since: date, *, unless_in_use: bool) -> Iterator[Indication]:
    if not case.declared.archive_content:
        return
    if unless_in_use and case.declared.administrative_service:
        message = "Content that an active administrative process needs is not an archive."
        yield case.no_exception("archive", article, message, "archive_content", "administrative_service")
    elif case.published_after(frozen_since):
        message = f"An archive must be unchanged after {frozen_since}, and this was published later."
        yield case.no_exception("archive", article, message, "archive_content", "publication_date")
    else:
        condition = f"an archive that has not changed after {frozen_since}"
        if unless_in_use:
            condition += " and that no active administrative process needs"
        yield case.exception("archive", article, condition, "archive_content", "publication_date")


def _third_party(case: _Case, article: str) -> Iterator[Indication]:
    if case.declared.third_party_control:
        condition = "third-party content that the publisher neither funded nor developed nor controls"
        yield case.exception("third_party", article, condition, "third_party_control")


def _public_sector_exclusions(case: _Case, documents: str, third_parties: str, archives: str) -> Iterator[Indication]:
    if case.is_document and case.declared.administrative_service:
        message = "The exclusion of older office files does not reach those that an active process needs."
        yield case.no_exception("document", documents, message, "administrative_service")
    elif case.is_document and case.published_before(_WAD_OFFICE_FILES):
        condition = f"an office file published before {_WAD_OFFICE_FILES} that no active administrative process needs"
        yield case.exception("document", documents, condition, "publication_date", "administrative_service")
    yield from _third_party(case, third_parties)
    yield from _archive(case, archives, _WAD_ARCHIVES, unless_in_use=True)


def _wad(case: _Case) -> Iterator[Indication]:
    yield case.public_sector(
        "Art. 1(2)",
        "a public sector body",
        "The directive addresses public sector bodies. The European Accessibility Act may apply instead.",
    )
    yield from _public_sector_exclusions(case, "Art. 1(4)(a)", "Art. 1(4)(e)", "Art. 1(4)(h)")


def _psbar(case: _Case) -> Iterator[Indication]:
    law = "SI 2018/952"
    yield case.public_sector(
        law,
        "a public sector body",
        "The regulations address public sector bodies. Others may have duties under the Equality Act 2010 or, "
        "in Northern Ireland, the Disability Discrimination Act 1995.",
    )
    if case.declared.public_sector:
        yield case.due(date(2020, 9, 23), law, "every public sector website", "public_sector")
    yield from _public_sector_exclusions(case, law, law, law)


def _consumer_services(services: set[str], articles: dict[str, str], case: _Case) -> Iterator[Indication]:
    declared, scope = case.declared, articles["scope"]
    category = re.sub(r"[\s-]+", "_", (declared.service_category or "").strip().lower())
    category = _SERVICE_SPELLINGS.get(category, category)
    fields = ("consumer_facing", "service_category")
    if not declared.consumer_facing:
        yield case.says("may_not_apply", scope, "The law addresses services for consumers.", "consumer_facing")
    elif category in services:
        yield case.says("may_apply", scope, "The law may apply: it lists this kind of consumer service.", *fields)
        yield case.due(_EAA_START, articles["start"], "listed consumer services", *fields)
    elif category in EAA_SERVICES:
        yield case.says("may_not_apply", scope, "This statute does not list access to audiovisual media.", *fields)
    else:
        message = (
            f"The category is none of {', '.join(sorted(services))}. "
            "A business in any sector may still be covered as e-commerce."
        )
        yield case.says("category_not_recognised", scope, message, *fields)
    if declared.microenterprise_service_provider:
        condition = (
            "a microenterprise that provides services: fewer than 10 staff, "
            "and a turnover or balance sheet total of at most EUR 2 million"
        )
        yield case.exception("microenterprise", articles["micro"], condition, "microenterprise_service_provider")
    if case.is_document and case.published_before(_EAA_START):
        condition = f"an office file published before {_EAA_START}"
        yield case.exception("document", articles["documents"], condition, "publication_date")
    yield from _third_party(case, articles["third_parties"])
    yield from _archive(case, articles["archives"], _EAA_START, unless_in_use=False)


def _bitv(case: _Case) -> Iterator[Indication]:
    yield case.public_sector("BGG § 12a", "a federal body", "The ordinance addresses federal public bodies.")
    yield from _archive(case, "§ 2(2) no. 2", _WAD_ARCHIVES, unless_in_use=True)
    if case.is_document and case.published_before(_WAD_OFFICE_FILES):
        message = "The ordinance lists no exclusion for older office files."
        yield case.no_exception("document", "§ 2(2)", message, "publication_date")
    if case.declared.third_party_control:
        message = "The ordinance lists no exclusion for third-party content."
        yield case.no_exception("third_party", "§ 2(2)", message, "third_party_control")


def _aoda(case: _Case) -> Iterator[Indication]:
    whom = (
        "a public sector organisation in Ontario" if case.declared.public_sector else "in Ontario with 50 or more staff"
    )
    yield case.says("may_apply", "s. 14", f"The law may apply, if the publisher is {whom}.", "public_sector")
    yield case.due(date(2021, 1, 1), "s. 14(4)", "designated public sector and large organisations", "public_sector")
    if case.published_before(date(2012, 1, 2)):
        yield case.exception("legacy", "s. 14(5)", "content published on or before 2012-01-01", "publication_date")
    if case.declared.third_party_control:
        condition = "content that the organisation does not control, even through a contract"
        yield case.exception("third_party", "s. 14(5)", condition, "third_party_control")


_EAA_ARTICLES = {
    "scope": "Art. 2(2)",
    "start": "Art. 31(2)",
    "micro": "Art. 4(5)",
    "documents": "Art. 2(4)(b)",
    "third_parties": "Art. 2(4)(d)",
    "archives": "Art. 2(4)(e)",
}
_BFSG_ARTICLES = {
    "scope": "§ 1(3)",
    "start": "§ 1(3)",
    "micro": "§ 3(3)",
    "documents": "§ 1(4) no. 2",
    "third_parties": "§ 1(4) no. 4",
    "archives": "§ 1(4) no. 5",
}
_READINGS: dict[str, tuple[str, Callable[[_Case], Iterator[Indication]]]] = {
    "us-section-508-ict": ("E202", _section_508),
    "us-ada-title-ii": ("28 CFR 35.201 to 35.205", _ada),
    "us-hhs-504": ("45 CFR 84.84 and 84.85", _hhs),
    "eu-wad": ("Directive 2016/2102", _wad),
    "eu-eaa": ("Directive 2019/882", partial(_consumer_services, EAA_SERVICES, _EAA_ARTICLES)),
    "de-bfsg": ("BFSG", partial(_consumer_services, _BFSG_SERVICES, _BFSG_ARTICLES)),
    "de-bitv": ("BITV 2.0", _bitv),
    "uk-psbar": ("SI 2018/952", _psbar),
    "ca-on-aoda": ("O. Reg. 191/11, s. 14", _aoda),
}
