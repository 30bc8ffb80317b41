"""The kinds of file that can be fixed. A fixer's code loads only when it is needed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from preflight.repair.contract import Remedy


@dataclass(frozen=True, slots=True)
class Fixer:
    """Functions are named as `module:name`."""

    # In the sandbox: (data: bytes, request: FixRequest) -> FixResult. It refuses a file by raising ScanFailure.
    fix: str
    # In the sandbox: (source: bytes, comparison: Comparison) -> list[Harm].
    compare: str
    # A module that imports no parser, and whose REMEDIES maps each rule's id to its Remedy.
    remedies: str = ""
    # Outside the sandbox: (sandbox, data, request, reported, memory, cancel) -> str | None, for `FixRequest.prepared`.
    prepare: str | None = None
    # `reported` says whether this rule has findings. Under profiles that lack the rule, it is always true.
    prepare_for: str | None = None
    # In the sandbox: (data: bytes, name: str) -> bytes, one HTML page.
    reading_view: str | None = None
    # In the sandbox: (data: bytes, name: str, address: str | None) -> bytes, one HTML page.
    web_version: str | None = None
    # The rules that may count more failures after a fix that caused none.
    revealed: tuple[str, ...] = ()
    # Modules that are imported only when needed, but that most files need.
    late_imports: tuple[str, ...] = ()

    @property
    def modules(self) -> list[str]:
        """Those that the sandbox should load ahead."""
        return [function.partition(":")[0] for function in (self.fix, self.compare, *self.late_imports)]


FIXERS: dict[str, Fixer] = {
    "pdf": Fixer(
        "preflight.repair.pdf.fixer:fix",
        "preflight.repair.pdf.harm_check:compare",
        "preflight.repair.pdf.remedies",
        prepare="preflight.repair.pdf.ocr.recognition:prepare",
        prepare_for="pdf.scanned-page",
        reading_view="preflight.repair.pdf.reading_view.page:reading_view",
        web_version="preflight.repair.pdf.web_version.page:web_version",
        # Tags divide pale text into findings in another way, and only a file with XMP can lack an identifier.
        # A doubt fails once a person has answered no.
        revealed=(
            "pdf.contrast",
            "pdf.contrast-enhanced",
            "pdf.ua1-identifier",
            "pdf.ua2-identifier",
            "pdf.doubtful-reading",
        ),
        late_imports=(
            "preflight.engines.pdf.layout.writing",
            "preflight.repair.pdf.ocr.pages",
            "encodings.utf_16_be",
            "encodings.utf_16_le",
            "PIL.JpegImagePlugin",
        ),
    ),
    **{
        kind: Fixer(
            f"preflight.repair.office.{kind}.fixer:fix",
            f"preflight.repair.office.{kind}.harm_check:compare",
            f"preflight.repair.office.{kind}.remedies",
        )
        for kind in ("docx", "pptx", "xlsx")
    },
}

# Its source is a `Post`, which only a connection gives.
POST_FIXER = Fixer("preflight.repair.wordpress.fixer:fix", "preflight.repair.wordpress.harm_check:compare")


def remedy_of(rule_id: str) -> Remedy | None:
    """None for the rules of a kind that cannot be fixed, such as web pages."""
    kind = rule_id.partition(".")[0]
    return _remedies(kind).get(rule_id) if kind in FIXERS else None


@cache
def _remedies(kind: str) -> Mapping[str, Remedy]:
    remedies: Mapping[str, Remedy] = import_module(FIXERS[kind].remedies).REMEDIES
    return remedies


def web_name(file_name: str) -> str:
    """That of a PDF's web version."""
    return f"{file_name[:-4] if file_name.lower().endswith('.pdf') else file_name}.html"
