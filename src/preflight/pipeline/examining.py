"""From a source to what the engines found in it: fetch, intake by content, engine, and whether it was all seen."""

import hashlib
import logging
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from preflight.assessment.plan import Plan
from preflight.engines.contract import (
    MAX_VIEWS,
    EngineRequest,
    EngineResult,
    FetchedPage,
    Limitation,
    Resource,
    ViewKind,
    Viewport,
)
from preflight.engines.intake.contract import MAX_BYTES, MAX_DOCUMENT_BYTES, ZIP, Intake, too_large
from preflight.engines.intake.signatures import container_of
from preflight.engines.runner import Engines
from preflight.engines.web.journeys import BrowserState, Script
from preflight.engines.web.options import Login
from preflight.pipeline.converting import as_converted, convert, why_unreadable
from preflight.pipeline.examined import Examined
from preflight.pipeline.pictures.reader import Reader, Readings, ReadingsInMemory
from preflight.pipeline.reuse import KeptDocuments, Reuse, key_of
from preflight.pipeline.sign_in import require_no_redirect_to_sign_in
from preflight.pipeline.sources import DocumentFound, File, Url
from preflight.platform.content import Content, as_bytes
from preflight.platform.egress.policy import EgressPolicy
from preflight.platform.failures import BrokenTransfer, FetchFailure, ScanFailure
from preflight.platform.urls import origin_of
from preflight.standards.kinds import KINDS, OTHER_DOCUMENTS, document_kind_of, kind_named, suffix_of
from preflight.standards.rules import AssetType

if TYPE_CHECKING:
    from preflight.engines.web.session import Session
    from preflight.pipeline.fetching import Fetched, Fetcher, OwnFiles
    from preflight.pipeline.pages import Pages, Visit

log = logging.getLogger(__name__)
_SNIFF_BYTES = 1 << 16
# Intake's words for a document of a kind that no engine reads.
_UNREAD_KINDS = ("unsupported_media_type", "legacy_word_format", "macro_enabled_document")
_LINKS_WITHHELD = Limitation(
    "links_withheld",
    "Some links were not followed, since they hold a value that was typed to sign in. If that is the user name, "
    "set secret = false in its step.",
    True,
)
_ONLY_REDIRECTS = Limitation(
    "redirect_not_followed", "This page only sends its visitors on to another. Scan that address instead.", True
)


@dataclass(frozen=True, slots=True)
class Access:
    """How pages are reached and shown. By default, nothing on the network is."""

    egress: EgressPolicy = field(default_factory=lambda: EgressPolicy(public=False))
    viewport: Viewport = "desktop"
    login: Login | None = None
    script: Script = field(default_factory=Script)
    # The origin of the scanned URL.
    home: str | None = None
    files: "OwnFiles | None" = None

    @property
    def signs_in(self) -> bool:
        return self.login is not None or self.script.signs_in


