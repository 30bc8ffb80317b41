"""An OpenID Connect provider whose answers a test can spoil."""

import base64
import hashlib
import json
from functools import cache
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

from preflight.platform import clock
from tests.harness.web import Answer, redirect

CLIENT, SECRET = "preflight", "a secret: with spaces & signs, and long enough for a key"


@cache
def key(kid, copy=0):
    return RSAKey.generate_key(2048, {"kid": kid})


def as_json(body, status=200):
    return Answer(json.dumps(body), status, "application/json")


class Provider:
    """It signs in `person` without asking. It takes a code twice, so that the product must not."""

    def __init__(self, server):
        self.server, self.url, self.key, self.person, self.asked = server, server.url, key("first"), {}, {}
        self.sign = lambda claims: jwt.encode({"alg": "RS256", "kid": self.key.kid}, claims, self.key)
        self.metadata = {"issuer": self.url, "jwks_uri": f"{self.url}/keys"}
        self.metadata |= {f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token")}
        server.routes |= {
            "/.well-known/openid-configuration": lambda _: as_json(self.metadata),
            "/keys": lambda _: as_json(KeySet([self.key]).as_dict(private=False)),
            "/token": self._token,
            "*": self._authorize,
        }

    def _authorize(self, request):
        query = dict(parse_qsl(urlsplit(request.path).query))
        self.asked[code := f"code-{len(self.asked)}"] = query
        return redirect(f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}")

    def _token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        asked, digest = self.asked.get(form["code"], {}), hashlib.sha256(form["code_verifier"].encode()).digest()
        if asked.get("code_challenge") != base64.urlsafe_b64encode(digest).decode().rstrip("="):
            return as_json({"error": "invalid_grant"}, 400)
        now = int(clock.now().timestamp())
        claims = {"iss": self.url, "aud": CLIENT, "nonce": asked["nonce"], "iat": now, "exp": now + 300} | self.person
        token = self.sign({name: value for name, value in claims.items() if value is not None})
        return as_json({"id_token": token, "access_token": "access", "token_type": "Bearer"})
