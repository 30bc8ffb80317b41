"""The browser's side of a session: its token, the proof that a form is ours, and the notice after a redirect."""

import hmac
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from fastapi import Request, Response

from preflight.platform import serial
from preflight.platform.errors import Refusal, SetupError
from preflight.platform.vault import Vault
from preflight.tenants.people.credentials import new_token
from preflight.tenants.people.provider import Challenge
from preflight.tenants.people.sessions import SESSION_LIFETIME

T = TypeVar("T")
NOTICE_SECONDS, SIGN_ON_SECONDS = 60, 900
_STALE = "This form is out of date, or came from another site. Allow cookies, load the page again and resend it."


@dataclass(frozen=True, slots=True)
class Undo:
    """The form that takes a change back."""

    url: str
    fields: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Notice:
    message: str
    # A key, secret or link that is shown this once.
    secret: str | None = None
    undo: Undo | None = None


@dataclass(frozen=True, slots=True)
class SignOn:
    """What this browser must bring back from the provider."""

    challenge: Challenge
    until: datetime
    back: str
    # The member whose session asked for it, or the token of the link that did.
    linking: str | None
    invitation: str | None


class Cookies:
    """A stranger gets a token too, which names no session but ties the sign-in form to their browser."""

    def __init__(self, request: Request, vault: Vault, *, secure: bool) -> None:
        self._request, self._vault, self._secure = request, vault, secure
        # The prefix keeps a neighbouring host from setting them.
        self._prefix = "__Host-preflight_" if secure else "preflight_"
        self._changes: dict[str, tuple[str, int]] = {}
        self.token = request.cookies.get(self._prefix + "session", "")
        self.project_id = request.cookies.get(self._prefix + "project")

    def keep_project(self, project_id: str) -> None:
        if project_id != self.project_id:
            self._changes["project"] = project_id, int(SESSION_LIFETIME.total_seconds())

    def keep_token(self, token: str) -> None:
        self.token = token
        self._changes["session"] = token, int(SESSION_LIFETIME.total_seconds())

    def form_token(self) -> str:
        if not self.token:
            self.keep_token(new_token())
        return self._vault.mac(serial.encode(["form", self.token])).hex()

    def require_own_form(self, offered: str) -> None:
        from_elsewhere = self._request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if from_elsewhere or not hmac.compare_digest(offered.encode(), self.form_token().encode()):
            raise Refusal(403, "form_expired", _STALE)

    def leave_notice(self, notice: Notice) -> None:
        self._changes["notice"] = self.sealed(notice), NOTICE_SECONDS

    def take_notice(self) -> Notice | None:
        if not (sealed := self._request.cookies.get(self._prefix + "notice")):
            return None
        self._changes["notice"] = "", 0
        return self.unsealed(sealed, Notice)

    def keep_sign_on(self, sign_on: SignOn) -> None:
        self._changes["sign_on"] = self.sealed(sign_on), SIGN_ON_SECONDS

    def take_sign_on(self) -> SignOn | None:
        self._changes["sign_on"] = "", 0
        return self.unsealed(self._request.cookies.get(self._prefix + "sign_on", ""), SignOn)

    def sealed(self, record: object) -> str:
        """For this browser's session alone."""
        return self._vault.seal(serial.encode((self.form_token(), record))).hex()

    def unsealed(self, sealed: str, shape: type[T]) -> T | None:
        try:
            owner, record = serial.decode(self._vault.unseal(bytes.fromhex(sealed)), tuple[str, shape])  # type: ignore[valid-type]
        except (ValueError, SetupError, serial.DecodeError):
            return None
        return record if owner == self.form_token() else None

    def write_to(self, response: Response) -> None:
        for name, (value, seconds) in self._changes.items():
            response.set_cookie(self._prefix + name, value, seconds, secure=self._secure, httponly=True, samesite="lax")