class Examiner:
    """For one thread at a time. Its pages share cookies and a cache. Nothing starts until it is needed.

    `screen` sees each download before any parser does, and raises to refuse it.
    """

    def __init__(
        self,
        engines: Engines,
        access: Access | None = None,
        *,
        cancel: threading.Event | None = None,
        screen: Callable[[Content], None] = lambda _: None,
        page_pictures: bool = False,
        reuse: Reuse | None = None,
        readings: Readings | None = None,
    ) -> None:
        self._readings = readings or ReadingsInMemory()
        self._reuse = reuse
        self._engines = engines
        self.access = access or Access()
        self.cancel = cancel or threading.Event()
        self._screen = screen
        self._page_pictures = page_pictures
        self._open = ExitStack()

    def close(self) -> None:
        self._open.close()

    def examine(self, source: File | Url, plan: Plan) -> Examined:
        """Raises ScanFailure where there is no result."""
        examined = self._file(source, plan) if isinstance(source, File) else self._url(source, plan)
        for result in examined.results.values():
            _log_tracebacks(result)
        return examined

    def sign_in(self, url: str) -> bool:
        """Ahead of any page, for what is fetched without the browser. False if the login fails."""
        return not self.access.script.signs_in or self._pages.enter(url) is None

    @property
    def state(self) -> BrowserState | None:
        """None until the browser has been used."""
        return self._session.state if "_session" in vars(self) else None

    @cached_property
    def _pages(self) -> "Pages":
        from preflight.pipeline.pages import Pages

        return Pages(self._session, self.access.script, self.cancel, self.access.home, self.access.login)

    @cached_property
    def fetcher(self) -> "Fetcher":
        from preflight.pipeline.fetching import Fetcher

        fetcher = Fetcher(self.access.egress, self.access.login, self.cancel, self._browser_cookies, self.access.files)
        self._open.callback(fetcher.close)
        return fetcher

    @cached_property
    def _session(self) -> "Session":
        sandbox = self._open.enter_context(self._engines.sandbox.for_one_user())
        access, reader = self.access, Reader(sandbox, self._readings, self.cancel)
        return self._open.enter_context(
            self._engines.web.session(
                access.egress, viewport=access.viewport, login=access.login, picture_reader=reader
            )
        )

    def _browser_cookies(self) -> list[dict[str, Any]]:
        state = self.state if self.state and self.state.cookies else self.access.script.state
        return state.cookies if state and self.access.script.signs_in else []

    def _request(self, plan: Plan, asset_type: AssetType) -> EngineRequest:
        if not plan.fits(asset_type):
            profiles, kind = ", ".join(plan.profile_ids), KINDS[asset_type].title
            message = f"{profiles} does not cover this kind of file ({kind}). Add a profile or a version that does."
            raise ScanFailure("unsupported", "profile_not_supported", message)
        return plan.request(asset_type, page_pictures=self._page_pictures)

    def _kept(self, plan: Plan) -> KeptDocuments:
        return KeptDocuments(self._reuse, plan, self._page_pictures)

    def _admit(self, file: File, plan: Plan) -> tuple[Intake, Examined | None]:
        """With its earlier examination, if that can be reused."""
        kept = self._kept(plan).with_digest(file.digest)
        file.intake = (kept and kept.intake) or file.intake or self._engines.inspect(file.data, None)
        return file.intake, kept.examined if kept else None

    def _scan_document(self, file: File, intake: Intake, plan: Plan) -> Examined:
        request = self._request(plan, intake.asset_type)
        data = file.data
        if intake.old:
            copy = convert(self._engines, data, intake.old, self.cancel)
            data = copy.data
            file.intake = intake = copy.intake
        result = self._engines.scan_document(intake.asset_type, data, request, self.cancel)
        examined = Examined(intake.asset_type, {"": result}, file.digest, intake.page_count or 1)
        examined = as_converted(examined, intake.old, file.digest) if intake.old else examined
        self._kept(plan).keep(file.digest, examined, intake)
        return examined

    def _file(self, file: File, plan: Plan) -> Examined:
        intake, earlier = self._admit(file, plan)
        if KINDS[intake.asset_type].is_document:
            return earlier or self._scan_document(file, intake, plan)
        self._request(plan, "html")  # A profile that does not fit is refused before a browser starts.
        digest = file.digest
        if file.root and intake.media_type != ZIP:
            visit = self._local_visit(file.root, file.path, file, plan)
            return self._unless_unchanged(
                visit, plan, "html", lambda visit: Examined("html", {"": self._pages.examine(visit)}, digest)
            )
        with tempfile.TemporaryDirectory(prefix="preflight-") as folder:
            root = Path(folder)
            if intake.media_type == ZIP:
                from preflight.engines.intake.bundle import extract

                extract(as_bytes(file.data), root)
                results = self._bundle(root, list(file.pages or intake.html_files), file, plan)
            else:
                name = "index.xhtml" if file.path.lower().endswith(".xhtml") else "index.html"
                (root / name).write_bytes(file.data)
                results = {"": self._pages.examine(self._local_visit(root, name, file, plan))}
        return Examined("html", results, digest, sum(bool(each.checks) for each in results.values()))

    def _local_visit(self, root: Path, path: str, file: File, plan: Plan) -> "Visit":
        from preflight.engines.web.builds import completed
        from preflight.pipeline.pages import Visit

        app = completed(file.app, root, path)
        url, request = self._session.serve(root, path, app), self._request(plan, "html")
        return Visit(
            url,
            request,
            explore=plan.explore,
            with_journeys=file.with_journeys,
            app=app,
            explore_fetches=plan.explore_fetches,
            view=self._view_kind(file.view, plan),
        )

    def _view_kind(self, wanted: ViewKind | None, plan: Plan, *, asked: bool = False) -> ViewKind | None:
        """A view quotes the page. What a signed-in visitor sees is pictured only where a screenshot was `asked` for."""
        if not (wanted and plan.include_excerpts):
            return None
        return "drawing" if self.access.signs_in and not asked else wanted

    def _unless_unchanged(
        self, visit: "Visit", plan: Plan, kind: AssetType, examine: Callable[["Visit"], Examined], *more: object
    ) -> Examined:
        """What acting on a page loads is not noted, so such a page is always looked at anew."""
        access = self.access
        if not self._reuse or visit.explore or visit.screenshot or (visit.with_journeys and access.script.journeys):
            return examine(visit)
        from preflight.pipeline.rechecking import recheck

        how = visit.url, visit.asked, visit.wait, visit.app, access.viewport, access.login, access.script.secrets
        # What a browser has stored can change a page that loads the same files.
        who = access.script.login or access.script.state
        # A crawl's first pages differ from run to run, which is no reason to look at one anew.
        view = visit.view if visit.view == "screenshot" or not any(more) else None
        key = key_of(plan, [kind], *how, *more, who, view, self._engines.web.browser_version)
        reuse = self._reuse

        def is_current(resources: Sequence[Resource]) -> bool:
            if not self.sign_in(visit.url):
                return False
            return reuse.are_unchanged(
                resources, partial(recheck, self.fetcher, self._session.site if visit.app else None)
            )

        return reuse.unless_unchanged(key, is_current, lambda: examine(replace(visit, note_resources=True)))

    def _bundle(self, root: Path, paths: list[str], file: File, plan: Plan) -> dict[str, EngineResult]:
        """A page that fails makes the bundle incomplete, and leaves the others' findings."""
        results, failures, first = {}, 0, "index.html" if "index.html" in paths else paths[0]
        viewed = sorted(paths, key=lambda path: path != first)[:MAX_VIEWS]
        for path in paths:
            try:
                view = file.view if path in viewed else None
                own = replace(file, with_journeys=file.with_journeys and path == first, view=view)
                results[path] = self._pages.examine(self._local_visit(root, path, own, plan))
            except ScanFailure as failure:
                failures += 1
                if failure.code in ("cancelled", "engine_unavailable") or failures == len(paths):
                    raise
                lost = Limitation("page_failed", f"{path} was not scanned. {failure.message}", incomplete=True)
                results[path] = EngineResult(limitations=[lost])
        if documents := _documents_in(root):
            message = "The ZIP holds documents that were not scanned. Take them out, and scan each by itself."
            unread = Limitation("documents_not_scanned", message, incomplete=True, names=documents)
            results[first] = replace(results[first], limitations=[*results[first].limitations, unread])
        return results

    def _url(self, source: Url, plan: Plan) -> Examined:
        """Names and media types only say what to try first. The bytes decide."""
        # Under profiles for documents alone, a browser is of no use.
        if source.named_as_document or not (source.crawled or plan.fits("url")):
            known, examined = self._kept(plan).last_at(source.url, source.documents)
            fetched = self._download(source.url, MAX_DOCUMENT_BYTES, known)
            if examined and fetched.unchanged:
                return replace(examined, final_url=fetched.url)
            is_own = self.access.files and self.access.files.holds(source.url)
            if is_own or container_of(fetched.body) != "html":
                return self._document(source, fetched, plan)
        try:
            return self._page(source, plan)
        except FetchFailure as failure:
            if failure.code != "not_html" or not (source.crawled or source.documents):
                raise
            if (kind := document_kind_of(failure.media_type)) and not source.documents:
                raise DocumentFound(kind.type, failure.message) from failure
            fetched = self._download(source.url, _SNIFF_BYTES)
            if container_of(fetched.body) not in ("pdf", "zip", "ole", "rtf"):
                raise
        fetched = fetched if fetched.whole else self._download(source.url, MAX_DOCUMENT_BYTES)
        if _is_archive(fetched.body):
            raise _only_an_archive()
        return self._document(source, fetched, plan)

    def _page(self, source: Url, plan: Plan) -> Examined:
        from preflight.pipeline.pages import Visit

        loading = source.reached_from, source.wait, source.screenshot
        visit = Visit(
            source.url,
            self._request(plan, "url"),
            *loading,
            plan.explore,
            source.with_journeys,
            explore_fetches=plan.explore_fetches,
            view=self._view_kind(source.view, plan, asked=source.screenshot),
        )
        return self._unless_unchanged(visit, plan, "url", partial(self._visit, source=source), source.crawled)

    def _visit(self, visit: "Visit", source: Url) -> Examined:
        from preflight.engines.web.checks.embeds import EMBEDDED_DOCUMENT

        result = self._pages.examine(visit)
        if (page := result.fetched) is None:
            return Examined("url", {"": result})
        if page.unconfirmed_size is not None:
            self._require_whole(page, page.unconfirmed_size)
        if source.crawled:
            # The crawl lists or scans them itself.
            result.limitations = [each for each in result.limitations if each.code != "embedded_documents"]
            result.observations = [each for each in result.observations if each.message != EMBEDDED_DOCUMENT]
            result.limitations += [_LINKS_WITHHELD] * bool(page.links_withheld)
        elif page.only_redirects:
            result.limitations.append(_ONLY_REDIRECTS)
        return Examined("url", {"": result}, page.sha256, final_url=page.final_url)

    def _require_whole(self, page: FetchedPage, size: int) -> None:
        """The browser hands over a body that broke off as if it had ended. Our own client can tell."""
        try:
            body = self.fetcher.get(page.final_url, MAX_BYTES).body
        except FetchFailure as failure:
            if isinstance(failure, BrokenTransfer):
                raise
            return  # Some servers answer browsers alone.
        if len(body) > size and hashlib.sha256(body[:size]).hexdigest() == page.sha256:
            raise BrokenTransfer(page.final_url)

    def _download(self, url: str, limit: int, known: Resource | None = None) -> "Fetched":
        try:
            return self._download_once(url, limit, known)
        except FetchFailure as failure:
            has_ended = failure.code == "login_required" or failure.http_status == 401
            if (
                not (has_ended and self.access.script.login)
                or not self._is_home(url)
                or self._pages.enter(url, again=True)
            ):
                raise
        return self._download_once(url, limit, known)

    def _is_home(self, url: str) -> bool:
        """The login is for the scanned site, never for the host of one of its documents."""
        return origin_of(url) == self.access.home

    def _download_once(self, url: str, limit: int, known: Resource | None) -> "Fetched":
        fetched = self.fetcher.get(url, limit, unless_still=known)
        if container_of(fetched.body) == "html":
            require_no_redirect_to_sign_in(url, fetched.url)
        return fetched

    def _document(self, source: Url, fetched: "Fetched", plan: Plan) -> Examined:
        container, file = container_of(fetched.body), File(fetched.body)
        try:
            if not fetched.whole:
                raise too_large()
            self._screen(fetched.body)
            intake, earlier = self._admit(file, plan)
        except ScanFailure as failure:
            unread = failure.code in _UNREAD_KINDS and container in ("zip", "ole")
            if (unread and source.crawled) or (failure.status == "rejected" and not source.documents):
                raise DocumentFound("pdf" if container == "pdf" else None, failure.message) from failure
            raise
        kind = KINDS[intake.asset_type]
        if not kind.is_document:
            raise _only_an_archive()
        if kind.type not in source.documents:
            raise DocumentFound(kind.type, f"The URL gives a document ({kind.title}), not a web page.")
        if intake.old and not earlier and (lack := self._engines.libreoffice.lack(kind.type)):
            raise DocumentFound(None, why_unreadable(intake.old.suffix, lack))
        examined = earlier or self._scan_document(file, intake, plan)
        if fetched.etag:
            self._kept(plan).note_download(Resource(source.url, file.digest, fetched.url, fetched.etag))
        return replace(examined, final_url=fetched.url)


