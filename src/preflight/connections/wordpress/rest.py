"""Requests to one WordPress, through the egress guard. Each way to fail gets a message that names it."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import httpx

from preflight.connections.contract import ConnectionFailure, changed
from preflight.platform.content import Content, pieces_of
from preflight.platform.egress.client import guarded_client
from preflight.platform.egress.policy import EgressBlocked, EgressPolicy
from preflight.platform.http import total_deadline

PAGE_SIZE = 100
_ATTEMPTS, _LONGEST_WAIT = 4, 60
_SILENCE_SECONDS, _TOTAL_SECONDS = 60, 1200
_MAX_ANSWER_BYTES = 64 << 20
_MAX_PAGES = 5000
_HEADERS = {"Accept": "application/json", "Accept-Encoding": "identity", "Cache-Control": "no-cache"}
NO_PLUGIN = (
    "WordPress cannot replace a file without the Preflight plugin, which is not active there. Install it and publish "
    "again, or upload the copy as a new file and change the links to it."
)
_NO_RIGHT = (
    "This WordPress user may not do that. Connect one who may edit everyone's posts and media, such as an Editor."
)
_NOT_SIGNED_IN = (
    "WordPress did not accept the user name and password. Give an application password from the user's profile, not "
    "the one to log in with. If they are right, the web server may be dropping the Authorization header."
)
_TOO_LARGE = "The file is larger than this WordPress takes. Ask its host to raise post_max_size and the upload limit."
_BY_CODE = {
    "preflight_not_on_disk": (
        "connection_failed",
        "The file is not on WordPress's own disk, so it cannot be replaced.",
    ),
    "preflight_not_writable": ("permission_denied", "WordPress may not write to its uploads folder. Ask its host."),
    "rest_upload_sideload_error": (
        "permission_denied",
        "WordPress refused the upload. It may not allow this kind of file.",
    ),
}
_BY_STATUS = {
    401: ("wrong_password", _NOT_SIGNED_IN),
    403: ("permission_denied", _NO_RIGHT),
    413: ("file_too_large", _TOO_LARGE),
    507: ("destination_full", "WordPress's disk is full. Ask its host to make room, and try again."),
}


@dataclass(frozen=True, slots=True)
class Rest:
    # It ends in a slash.
    home: str
    username: str
    password: str = field(repr=False)
    egress: EgressPolicy

    def get(self, route: str, **query: object) -> Any:
        """None if there is no such thing."""
        return self._ask("GET", route, query)[0]

    def post(self, route: str, content: Content, media_type: str, name: str = "", **query: object) -> Any:
        headers = {"Content-Type": media_type, "Content-Length": str(len(content))}
        headers |= {"Content-Disposition": f'attachment; filename="{name}"'} if name else {}
        return self._ask("POST", route, query, content, headers)[0]

    def delete(self, route: str) -> None:
        # Many hosts let no other method through.
        self._ask("POST", route, {"_method": "DELETE", "force": "true"})

    def every(self, route: str, **query: object) -> Iterator[dict[str, Any]]:
        for page in count(1):
            paging = {"per_page": PAGE_SIZE, "page": page, "orderby": "id", "order": "asc"}
            found, headers = self._ask("GET", route, query | paging)
            if not isinstance(found, list) or page > _MAX_PAGES:
                raise ConnectionFailure("connection_failed", f"WordPress does not list {route}. A plugin may hide it.")
            yield from found
            total = headers.get("x-wp-totalpages", "")
            if page >= int(total) if total.isdecimal() else len(found) < PAGE_SIZE:
                return

    def _ask(
        self,
        method: str,
        route: str,
        query: dict[str, object],
        content: Content | None = None,
        headers: dict[str, str] | None = None,
    ) -> tuple[Any, httpx.Headers]:
        # This form of address works whatever the site's permalinks are.
        parameters = {"rest_route": route} | {name: str(value) for name, value in query.items()}
        for attempt in range(1, _ATTEMPTS + 1):
            response, body = self._send(method, parameters, content, headers or {})
            if response.status_code not in (429, 503) or attempt == _ATTEMPTS:
                break
            asked = response.headers.get("retry-after", "")
            if (wait := int(asked) if asked.isdecimal() else 2**attempt) > _LONGEST_WAIT:
                break
            time.sleep(wait)
        return _answer_in(response, body), response.headers

    def _send(
        self, method: str, parameters: dict[str, str], content: Content | None, headers: dict[str, str]
    ) -> tuple[httpx.Response, bytes]:
        try:
            with (
                guarded_client(self.egress, timeout=_SILENCE_SECONDS) as client,
                total_deadline(_TOTAL_SECONDS) as extensions,
                client.stream(
                    method,
                    self.home,
                    params=parameters,
                    content=None if content is None else pieces_of(content),
                    headers={name.encode(): value.encode() for name, value in (_HEADERS | headers).items()},
                    auth=(self.username, self.password),
                    extensions=extensions,
                ) as response,
            ):
                body = bytearray()
                for piece in response.iter_raw():
                    body += piece
                    if len(body) > _MAX_ANSWER_BYTES:
                        raise ConnectionFailure("connection_failed", "WordPress's answer is larger than 64 MiB.")
                return response, bytes(body)
        except EgressBlocked as refusal:
            raise ConnectionFailure(
                "fetch_target_blocked", f"{refusal} The list is PREFLIGHT_EGRESS_ALLOW."
            ) from refusal
        except httpx.ConnectError as error:
            cause = "Its certificate is not trusted." if "CERTIFICATE" in str(error) else "Check that it is up."
            raise ConnectionFailure("connection_failed", f"The site cannot be reached. {cause}") from error
        except (httpx.HTTPError, TimeoutError) as error:
            message = "The site's answer broke off or came too late. Try again."
            raise ConnectionFailure("connection_failed", message, uncertain=True) from error


def _answer_in(response: httpx.Response, body: bytes) -> Any:
    status = response.status_code
    if response.is_redirect:
        target = response.headers.get("location", "").partition("?")[0][:200]
        raise ConnectionFailure("connection_failed", f"The site redirects to {target}. Give its own address.")
    if status == 429:
        raise ConnectionFailure("rate_limited", "The site limits how often it may be asked. Try again later.")
    try:
        answer = json.loads(body)
    except ValueError:
        raise _not_wordpress(status) from None
    if response.is_success:
        return answer
    code = str(answer.get("code")) if isinstance(answer, dict) else ""
    if code == "preflight_changed":
        raise changed()
    if named := _BY_CODE.get(code) or _BY_STATUS.get(status):
        raise ConnectionFailure(*named)
    if status == 404:
        return None
    raise ConnectionFailure("connection_failed", f"WordPress answered {status} ({code[:60]}).", uncertain=status >= 500)


def _not_wordpress(status: int) -> ConnectionFailure:
    if status == 413:
        return ConnectionFailure(*_BY_STATUS[status])
    if status in (401, 403, 406, 418):
        message = f"A firewall or a security plugin answered {status} with a page of its own, in place of WordPress."
        return ConnectionFailure("blocked_by_firewall", f"{message} Ask the host to let Preflight use the REST API.")
    if status >= 500:
        return ConnectionFailure("connection_failed", f"The site answered {status}. Try again later.", uncertain=True)
    message = (
        "This address answers with a page, and not with WordPress's REST API. Check the address, and any firewall."
    )
    return ConnectionFailure("connection_failed", message)
