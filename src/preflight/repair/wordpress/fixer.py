"""Runs in the sandbox."""

from dataclasses import replace
from functools import partial

from preflight.repair.contract import FixRequest, FixResult
from preflight.repair.wordpress.headings import mend_headings
from preflight.repair.wordpress.job import PostRepair
from preflight.repair.wordpress.languages import mark_languages
from preflight.repair.wordpress.links import name_links, title_frames
from preflight.repair.wordpress.lists import make_lists
from preflight.repair.wordpress.pictures import describe
from preflight.repair.wordpress.tables import give_headers

_FIXES = {
    "web.image-alt": describe,
    "web.fake-heading": mend_headings,
    "web.fake-list": make_lists,
    "web.table-headers-missing": give_headers,
    "web.link-vague": name_links,
    "web.frame-title": title_frames,
    "web.passage-language": mark_languages,
}


def fix(data: bytes, request: FixRequest) -> FixResult:
    job = PostRepair(data, request)
    if builder := job.post.builder:
        message = f"{builder} shows its own data in place of this page's content, so that was left alone."
        job.journal.note("page_builder", f"{message} Correct it in {builder}.")
    for name, each in _FIXES.items():
        job.journal.run(name, partial(each, job))
    fixed = replace(job.post, content=job.splices.applied(), library=list(job.library.values()))
    return job.journal.result(None if fixed == job.post else fixed.data)
