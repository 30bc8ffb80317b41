"""Which files are fixed, and where their copies go."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from preflight.cli.fixing.downloads import path_of
from preflight.cli.fixing.flags import Flags
from preflight.cli.fixing.sheets import original_name
from preflight.cli.fixing.written import Written, digest_of
from preflight.cli.scanning.options import Options
from preflight.cli.scanning.targets import Target, expand_targets
from preflight.cli.terminal import UsageError, as_written, note
from preflight.fixes.report import FixReport
from preflight.repair.fixers import FIXERS, web_name
from preflight.standards.kinds import document_titles, has_old_suffix, kind_named, name_as


@dataclass(frozen=True, slots=True)
class Task:
    target: Target
    output: Path

    def for_outcome(self, outcome: FixReport) -> "Task":
        """Only the content tells what kind of file a URL gives, or a file with a wrong name is converted to."""
        kind = outcome.asset_type
        if not (kind and (outcome.is_converted or self.target.url or has_old_suffix(self.target.path))):
            return self
        return replace(self, output=self.output.with_name(name_as(self.output.name, kind)))

    @property
    def reading_view(self) -> Path:
        return self.output.with_suffix(".reading.html")

    @property
    def web_version(self) -> Path:
        return self.output.parent / web_name(self.output.name)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _wanted(target: Target, sheets: set[Path]) -> bool:
    """In a folder, web pages and the workbooks of questions are passed over."""
    if not target.in_folder or target.problem:
        return not target.listed_only
    kind, source = kind_named(target.path), _real(target.root / target.path)
    return kind is not None and kind.type in FIXERS and original_name(source) not in sheets


def _outside_output(targets: list[Target], output_dir: Path, written: Written) -> list[Target]:
    """An output folder within a target is for copies. What else it holds is not fixed, and must not seem so."""
    outside, skipped = [], []
    for each in targets:
        path = _real(each.root / each.path)
        within = each.in_folder and path.is_relative_to(output_dir) and not _real(each.root).is_relative_to(output_dir)
        if each.problem or not within:
            outside.append(each)
        elif not written.knows(path, digest_of(path)):
            skipped.append(as_written(each.typed))
    for name in skipped:
        note(f"Skipped {name}: it is in the output folder. To fix it, choose another --output-dir.")
    return outside


def tasks_of(flags: Flags, options: Options, written: Written) -> list[Task]:
    sheets = {original_name(_real(each)) for each in (flags.questions, *(flags.answers or ())) if each}
    found = expand_targets(options)
    targets = _outside_output([each for each in found if _wanted(each, sheets)], _real(flags.output_dir), written)
    for each in found:
        if each.listed_only and each.problem and (has_old_suffix(each.path) or not kind_named(each.path)):
            note(f"Skipped {as_written(each.typed)}: {each.problem.message}")
    if not targets:
        raise UsageError(f"There is nothing to fix there. Preflight fixes {document_titles()} files.")
    targets = [
        replace(each, root=Path("/"), path="/".join(path_of(each.url))) if each.url else each for each in targets
    ]
    names = _apart(_names([each for each in targets if not each.problem]))
    tasks = [Task(each, flags.output_dir / names.get(each.typed, "")) for each in targets]
    sources = {_real(each.root / each.path) for each in targets if not each.problem}
    for task in tasks:
        if not task.target.problem and _real(task.output) in sources:
            raise UsageError(f"The fixed copy would replace the source {task.output}. Choose another --output-dir.")
    views = {task.reading_view for task in tasks if flags.html and flags.reading_view and not task.target.problem}
    if shared := next((task.web_version for task in tasks if task.web_version in views), None):
        raise UsageError(f"{shared} would be both a web version and a reading view. Rename one of the PDFs.")
    if flags.questions and _real(flags.questions) in {_real(Path(each)) for each in flags.targets}:
        raise UsageError(f"--questions would write over the target {flags.questions}. Choose another name.")
    return tasks


def _names(targets: list[Target]) -> dict[str, str]:
    """A file keeps its name, and its path within a folder. Where two would meet, all keep more of their paths."""
    names = {
        each.typed: each.path if each.in_folder else Path((each.url and each.path) or each.typed).name
        for each in targets
    }
    if max(Counter(name.casefold() for name in names.values()).values(), default=1) == 1:
        return names
    files = {each.typed: os.path.abspath(each.typed) for each in targets if not each.url}  # noqa: PTH100 (links keep their names)
    for whole in (files, {each.typed: f"/{each.path}" for each in targets if each.url}):
        common = os.path.commonpath([Path(path).parent for path in whole.values()] or [Path("/")])
        names |= {key: os.path.relpath(path, common) for key, path in whole.items()}
    return names


def _apart(names: dict[str, str]) -> dict[str, str]:
    """The copy of minutes.doc is minutes.docx, or minutes.doc.docx beside a file that has that name."""
    modern = {key: name_as(name, kind.type) if (kind := kind_named(name)) else name for key, name in names.items()}
    uses = Counter(name.casefold() for name in modern.values())
    taken = {name.casefold() for key, name in modern.items() if "://" not in key}
    for key, name in names.items():
        if name != modern[key] and uses[modern[key].casefold()] > 1:
            modern[key] = name + Path(modern[key]).suffix
        first, copies = Path(modern[key]), 1
        # Two URLs may differ in nothing that a name can hold.
        while "://" in key and modern[key].casefold() in taken:
            modern[key] = str(first.with_stem(f"{first.stem} ({(copies := copies + 1)})"))
        taken.add(modern[key].casefold())
    return modern
