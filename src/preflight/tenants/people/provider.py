"""Talks to the OpenID Connect provider: the code flow with PKCE, and the checks of its ID token.

Its settings and keys are fetched for each sign-in, so a key that has rotated needs no handling.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlsplit

import httpx
import structlog
from authlib.common.errors import AuthlibBaseError
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry

from preflight.platform import clock
from preflight.platform.errors import Refusal
from preflight.platform.settings import Settings
from preflight.tenants.people.credentials import new_token

log = structlog.get_logger()
# Neither "none", nor one whose key is the client's secret.
ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_SECONDS, _CLOCK_SLACK, _OLDEST_TOKEN = 10, 60, 600
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")


@dataclass(frozen=True, slots=True)
class Challenge:
    """The secrets of one sign-in."""

    state: str = field(default_factory=new_token)
    nonce: str = field(default_factory=new_token)
    verifier: str = field(default_factory=new_token)


@dataclass(frozen=True, slots=True)
class Identity:
    issuer: str
    subject: str
    name: str
    email: str
    # None where the provider does not say.
    is_email_verified: bool | None
    # None where it has left them out, since they are too many.
    groups: frozenset[str] | None


def refused(reason: str) -> Refusal:
    return Refusal(403, "forbidden", f"You are not signed in, since {reason}")


def _unavailable(cause: str) -> Refusal:
    log.warning("provider_unavailable", cause=cause)
    message = f"Your organization's sign-in service {cause}. Try again in a few minutes, and then tell the operator."
    return Refusal(503, "service_unavailable", message)


def _call(method: str, url: str, **options: Any) -> tuple[int, dict[str, Any]]:
    try:
        response = httpx.request(method, url, timeout=_SECONDS, **options)
        body = response.json() if response.status_code < 500 else None
    except (httpx.HTTPError, httpx.InvalidURL):
        raise _unavailable("cannot be reached") from None
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise _unavailable(f"gave an answer that cannot be used (HTTP {response.status_code})")
    return response.status_code, body


class Provider:
    def __init__(self, settings: Settings) -> None:
        assert settings.oidc_issuer and settings.oidc_client_id
        self._settings, self._client_id = settings, settings.oidc_client_id
        address = f"{settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration"
        status, self.metadata = _call("GET", address)
        self.issuer = str(self.metadata.get("issuer", ""))
        if status != 200:
            raise _unavailable(f"has no settings at its address (HTTP {status})")
        if self.issuer.rstrip("/") != settings.oidc_issuer.rstrip("/"):
            raise _unavailable(f"calls itself “{self.issuer[:200]}”, which is not PREFLIGHT_OIDC_ISSUER")
        for name in (*_ENDPOINTS, *self.metadata.keys() & {"userinfo_endpoint"}):
            url = urlsplit(str(self.metadata.get(name, "")))
            if not (url.scheme == "https" or (url.scheme == "http" and url.hostname in _LOOPBACK)):
                raise _unavailable(f"names no HTTPS address as its {name}")

    def address_for(self, challenge: Challenge, callback: str) -> str:
        # Okta sends groups only if they are asked for, and Google refuses the request if they are.
        scopes = ["openid", "email", "profile", *{"groups"}.intersection(self.metadata.get("scopes_supported") or ())]
        pkce = {"code_challenge": create_s256_code_challenge(challenge.verifier), "code_challenge_method": "S256"}
        endpoint = self.metadata["authorization_endpoint"]
        return prepare_grant_uri(
            endpoint, self._client_id, "code", callback, scopes, challenge.state, nonce=challenge.nonce, **pkce
        )

    def keys(self) -> KeySet:
        try:
            return KeySet.import_key_set(_call("GET", self.metadata["jwks_uri"])[1])  # type: ignore[arg-type]
        except (JoseError, ValueError, KeyError, TypeError):
            raise _unavailable("publishes no keys that can be used") from None

    def exchange(self, code: str, verifier: str, callback: str) -> dict[str, Any]:
        """The tokens, or else the provider's `error`."""
        form = {"grant_type": "authorization_code", "code": code, "redirect_uri": callback, "code_verifier": verifier}
        secret, auth = self._settings.oidc_client_secret, None
        methods = self.metadata.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        if secret and "client_secret_basic" in methods:
            auth = quote(self._client_id, safe=""), quote(secret.get_secret_value(), safe="")
        else:
            form |= {"client_id": self._client_id} | ({"client_secret": secret.get_secret_value()} if secret else {})
        return _call("POST", self.metadata["token_endpoint"], data=form, auth=auth)[1]

    def identify(self, answer: Mapping[str, str], challenge: Challenge, callback: str) -> Identity:
        """`answer` is the query with which the provider sent the person back."""
        if answer.get("iss", self.issuer) != self.issuer:
            raise refused("the answer came from another sign-in service. Start again.")
        tokens = self.exchange(answer.get("code", ""), challenge.verifier, callback)
        if not isinstance(tokens.get("id_token"), str):
            log.warning("code_refused", error=str(tokens.get("error"))[:60])
            is_ours = tokens.get("error") in ("invalid_client", "unauthorized_client")
            remedy = "Ask the operator to run `preflight doctor`." if is_ours else "Start again."
            raise refused(f"the sign-in service did not accept this sign-in. {remedy}")
        claims = self._claims(tokens, challenge.nonce)
        return _identity(self.issuer, self._user_info(tokens, claims) | claims, self._settings.oidc_groups_claim)

    def _claims(self, tokens: dict[str, Any], nonce: str) -> dict[str, Any]:
        now, keys = int(clock.now().timestamp()), self.keys()
        options: Any = {"iss": {"essential": True, "values": [self.issuer]}, "sub": {"essential": True}}
        options["aud"] = {"essential": True, "values": [self._client_id]}
        known = {"nonce": nonce, "client_id": self._client_id, "access_token": tokens.get("access_token")}
        try:
            registry = JWSRegistry(algorithms=ALGORITHMS, strict_check_header=False)
            token = jwt.decode(tokens["id_token"], keys, registry=registry)
            CodeIDToken(token.claims, token.header, options, known).validate(now, _CLOCK_SLACK)
            if token.claims["iat"] < now - _OLDEST_TOKEN or not isinstance(token.claims["sub"], str):
                raise ValueError("iat or sub")
        except (JoseError, AuthlibBaseError, ValueError, TypeError) as error:
            log.warning("id_token_refused", cause=f"{type(error).__name__}: {str(error)[:100]}")
            raise refused("the sign-in service's answer failed a check. The operator's log says which.") from None
        return dict(token.claims)

    def _user_info(self, tokens: dict[str, Any], claims: dict[str, Any]) -> dict[str, Any]:
        """Some providers put only the subject in the token."""
        wanted = {"email", "email_verified", *[self._settings.oidc_groups_claim] * bool(self._settings.oidc_roles)}
        if wanted <= claims.keys() or not (url := self.metadata.get("userinfo_endpoint")):
            return {}
        status, info = _call("GET", url, headers={"Authorization": f"Bearer {tokens.get('access_token')}"})
        if status != 200 or info.get("sub") != claims["sub"]:
            raise refused("the sign-in service would not say who you are. Start again.")
        # That one address is verified says nothing of another.
        is_other = "email" in claims and claims["email"] != info.get("email")
        return {name: value for name, value in info.items() if not (is_other and name == "email_verified")}


def _identity(issuer: str, claims: dict[str, Any], groups_claim: str) -> Identity:
    def text(name: str) -> str:
        return " ".join(value.replace("\0", " ").split()) if isinstance(value := claims.get(name), str) else ""

    listed = claims.get(groups_claim, [])
    groups = frozenset(map(str, listed if isinstance(listed, list) else [listed]))
    # These are how Microsoft Entra says that it has left the groups out, and that an address is the tenant's own.
    is_cut = groups_claim not in claims and (
        groups_claim in (claims.get("_claim_names") or ()) or "hasgroups" in claims
    )
    verified = claims.get("email_verified", claims.get("xms_edov"))
    is_verified = None if verified is None else str(verified).lower() in ("true", "1")
    return Identity(issuer, claims["sub"], text("name")[:200], text("email"), is_verified, None if is_cut else groups)
