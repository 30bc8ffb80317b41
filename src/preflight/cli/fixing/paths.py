"""Which files are fixed, and where their copies go."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from preflight.cli.fixing.flags import Flags
from preflight.cli.fixing.sheets import original_name
from preflight.cli.fixing.written import Written, digest_of
from preflight.cli.scanning.options import Options
from preflight.cli.scanning.targets import Target, expand_targets
from preflight.cli.terminal import UsageError, as_written, note
from preflight.platform.failures import rejected
from preflight.repair.fixers import FIXERS, web_name
from preflight.standards.kinds import document_titles, kind_named


@dataclass(frozen=True, slots=True)
class Task:
    target: Target
    output: Path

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
        if each.listed_only and each.problem and not kind_named(each.path):
            note(f"Skipped {as_written(each.typed)}: {each.problem.message}")
    if not targets:
        raise UsageError(f"There is nothing to fix there. Preflight fixes {document_titles()} files.")
    download = rejected("not_fixable", "Only files can be fixed. Download the document, and fix that.")
    targets = [replace(each, problem=download) if each.url else each for each in targets]
    names = _names([each for each in targets if not each.problem])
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
    names = {each.typed: each.path if each.in_folder else Path(each.typed).name for each in targets}
    if max(Counter(name.casefold() for name in names.values()).values(), default=1) == 1:
        return names
    whole = {each.typed: os.path.abspath(each.typed) for each in targets}  # noqa: PTH100 (links keep their names)
    common = os.path.commonpath([Path(path).parent for path in whole.values()])
    return {key: os.path.relpath(path, common) for key, path in whole.items()}
