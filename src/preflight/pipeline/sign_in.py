"""Tells when a sign-in page came in place of what was asked for."""

import re
from urllib.parse import unquote, urlsplit

from preflight.engines.contract import FetchedPage, Limitation
from preflight.platform.failures import FetchFailure

SIGN_IN_FORM = Limitation(
    "sign_in_form",
    "This page is a sign-in form. What lies behind it was not scanned. To scan it, add the steps to sign in.",
)
# A whole step of the path or label of the host, so that /etudes-de-cas and /auth-guide are ordinary pages.
_SIGN_IN = re.compile(
    r"(\w+[-_])?(log[-_]?(in|on)|sign[-_]?(in|on))|sso|saml2?|oauth2?|auth|authorize|authenticate|cas|idp|adfs"
    r"|anmelden|connexion",
    re.IGNORECASE,
)
_SIGN_OUT = re.compile(
    r"(?:^|[/=?&._-])((log|sign)[-_]?(out|off)|abmelden|deconnexion|end_?session)(?:$|[/?&=.;])", re.IGNORECASE
)


def signs_out(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_SIGN_OUT.search(unquote(f"{parts.path}?{parts.query}&{parts.fragment}")))


def names_sign_in(url: str) -> bool:
    parts = urlsplit(url)
    steps = re.split(r"[/.;?!]", f"{parts.path}/{parts.fragment.partition('?')[0]}")
    return any(map(_SIGN_IN.fullmatch, [*steps, *(parts.hostname or "").split(".")[:-2]]))


def require_no_redirect_to_sign_in(asked: str, reached: str, *, shows_form: bool = False) -> None:
    if _place(asked) != _place(reached) and (shows_form or names_sign_in(reached)) and not names_sign_in(asked):
        raise _login_required("It leads to a sign-in page, so the page itself was not scanned.", reached)


def check_sign_in(asked: str, page: FetchedPage, *, has_login: bool) -> list[Limitation]:
    """Raises where the page is behind a login. A sign-in page that was asked for is a page like any other."""
    for reached in filter(None, (page.shown_url, page.final_url, page.refresh_url)):
        require_no_redirect_to_sign_in(asked, reached, shows_form=page.is_sign_in_form and reached != page.refresh_url)
    if not page.is_sign_in_form or names_sign_in(asked):
        return []
    if has_login:
        cause = "It still shows a sign-in form, so the sign-in details are wrong or the session has ended."
        raise _login_required(cause, page.final_url)
    return [SIGN_IN_FORM]


def _place(url: str) -> tuple[str, str, str]:
    parts = urlsplit(url)
    route = parts.fragment.partition("?")[0].strip("/!") if parts.fragment.startswith(("/", "!")) else ""
    return (parts.hostname or "").removeprefix("www."), parts.path.removesuffix("index.html").rstrip("/"), route


def _login_required(cause: str, reached: str) -> FetchFailure:
    advice = "Give the scan the steps to sign in, or the cookies of a signed-in session."
    return FetchFailure("login_required", f"{cause} {advice}", final_url=reached)
