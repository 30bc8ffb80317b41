"""Lets a page read while it is cut off from the network. We fetch for it, so nothing else can leave."""

import base64
import re
from urllib.parse import urlsplit

import httpx

from preflight.engines.web.devtools import Json
from preflight.engines.web.loading import PageLoad
from preflight.platform.egress.client import guarded_client
from preflight.platform.egress.policy import EgressBlocked
from preflight.platform.http import total_deadline

_SECONDS = 5
_MAX_BYTES = 20 << 20
_STATIC = ("Script", "Stylesheet", "Font")
_READS = (*_STATIC, "Image", "XHR", "Fetch")
# Some servers act on a GET.
_ACTS = re.compile(
    r"(?<![a-z])(delete|destroy|remove|erase|purge|reset|add|create|insert|update|save|set|toggle|send|submit|cancel"
    r"|confirm|approve|reject|accept|archive|(un)?(subscribe|follow|like|publish)|vote|buy|pay|checkout|mark"
    r"|(log|sign)[-_]?(out|off)|track|collect|pixel|beacon)(?![a-z])",
)
_UNSENT = ("cookie", "accept-encoding", "if-none-match", "if-modified-since")


def may_change_something(url: str, resource_type: str) -> bool:
    parts = urlsplit(url)
    is_file = resource_type in _STATIC or re.search(r"\.(png|jpe?g|svg|webp|avif)$", parts.path)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{parts.path} {parts.query}").lower()
    return not (is_file and not parts.query) and resource_type not in _STATIC and bool(_ACTS.search(words))


class ReadOnly:
    """A request that is held back is never answered, so the page sees a slow network and shows no error."""

    def __init__(self, load: PageLoad) -> None:
        self.held_back = 0
        self._load = load
        self._tab = load.tab
        self._client: httpx.Client | None = None
        self._tab.proxy.seal()
        self._tab.call("Fetch.enable", patterns=[{"urlPattern": "*"}])
        load.intercept = self._handle

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _handle(self, event: Json) -> bool:
        request, kind = event["request"], event["resourceType"]
        if kind == "Document" and event["frameId"] == self._tab.frame_id:
            return False  # The load refuses it.
        if request["method"] != "GET" or kind not in _READS or may_change_something(request["url"], kind):
            self.held_back += kind in ("XHR", "Fetch", "Document")
            self._load.traffic.forget(event.get("networkId", ""))
        elif urlsplit(request["url"]).hostname in self._tab.proxy.local_hosts:
            return False
        elif answer := self._fetch(request):
            self._tab.notify("Fetch.fulfillRequest", requestId=event["requestId"], **answer)
        else:
            self._tab.notify("Fetch.failRequest", requestId=event["requestId"], errorReason="Failed")
        return True

    def _fetch(self, request: Json) -> Json | None:
        url = request["url"]
        headers = {name: value for name, value in self._load.headers_for(request).items() if name not in _UNSENT}
        if cookies := self._tab.call("Network.getCookies", urls=[url])["cookies"]:
            headers["cookie"] = "; ".join(f"{each['name']}={each['value']}" for each in cookies)
        self._client = self._client or guarded_client(self._tab.proxy.policy, timeout=_SECONDS)
        headers |= {"connection": "close", "accept-encoding": "identity"}
        try:
            with (
                total_deadline(_SECONDS) as extensions,
                self._client.stream("GET", url, headers=headers, extensions=extensions) as response,
            ):
                body = bytearray()
                for chunk in response.iter_raw():
                    if len(body := body + chunk) > _MAX_BYTES:
                        return None
        except (httpx.HTTPError, httpx.InvalidURL, EgressBlocked, TimeoutError, UnicodeError):
            return None
        finally:
            self._client.cookies.clear()
        return {
            "responseCode": response.status_code,
            "responseHeaders": [{"name": name, "value": value} for name, value in response.headers.multi_items()],
            "body": base64.b64encode(body).decode(),
        }
