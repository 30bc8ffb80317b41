"""The bodies of requests about scans."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, StringConstraints, model_validator

from preflight.engines.contract import Viewport
from preflight.engines.web.options import Wait, WaitStrategy
from preflight.pipeline.journey_inputs import AppInput, Scripted
from preflight.platform.inputs import (
    AssetKey,
    Distinct,
    Environment,
    Input,
    Note,
    ProfileSelector,
    ProjectId,
    RulePackId,
    ScanId,
    Storable,
    UploadId,
    Whole,
)
from preflight.platform.urls import normalize_url, origin_of
from preflight.policy.inputs import QualityGatePolicy
from preflight.standards.legal_context import LegalContext
from preflight.standards.rules import Depth

MAX_SITE_PAGES = 25_000
MAX_INLINE_CHARACTERS = 1_048_576
_CONNECTION_HEADERS = {
    "host",
    "connection",
    "content-length",
    "transfer-encoding",
    "upgrade",
    "te",
    "trailer",
    "cookie",
}


def _page_url(url: str) -> str:
    return normalize_url(url, keep_route=True)


def _settable(name: str) -> str:
    if name.lower() in _CONNECTION_HEADERS or name.lower().startswith("proxy-"):
        raise ValueError("is set by the browser; give cookies in `cookies`")
    return name


_Url = Annotated[str, StringConstraints(pattern="^https?://", max_length=2048), AfterValidator(_page_url)]
_Origin = Annotated[_Url, AfterValidator(origin_of)]
_Paths = Annotated[list[Annotated[str, Field(min_length=1, max_length=2048), Storable]], Field(max_length=500)]
_Token = Annotated[str, StringConstraints(pattern=r"^[!#$%&'*+.^_`|~0-9A-Za-z-]+$", max_length=200)]
_HeaderValue = Annotated[str, StringConstraints(pattern=r"^[ -~]*$", max_length=8192, strip_whitespace=True)]
_CookieValue = Annotated[str, StringConstraints(pattern=r"^[ -:<-~]*$", max_length=3800, strip_whitespace=True)]
_Globs = Annotated[list[Annotated[str, Field(min_length=1, max_length=500), Storable]], Field(max_length=100)]


class WaitInput(Input):
    strategy: WaitStrategy
    selector: Annotated[str, Field(max_length=500), Storable] | None = None
    timeout_ms: Annotated[int, Field(ge=1000, le=30000), Whole]

    def wait(self) -> Wait:
        return Wait(self.strategy, self.timeout_ms, self.selector)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        self.wait()
        return self


class UploadAsset(Scripted):
    type: Literal["upload"]
    upload_id: UploadId
    viewport: Viewport = Field("desktop", description="For HTML.")
    pages: _Paths = Field(default_factory=list, description="The HTML files of a ZIP to scan. By default, all.")
    app: AppInput | None = None


class HtmlAsset(Input):
    type: Literal["html"]
    upload_id: UploadId | None = None
    viewport: Viewport = "desktop"
    html: Annotated[str, Field(min_length=1, max_length=MAX_INLINE_CHARACTERS)] | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.upload_id is None) == (self.html is None):
            raise ValueError("give either upload_id or html")
        return self


class SignIn(Scripted):
    """The ways to sign in to a site."""

    headers: dict[Annotated[_Token, AfterValidator(_settable)], _HeaderValue] = Field({}, max_length=30, repr=False)
    cookies: dict[_Token, _CookieValue] = Field({}, max_length=100, repr=False)


class _WebAsset(SignIn):
    url: _Url
    viewport: Viewport = "desktop"
    wait: WaitInput | None = None


class UrlAsset(_WebAsset):
    type: Literal["url"]


class SiteAsset(_WebAsset):
    type: Literal["site"]
    max_pages: Annotated[int, Field(ge=1, le=MAX_SITE_PAGES), Whole] = MAX_SITE_PAGES
    include: _Globs = Field(default_factory=list)
    exclude: _Globs = Field(default_factory=list)
    include_documents: StrictBool = False
    follow_links: StrictBool = False
    document_origins: Annotated[list[_Origin], Field(max_length=20)] = Field(
        default_factory=list, description="Further origins whose documents `include_documents` scans."
    )


class ScanOptions(Input):
    include_repair_plan: StrictBool = True
    include_screenshots: StrictBool = False
    include_excerpts: StrictBool = True
    compare_to_baseline: ScanId | None = None
    explore: StrictBool = Field(False, description="Opens menus, dialogs and tabs, and sends forms empty.")
    explore_fetches: _Globs = Field(
        default_factory=list, description="The path patterns of what else exploring, or a signed-in crawl, may GET."
    )
    depth: Depth | None = Field(None, description="By default `full` for one asset and `standard` for a site.")


class CreateScan(Input):
    project_id: ProjectId
    environment: Environment
    asset: Annotated[UploadAsset | UrlAsset | HtmlAsset | SiteAsset, Field(discriminator="type")]
    asset_key: AssetKey | None = None
    profiles: Annotated[Distinct[ProfileSelector], Field(min_length=1, max_length=20)]
    rule_pack_id: RulePackId | None = None
    options: ScanOptions = ScanOptions()
    quality_gate: QualityGatePolicy | None = None
    legal_context: LegalContext | None = None
    metadata: dict[Annotated[str, Field(max_length=500)], Annotated[str, Field(max_length=500)]] = Field(
        default_factory=dict, max_length=20
    )


class CancelScan(Input):
    reason: Annotated[str, Field(max_length=500)] | None = None


class Acknowledge(Input):
    note: Note | None = None
