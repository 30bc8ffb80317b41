"""The one way to the engines, for a worker and for a local scan."""

import tempfile
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from preflight.engines.contract import EngineRequest, EngineResult, Limitation
from preflight.engines.intake.contract import ZIP, Intake
from preflight.platform.failures import ScanFailure
from preflight.platform.sandbox.runner import Sandbox
from preflight.standards.kinds import DOCUMENT_TYPES
from preflight.standards.rules import AssetType

if TYPE_CHECKING:
    from preflight.engines.web.engine import WebEngine

SINGLE_PAGE = "index.html"


class Engines:
    """Nothing starts until it is needed. `expected` names the kinds of document whose parsers load ahead."""

    def __init__(
        self,
        expected: Iterable[str] = DOCUMENT_TYPES,
        *,
        browser: str | None = None,
        seconds: int = 300,
        memory_mb: int = 3072,
    ) -> None:
        modules = ["preflight.engines.intake.inspection", *(f"preflight.engines.{kind}.engine" for kind in expected)]
        self.sandbox = Sandbox(modules, seconds=seconds, memory_mb=memory_mb)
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

    def scan_source(
        self, intake: Intake, data: bytes, request: EngineRequest, cancel: threading.Event | None = None
    ) -> dict[str, EngineResult]:
        """Anything that passed intake. Results are keyed by path in a bundle, and by "" otherwise."""
        if intake.asset_type != "html":
            return {"": self.scan_document(intake.asset_type, data, request, cancel)}
        from preflight.engines.intake.bundle import extract
        from preflight.platform.egress.policy import EgressPolicy

        with (
            tempfile.TemporaryDirectory(prefix="preflight-") as folder,
            self.web.session(EgressPolicy(public=False)) as session,
        ):
            root = Path(folder)
            if intake.media_type != ZIP:
                (root / SINGLE_PAGE).write_bytes(data)
                return {"": session.scan_file(root, SINGLE_PAGE, request, cancel=cancel)}
            extract(data, root)
            return _scan_bundle(intake.html_files, lambda path: session.scan_file(root, path, request, cancel=cancel))


def _scan_bundle(paths: list[str], scan: Callable[[str], EngineResult]) -> dict[str, EngineResult]:
    """A page that fails makes the bundle incomplete, and leaves the others' findings."""
    results, failures = {}, []
    for path in paths:
        try:
            results[path] = scan(path)
        except ScanFailure as failure:
            failures.append(failure)
            if failure.code in ("cancelled", "engine_unavailable") or len(failures) == len(paths):
                raise
            lost = Limitation("page_failed", f"{path} was not scanned. {failure.message}", incomplete=True)
            results[path] = EngineResult(limitations=[lost])
    return results
