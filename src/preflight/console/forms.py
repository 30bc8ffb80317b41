"""Reads what a form sent, and words what is wrong with it."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any, TypeVar

from pydantic import ValidationError
from starlette.datastructures import FormData, UploadFile

from preflight.platform.errors import Refusal, invalid

T = TypeVar("T", bound=str)
_LABELS = {
    "url": "Address",
    "base_url": "Address",
    "html": "HTML",
    "asset_key": "Name",
    "max_pages": "Most pages",
    "selector": "Wait for",
    "profiles": "Standards",
    "max_major_new": "Most new major failures",
    "entity_population": "Population",
    "document_origins": "Other sites",
    "url_pattern": "Addresses",
    "include": "Only these paths",
    "exclude": "Leave out these paths",
    "published": "First published",
}
_LARGEST_WORTH_SAYING = 10**9
_PROBLEMS = {
    "string_too_short": "this cannot be empty",
    "too_short": "choose at least one",
    "string_pattern_mismatch": "this is not in the form that the hint shows",
}


class Form:
    def __init__(self, data: FormData | None = None) -> None:
        self._data = data or FormData()

    def __contains__(self, name: str) -> bool:
        return name in self._data

    def without(self, names: Collection[str]) -> "Form":
        return Form(FormData([pair for pair in self._data.multi_items() if pair[0] not in names]))

    def moment(self, name: str) -> datetime:
        """One that a page has put in the form."""
        try:
            return datetime.fromisoformat(self.text(name)).astimezone(UTC)
        except (ValueError, OverflowError):
            raise invalid("This page was out of date. Load it again.") from None

    def raw(self, name: str) -> str:
        """As typed, for passwords and markup."""
        value = self._data.get(name, "")
        return value if isinstance(value, str) else ""

    def text(self, name: str) -> str:
        return self.raw(name).strip()

    def texts(self, name: str) -> list[str]:
        return [each for each in self._data.getlist(name) if isinstance(each, str) and each]

    def ticked(self, name: str) -> bool:
        return bool(self.texts(name))

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.raw(name).splitlines() if line.strip()]

    def number(self, name: str) -> int | None:
        digits = self.text(name).replace(",", "").replace(" ", "")
        if digits and not (digits.isdecimal() and len(digits) < 19):
            raise invalid(f"{_label(name)}: give a whole number, such as 500.", field=name)
        return int(digits) if digits else None

    def choice(self, name: str, options: Collection[T]) -> T:
        for option in options:
            if option == self.text(name):
                return option
        raise invalid(f"{_label(name)}: choose one of the options.", field=name)

    def files(self, name: str) -> list[UploadFile]:
        """A file input that was left empty sends one with no name."""
        return [each for each in self._data.getlist(name) if isinstance(each, UploadFile) and each.filename]

    def refusal_for(self, error: ValidationError) -> Refusal:
        """Controls are named after the members of the request that they fill."""
        first: dict[str, Any] = dict(error.errors()[0])
        names = [part for part in first["loc"] if isinstance(part, str)]
        field = next((name for name in reversed(names) if name in self), None)
        problem = _PROBLEMS.get(first["type"]) or first["msg"].removeprefix("Value error, ").rstrip(".")
        limits = first.get("ctx", {})
        if "le" in limits:
            problem = (
                "this number is too large" if limits["le"] > _LARGEST_WORTH_SAYING else f"give at most {limits['le']:,}"
            )
        elif "ge" in limits:
            problem = f"give at least {limits['ge']:,}"
        elif first["type"] == "string_too_long":
            problem = f"write at most {limits['max_length']:,} characters"
        subject = field or (names[-1] if names else "form")
        return invalid(f"{_label(subject)}: {problem[:1].lower()}{problem[1:]}.", field=field)


def _label(name: str) -> str:
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


def count_in(text: str) -> int:
    """A page number or an offset from an address. Anything else is 0."""
    return int(text) if text.isdecimal() and len(text) < 9 else 0
