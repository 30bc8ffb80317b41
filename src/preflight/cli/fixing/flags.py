"""What one run of `preflight fix` is to do."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal

from preflight.cli.scanning import options as scanning
from preflight.fixes.fixing import PDFUA
from preflight.repair.contract import FixOptions


@dataclass(frozen=True, slots=True)
class Flags:
    targets: list[str]
    output_dir: Path
    profile: list[str] | None
    questions: Path | None
    answers: list[Path] | None
    retag: bool
    embed_fonts: bool
    fix_contrast: bool
    break_signatures: bool
    declare_pdfua: bool
    html: bool
    reading_view: bool
    include: list[str] | None
    exclude: list[str] | None
    config: Path | None
    jobs: int | None
    server: str | None
    format: Literal["text", "json"]
    verbose: bool

    @property
    def pictures(self) -> bool:
        return self.questions is not None and self.questions.suffix.lower() == ".xlsx"

    def fix_options(self) -> FixOptions:
        return FixOptions(**{option.name: getattr(self, option.name) for option in fields(FixOptions)})

    def scan_options(self) -> scanning.Options:
        """The scans before and after are those of `preflight scan` with the flags that the two commands share."""
        shared: dict[str, Any] = {flag.name: getattr(self, flag.name, None) for flag in fields(scanning.Flags)}
        options = scanning.resolve(scanning.Flags(**shared))
        profiles = options.policy.profiles
        if self.declare_pdfua and not any(each.startswith(f"{PDFUA}@") for each in profiles):
            return replace(options, policy=replace(options.policy, profiles=(*profiles, f"{PDFUA}@latest")))
        return options
