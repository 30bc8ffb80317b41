"""One tab with its own cookies, cache and guarded proxy."""

import base64
import contextlib
from collections.abc import Sequence
from typing import Any

from preflight.engines.contract import Box, Viewport
from preflight.engines.web import scripts
from preflight.engines.web.browser import Browser
from preflight.engines.web.devtools import Channel, Json, Overdue, ProtocolError
from preflight.platform.egress.client import USER_AGENT
from preflight.platform.egress.policy import EgressPolicy
from preflight.platform.egress.proxy import GuardProxy
from preflight.platform.failures import ScanFailure

SIZES: dict[Viewport, tuple[int, int]] = {"desktop": (1280, 800), "mobile": (390, 844)}
_PHONE = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{} Mobile Safari/537.36"
_CLOSE_SECONDS = 10


class Tab(Channel):
    def __init__(self, browser: Browser, policy: EgressPolicy, viewport: Viewport) -> None:
        super().__init__(browser.connection, 60)
        self.browser = browser
        self.viewport = viewport
        self.proxy = GuardProxy(policy)
        self.frame_id = ""
        self.pages = 0
        self.alerts = 0
        self.reusable = False
        # The id of a script that is to run only until a page has loaded.
        self.first_page_script: str | None = None
        # The paths of requests that never ended on an earlier page, and are not waited for again.
        self.long_polls: set[str] = set()
        self._context_id: str | None = None
        self.handlers["Page.javascriptDialogOpening"] = self._dismiss_dialog
        self.handlers["ServiceWorker.workerVersionUpdated"] = self._worker_appeared

    def open(self, cookies: Sequence[Json]) -> None:
        self._context_id = context_id = self.call(
            "Target.createBrowserContext", proxyServer=self.proxy.url, proxyBypassList="<-loopback>"
        )["browserContextId"]
        self.call("Browser.setDownloadBehavior", behavior="deny", browserContextId=context_id)
        if cookies:
            self.call("Storage.setCookies", cookies=cookies, browserContextId=context_id)
        self.frame_id = self.call("Target.createTarget", url="about:blank", browserContextId=context_id)["targetId"]
        self.attach(self.frame_id)
        agent = _PHONE.format(self.browser.version) if self.viewport == "mobile" else self.browser.user_agent
        self.notify("Page.enable")
        self.notify("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0, maxPostDataSize=0)
        self.notify("ServiceWorker.enable")
        self.notify("Emulation.setUserAgentOverride", userAgent=f"{agent} {USER_AGENT}")
        self.notify("Emulation.setFocusEmulationEnabled", enabled=True)
        self.notify("Emulation.setTouchEmulationEnabled", enabled=self.viewport == "mobile")
        self.resize()
        self.call("Page.addScriptToEvaluateOnNewDocument", source=scripts.page_hooks())
        self.call("Page.addScriptToEvaluateOnNewDocument", source=scripts.checker(), worldName=scripts.WORLD)

    def ask_the_network(self) -> None:
        """From now on, neither a service worker nor the memory cache answers a request."""
        self.notify("Network.setBypassServiceWorker", bypass=True)

    def resize(self, size: tuple[int, int] | None = None) -> None:
        """To `size`, as a zoomed desktop window would be, or back to the viewport's own."""
        width, height = size or SIZES[self.viewport]
        mobile = self.viewport == "mobile" and size is None
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=mobile)

    def evaluate(self, expression: str) -> Any:
        """In the page's isolated world, without the checker."""
        world = self.call("Page.createIsolatedWorld", frameId=self.frame_id, worldName=scripts.WORLD)
        reply = self.call(
            "Runtime.evaluate", expression=expression, contextId=world["executionContextId"], returnByValue=True
        )
        if problem := reply.get("exceptionDetails"):
            raise ProtocolError(problem.get("exception", {}).get("description", problem["text"]))
        return reply["result"].get("value")

    def move_mouse(self, point: Sequence[float]) -> None:
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=point[0], y=point[1])

    def screenshot(self, box: Box | None = None) -> bytes:
        """A PNG of the viewport, or of a part of it given in page coordinates."""
        options: dict[str, Any] = {}
        if box:
            clip = {"x": box[0], "y": box[1], "width": box[2] - box[0], "height": box[3] - box[1], "scale": 1}
            options = {"clip": clip, "optimizeForSpeed": True}
        return base64.b64decode(self.call("Page.captureScreenshot", format="png", **options)["data"])

    def cookies(self) -> list[Json]:
        """In the form that `open` takes."""
        found = self.call_browser("Storage.getCookies", browserContextId=self._context_id)["cookies"]
        return [{k: v for k, v in cookie.items() if k != "expires" or not cookie["session"]} for cookie in found]

    def close(self) -> None:
        """Ends the page's process, however busy. A browser that cannot do that is killed."""
        self.proxy.seal()
        closing = Channel(self._connection, _CLOSE_SECONDS)
        try:
            if self._context_id:
                with contextlib.suppress(ScanFailure, ProtocolError):
                    closing.call("Target.disposeBrowserContext", browserContextId=self._context_id)
        except Overdue:
            self.browser.close()
        finally:
            self._connection.forget(self)
            self.proxy.close()

    def _worker_appeared(self, event: Json) -> None:
        # This is told before the worker is installed. Until then, pages share their parsed scripts and styles.
        if event["versions"]:
            self.ask_the_network()

    def _dismiss_dialog(self, event: Json) -> None:
        self.alerts += 1
        self.notify("Page.handleJavaScriptDialog", accept=event["type"] == "beforeunload")
