"""The sandbox and the browser in which the engines run."""

import threading
from typing import TYPE_CHECKING

from preflight.engines.contract import EngineRequest, EngineResult
from preflight.engines.intake.contract import MAX_DOCUMENT_PAGES, Intake, Restored
from preflight.engines.modules import all_modules
from preflight.platform.content import Content
from preflight.platform.libreoffice.converter import LibreOffice
from preflight.platform.sandbox.launching import ForkServer
from preflight.platform.sandbox.runner import Sandbox
from preflight.standards.rules import AssetType

if TYPE_CHECKING:
    from preflight.engines.web.engine import WebEngine


class Engines:
    """Nothing starts until it is needed. Where all documents have `one_user`, a child of the sandbox reads many."""

    def __init__(
        self,
        server: ForkServer | None = None,
        *,
        one_user: bool = False,
        browser: str | None = None,
        seconds: int = 300,
        memory_mb: int = 4096,
    ) -> None:
        server = server or ForkServer(all_modules())
        self.sandbox = Sandbox(server, reuse_children=one_user, seconds=seconds, memory_mb=memory_mb)
        self.libreoffice = LibreOffice(seconds=seconds, memory_mb=memory_mb)
        self._browser = browser
        self._web: WebEngine | None = None
        self._lock = threading.Lock()

    @property
    def web(self) -> "WebEngine":
        with self._lock:
            if self._web is None:
                from preflight.engines.web.engine import WebEngine

                self._web = WebEngine(self._browser)
            return self._web

    def close(self) -> None:
        self.sandbox.close()
        self.libreoffice.close()
        if self._web:
            self._web.close()

    def inspect(self, data: Content, declared_media_type: str | None, max_pages: int = MAX_DOCUMENT_PAGES) -> Intake:
        return self.sandbox.call(
            "preflight.engines.intake.inspection:inspect", data, declared_media_type, max_pages, returns=Intake
        )

    def restore_alt_text(self, source: Content, copy: bytes, suffix: str) -> Restored:
        return self.sandbox.call(
            "preflight.engines.intake.descriptions:restore", source, copy, suffix, returns=Restored
        )

    def scan_document(
        self, asset_type: AssetType, data: Content, request: EngineRequest, cancel: threading.Event | None = None
    ) -> EngineResult:
        function = f"preflight.engines.{asset_type}.engine:scan"
        return self.sandbox.call(function, data, request, returns=EngineResult, cancel=cancel)

    def render_page(self, pdf: Content, page_number: int, width_px: int) -> bytes:
        return self.sandbox.call("preflight.engines.pdf.render:render_page", pdf, page_number, width_px, returns=bytes)
