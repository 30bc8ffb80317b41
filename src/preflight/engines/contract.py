"""What every engine is asked, and what it answers."""

from dataclasses import dataclass, field
from typing import Literal

from preflight.platform.failures import frames_of
from preflight.standards.rules import Depth, ParameterValue, References, Repair, Rule, Severity

Outcome = Literal["failed", "needs_review"]
Box = tuple[float, float, float, float]
Viewport = Literal["desktop", "mobile"]
# Where an element of a WordPress page was written. "inserted" is by a shortcode, a reusable block or a plugin.
Origin = Literal["content", "media_library", "inserted", "frame", "page_builder", "theme"]
EmbedKind = Literal["video", "audio", "player", "frame"]
# The worst comes first.
EmbedState = Literal["not_seen", "no_captions", "captions_in_doubt", "linked", "played", "captioned", "seen"]
# On what a view of a page is to be marked.
ViewKind = Literal["drawing", "screenshot"]
# Of a site, a bundle or a local run.
MAX_VIEWS = 25
_NAMES_IN_TEXT = 100
MAX_OTHER_PLACES = 1000


@dataclass(frozen=True, slots=True)
class EngineRequest:
    """The rules to run, and no others."""

    rule_ids: frozenset[str]
    parameters: dict[str, dict[str, ParameterValue]] = field(default_factory=dict)
    depth: Depth = "full"
    # Pictures of PDF pages that have findings. Local scans only: stored reports hold no image of the source.
    page_pictures: bool = False

    def parameters_of(self, rule: Rule) -> dict[str, ParameterValue]:
        return {p.name: p.default for p in rule.parameters} | self.parameters.get(rule.id, {})


@dataclass(frozen=True, slots=True)
class Location:
    """Where an author finds the fault. Only `excerpt`, `snippet`, `heading`, `name`, `sheet`, `near`, `state` and
    `selector` may hold the source's own text, so that a scan without excerpts can leave it out."""

    selector: str | None = None
    frame: str | None = None
    snippet: str | None = None
    file: str | None = None
    line: int | None = None
    page_number: int | None = None
    structure_path: str | None = None
    # Left, top, right, bottom from the top left of the page as displayed: points in a PDF, CSS pixels on the web.
    bbox: Box | None = None
    part: str | None = None
    heading: str | None = None
    paragraph: int | None = None
    name: str | None = None
    excerpt: str | None = None
    slide: int | None = None
    sheet: str | None = None
    # Such as "B2:D9, F4".
    cells: str | None = None
    table: int | None = None
    row: int | None = None
    column: int | None = None
    # The label or the nearest words, for a place with no text of its own.
    near: str | None = None
    # How to reach it, where opening the page is not enough.
    state: str | None = None


@dataclass(frozen=True, slots=True)
class Observation:
    """One fault on one element. Engines list them in document order."""

    rule_id: str
    outcome: Outcome
    # What is wrong here, with the measured values. It never quotes the source; `location` does.
    message: str
    # What the element is, never where it stands. It is hashed into the fingerprint, so it must survive edits
    # elsewhere, generated ids and class names, another host, and saving again. Twins may share one.
    identity: str
    location: Location = Location()
    # Names what one edit would fix, so that a site's pages share an issue group. Defaults to `identity`.
    component: str | None = None
    # How many like places this observation stands for.
    occurrences: int = 1
    # Set these only to differ from the rule: a lesser case, or the subset of its references that applies here.
    severity: Severity | None = None
    references: References | None = None
    # Where a fix finds the object in these very bytes, in the engine's own notation.
    address: str | None = None
    # What stands around an element that has no name of its own, so that its twins can be told apart.
    # One clue a line: a text, or "own", "container" or "heading", a tab, and the class, id or text of that.
    surroundings: str | None = None
    # The identity without the dates, counts and versions in its text, where that differs.
    steady_identity: str | None = None
    # Other identities, by which it is still known when mending another fault has changed its own, as renaming its
    # sheet does. One that two observations of a rule share is not used.
    anchors: tuple[str, ...] = ()
    # What those two may have been before such a change, for baselines and suppressions that hold no anchors.
    former_identities: tuple[str, ...] = ()
    former_surroundings: tuple[str, ...] = ()
    # The identity of the one observation that stood for it and its like, before its PDF had tags.
    merged_identity: str | None = None
    # It would be a failure, but a style sheet that could change it was not loaded.
    lowered: bool = False
    # It lies in a part of the page that a site's pages share, such as the footer, or comes from a shared style.
    in_shared_part: bool = False
    in_shared_style: bool = False
    # It lies in such a part, but is a fault only because of what this page says.
    of_own_page: bool = False
    # What the scan had to do to see it: one of the result's `ways`.
    way: str | None = None
    # Where the rule's own advice does not fit.
    repair: Repair | None = None
    # The places that it stands for besides `location`, up to `MAX_OTHER_PLACES`.
    other_places: tuple[Location, ...] = ()


@dataclass(frozen=True, slots=True)
class Check:
    """How one requested rule fared. A requested rule with no check counts as an error.

    ran: it examined all that it applies to, or the sample that `note` describes.
    inapplicable: the asset holds nothing that it applies to.
    skipped: left out by design (the chosen depth, an untagged PDF); `note` says why.
    error: it threw or ran out of time, which makes the scan incomplete.
    """

    status: Literal["ran", "inapplicable", "skipped", "error"]
    note: str | None = None
    # The frames of the exception behind an error. A sandboxed engine has no log, so its caller writes them.
    traceback: str | None = None

    @classmethod
    def crashed(cls, error: BaseException) -> "Check":
        return cls("error", f"The rule stopped with {type(error).__name__}.", frames_of(error))


