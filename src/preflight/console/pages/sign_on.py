"""Single sign-on: the way to the provider, and back."""

import hmac
from datetime import timedelta

from fastapi import Response

from preflight.console.cookies import SIGN_ON_SECONDS, SignOn
from preflight.console.routing import page
from preflight.console.visit import Visit
from preflight.platform import clock
from preflight.platform.errors import Refusal
from preflight.tenants.people import single_sign_on
from preflight.tenants.people.provider import Challenge, Provider, refused
from preflight.tenants.people.throttle import is_first_use

_LONGEST_ADDRESS = 600  # A cookie holds it.


def _provider(visit: Visit) -> Provider:
    if not visit.runtime.settings.oidc_issuer:
        raise Refusal(404, "not_found", "Single sign-on is not set up here. Sign in with your password.")
    return Provider(visit.runtime.settings)


def _callback(visit: Visit) -> str:
    return visit.base_url + visit.url("finish_sign_on")


@page("/sso", "anyone")
def start_sign_on(visit: Visit) -> Response:
    provider, invitation = _provider(visit), visit.query.get("invitation", "")[:100] or None
    # Another site must not have a member's account linked to whoever this browser is to the provider.
    is_asked = visit.request.headers.get("sec-fetch-site", "same-origin") == "same-origin" and not invitation
    linking = visit.signed_in.id if visit.signed_in and is_asked else None
    back = visit.back_or(home := visit.url("home"))
    until = clock.now() + timedelta(seconds=SIGN_ON_SECONDS)
    sign_on = SignOn(Challenge(), until, back if len(back) < _LONGEST_ADDRESS else home, linking, invitation)
    visit.cookies.keep_sign_on(sign_on)
    return visit.go(provider.address_for(sign_on.challenge, _callback(visit)))


@page("/sso/callback", "anyone")
def finish_sign_on(visit: Visit) -> Response:
    sign_on, state = visit.cookies.take_sign_on(), visit.query.get("state", "")
    is_ours = sign_on and hmac.compare_digest(state.encode(), sign_on.challenge.state.encode())
    if not (sign_on and is_ours and sign_on.until > clock.now()):
        raise refused("this sign-in began in another browser, or too long ago. Start again.")
    with visit.runtime.write() as db:
        if not is_first_use(db, state):
            raise refused("this sign-in has been used already. Start again.")
    if error := visit.query.get("error"):
        cause = "it was cancelled or denied" if error == "access_denied" else "the sign-in service reported an error"
        raise refused(f"{cause}. Start again, or ask an admin.")
    if sign_on.linking and not visit.signed_in:
        raise refused("your session has ended meanwhile. Sign in again.")
    identity = _provider(visit).identify(visit.query, sign_on.challenge, _callback(visit))
    token = single_sign_on.sign_in(visit.runtime, identity, linking=sign_on.linking, invitation=sign_on.invitation)
    visit.cookies.keep_token(token)
    return visit.go(sign_on.back, "You can now sign in through your organization." if sign_on.linking else None)
