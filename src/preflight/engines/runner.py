"""The sandbox and the browser in which the engines run."""

import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING

from preflight.engines.contract import EngineRequest, EngineResult
from preflight.engines.intake.contract import Intake
from preflight.platform.sandbox.runner import Sandbox
from preflight.standards.kinds import DOCUMENT_TYPES
from preflight.standards.rules import AssetType

if TYPE_CHECKING:
    from preflight.engines.web.engine import WebEngine


class Engines:
    """Nothing starts until it is needed. `expected` names the kinds of document whose parsers load ahead."""

    def __init__(
        self,
        expected: Iterable[str] = DOCUMENT_TYPES,
        *,
        browser: str | None = None,
        seconds: int = 300,
        memory_mb: int = 3072,
        preload: Iterable[str] = (),
    ) -> None:
        modules = ["preflight.engines.intake.inspection", *(f"preflight.engines.{kind}.engine" for kind in expected)]
        self.sandbox = Sandbox([*modules, *preload], seconds=seconds, memory_mb=memory_mb)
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
        if self._web:
            self._web.close()

    def inspect(self, data: bytes, declared_media_type: str | None) -> Intake:
        return self.sandbox.call(
            "preflight.engines.intake.inspection:inspect", data, declared_media_type, returns=Intake
        )

    def scan_document(
        self, asset_type: AssetType, data: bytes, request: EngineRequest, cancel: threading.Event | None = None
    ) -> EngineResult:
        function = f"preflight.engines.{asset_type}.engine:scan"
        return self.sandbox.call(function, data, request, returns=EngineResult, cancel=cancel)

    def render_page(self, pdf: bytes, page_number: int, width_px: int) -> bytes:
        return self.sandbox.call("preflight.engines.pdf.render:render_page", pdf, page_number, width_px, returns=bytes)