@dataclass(frozen=True, slots=True)
class Limitation:
    """Something that the scan could not see. `incomplete` makes the result `incomplete`."""

    code: str
    message: str
    incomplete: bool = False
    # The files or URLs that it is about, where they are too many for the message.
    names: tuple[str, ...] = ()
    # As in `Check`, where a bug of ours is the cause.
    traceback: str | None = None

    @property
    def text(self) -> str:
        """The message with its names, as far as a line or a spreadsheet's cell can hold them."""
        if not self.names:
            return self.message
        rest = len(self.names) - _NAMES_IN_TEXT
        more = f", and {rest:,} more, which the JSON report lists" if rest > 0 else ""
        return f"{self.message} They are: {', '.join(self.names[:_NAMES_IN_TEXT])}{more}."


@dataclass(frozen=True, slots=True)
class PageLayout:
    """The outline of a web page, or of a PDF page that has findings, for reports to draw. It holds no text."""

    page_number: int
    width: float
    height: float
    text: list[Box] = field(default_factory=list)
    images: list[Box] = field(default_factory=list)
    picture_jpeg_base64: str | None = None


@dataclass(frozen=True, slots=True)
class Resource:
    """What one URL gave."""

    url: str
    # Of its bytes, or words for why there were none.
    digest: str
    final_url: str | None = None
    # Only where it can stand for all that matters: an answer of "not modified" hides a change of headers.
    etag: str | None = None
    # Of the headers that tell a browser how to treat the bytes.
    treatment: str | None = None


@dataclass(frozen=True, slots=True)
class MenuItem:
    # Digests of where it leads and of each word of its name.
    place: str
    words: list[str]
    selector: str
    # None where the page does not mark the start of its content.
    before_content: bool | None
    is_help: bool


@dataclass(frozen=True, slots=True)
class PageOutline:
    """What the pages of a site are compared by. It holds digests in place of the page's words."""

    title: str | None
    heading: str | None
    menus: list[list[MenuItem]]
    # It has a search, or links to a site map, an index or a table of contents.
    has_overview: bool
    linked_pages: int


@dataclass(frozen=True, slots=True)
class ShortPage:
    """All that a page with little content says."""

    title: str
    heading: str
    # Outside its header, menus and footer, a block to a line.
    text: str
    # In the whole page.
    links: int
    # It has fields, a table, a frame, a player or components, whose content is not in `text`.
    has_more: bool = False
    tests_for_robots: bool = False


@dataclass(frozen=True, slots=True)
class Embed:
    """A recording that a page plays or links, or a player or other frame from another site."""

    kind: EmbedKind
    # Without credentials, and with only the parameters that name it. Empty for a stream that a script feeds.
    url: str
    name: str | None
    state: EmbedState
    seconds: int | None = None


@dataclass(frozen=True, slots=True)
class Announced:
    """A landmark, a heading or a Tab stop."""

    role: str
    name: str
    # None where it does not show.
    box: Box | None = None
    # A heading's, or how deep a landmark lies, from 1.
    level: int | None = None
    states: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class PageView:
    """What a screen reader offers of a page. The stops are in the order of the Tab key."""

    title: str
    landmarks: list[Announced]
    headings: list[Announced]
    stops: list[Announced]
    layout: PageLayout
    # How many more of each there are.
    left_out: dict[str, int] = field(default_factory=dict)
    # Its URL in a site, or its path in a bundle.
    page: str = ""


@dataclass(frozen=True, slots=True)
class FetchedPage:
    """What loading a web page showed, besides its faults."""

    final_url: str
    sha256: str
    # Absolute http(s) targets of the rendered links and embedded documents, in frames too, fragments kept.
    links: list[str] = field(default_factory=list)
    screenshot_png_base64: str | None = None
    # The address bar's URL, where a script changed it without loading another page.
    shown_url: str | None = None
    # Where a refresh sends visitors, and whether the page is there for nothing else.
    refresh_url: str | None = None
    only_redirects: bool = False
    canonical_url: str | None = None
    # Of the elements and text as rendered. Copies of one page share it.
    content_digest: str | None = None
    # Of its style sheets, and of the colours and type that it shows.
    style_digest: str | None = None
    is_sign_in_form: bool = False
    # The links among `links` whose words say that they end the session.
    sign_out_links: list[str] = field(default_factory=list)
    # Those that the page marks as commands.
    action_links: list[str] = field(default_factory=list)
    # The size of the body, where neither its headers nor its last tag show that all of it came.
    unconfirmed_size: int | None = None
    # The page and all that it loaded, if that was asked for and can be checked again.
    resources: list[Resource] | None = None
    outline: PageOutline | None = None
    # The number of links that are not among `links`, since they hold a secret.
    links_withheld: int = 0
    # Of the boxes around its content, and the kinds of control in it. Pages of one template share it.
    template: str | None = None
    # The pipeline takes it out once it has read it, so that it is never stored.
    short: ShortPage | None = None


@dataclass(slots=True)
class EngineResult:
    observations: list[Observation] = field(default_factory=list)
    checks: dict[str, Check] = field(default_factory=dict)
    limitations: list[Limitation] = field(default_factory=list)
    engine_versions: dict[str, str] = field(default_factory=dict)
    page_count: int | None = None
    layouts: list[PageLayout] = field(default_factory=list)
    fetched: FetchedPage | None = None
    # What was done besides opening the page: "explore", "routes", or "journey NAME".
    ways: list[str] = field(default_factory=list)
    embeds: list[Embed] = field(default_factory=list)
    view: PageView | None = None