def _only_an_archive() -> FetchFailure:
    return FetchFailure("not_html", "The URL gives a ZIP archive, not a web page or a document.")


def _is_archive(data: Content) -> bool:
    """A ZIP that is no Office, OpenDocument or EPUB package."""
    return container_of(data) == "zip" and b"[Content_Types].xml" not in data and b"mimetype" not in data[:64]


def _log_tracebacks(result: EngineResult) -> None:
    """And takes the tracebacks out of the result, which is stored."""
    broken: dict[str, list[str]] = {}
    for rule_id, check in result.checks.items():
        if check.traceback:
            broken.setdefault(check.traceback, []).append(rule_id)
            result.checks[rule_id] = replace(check, traceback=None)
    for index, limitation in enumerate(result.limitations):
        if limitation.traceback:
            broken.setdefault(limitation.traceback, []).append(limitation.code)
            result.limitations[index] = replace(limitation, traceback=None)
    for traceback, names in broken.items():
        log.error("A check broke (%s). Please report this:\n%s", ", ".join(names), traceback)


def _documents_in(root: Path) -> tuple[str, ...]:
    paths = sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())
    return tuple(
        path
        for path in paths
        if suffix_of(path) in OTHER_DOCUMENTS or ((kind := kind_named(path)) and kind.is_document)
    )
